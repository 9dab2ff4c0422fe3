"""Starting and stopping a server."""

import asyncio
import contextlib
import errno
import gc
import multiprocessing
import socket
import sys
import threading

import uvicorn
from fastapi import FastAPI
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from bidzoo.envs import InputError
from bidzoo.play.frontends.server import guard
from bidzoo.support.errors import shown

LOOPBACK = "127.0.0.1"
MAX_HEADER_BYTES = 64 * 1024
_SWITCH_SECONDS = 0.0005  # how long a busy thread keeps the event loop waiting, several times an answer


def listen(host: str, port: int) -> socket.socket:
    """Claim an address; port 0 is any free one. Callers queue from now on, until `run` answers them."""
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        bound = socket.create_server(address, family=family)
    except (socket.gaierror, UnicodeError):
        raise InputError(f"The host {shown(host)} is not a known name or address.") from None
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(f"Port {port} is in use; choose another with --port, or 0 for any.") from None
        raise InputError(f"Cannot listen on {host} port {port}: {_cause(error)}.") from None
    # asyncio sets TCP_NODELAY only on sockets that name their protocol. Without it, replies wait 40 ms.
    return socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP, bound.detach())


def _cause(error: OSError) -> str:
    # os.strerror does not know the socket errors of Windows, and create_server adds the address in brackets.
    return (error.strerror or str(error)).partition(" (while")[0].rstrip(".")


def url_of(listener: socket.socket) -> str:
    """Where a browser on this machine finds it."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": LOOPBACK, "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def run(app: FastAPI, listener: socket.socket, workers: int = 1) -> None:
    """Serve until Ctrl-C. Further workers are forked copies of this process, so `app` must keep no state."""
    gc.freeze()  # a full collection would hold up every caller, and copy each worker's shared pages
    sys.setswitchinterval(_SWITCH_SECONDS)
    for _ in range(workers - 1):
        # Linux spreads connections over sockets that share a port. On one socket, a worker may take them all.
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
        with socket.create_server(listener.getsockname(), family=listener.family, reuse_port=True) as own:
            multiprocessing.get_context("fork").Process(target=_work, args=(app, own), daemon=True).start()
    with listener, contextlib.suppress(KeyboardInterrupt):
        server_for(app).run([listener])


def _work(app: FastAPI, listener: socket.socket) -> None:
    """Serve for as long as the first process lives, however it ends."""
    server, parent = server_for(app), multiprocessing.parent_process()
    assert parent

    def stop_with_parent() -> None:
        parent.join()
        server.should_exit = True

    threading.Thread(target=stop_with_parent, daemon=True).start()
    with contextlib.suppress(KeyboardInterrupt):
        server.run([listener])


class _BoundedHeaders(HttpToolsProtocol):
    """uvicorn's fast parser, which by itself would collect headers, and wait for them, without end."""

    _pending = 0
    _deadline: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._await_headers()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_waiting()
        super().connection_lost(exc)

    def on_response_complete(self) -> None:
        if not self.pipeline:
            self._await_headers()
        super().on_response_complete()

    def data_received(self, data: bytes) -> None:
        self._pending += len(data)
        super().data_received(data)
        if self._pending > MAX_HEADER_BYTES and not self.transport.is_closing():
            self.send_400_response(f"The headers are larger than the limit of {MAX_HEADER_BYTES:,} bytes.")

    def on_headers_complete(self) -> None:
        self._stop_waiting()
        self._pending = 0
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._pending = 0
        super().on_body(body)

    def _await_headers(self) -> None:
        self._stop_waiting()
        self._deadline = self.loop.call_later(guard.BODY_SECONDS, self.transport.close)

    def _stop_waiting(self) -> None:
        if self._deadline:
            self._deadline.cancel()


def server_for(app: FastAPI) -> uvicorn.Server:
    return uvicorn.Server(
        uvicorn.Config(
            app,
            http=_BoundedHeaders,
            ws="none",
            proxy_headers=False,
            log_level="warning",
            access_log=False,
            timeout_graceful_shutdown=2,
        )
    )
