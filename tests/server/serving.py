"""A real server for a test."""

import contextlib
import threading

from bidzoo.play.frontends.server.running import LOOPBACK, listen, server_for, url_of


@contextlib.contextmanager
def in_background(app):
    """Serve on a free loopback port from another thread. Gives the URL."""
    with listen(LOOPBACK, 0) as listener:
        server, url = server_for(app), url_of(listener)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()
