"""`serve`, `play` and `replay` start with only what Windows has, as far as mocks can show."""

import socket
import subprocess
import sys
from pathlib import Path

from bidzoo.play.frontends.server import running

REPLAY = Path(__file__).parents[1] / "table/samples/paper_auction.json"
WITHOUT_POSIX = """
import builtins, os, signal, socket, sys
import fastapi, numba, onnxruntime, pettingzoo, rich.console, uvicorn

real_import = builtins.__import__
def windows_import(name, scope=None, *rest, **named):
    ours = (scope or {}).get("__name__", "").startswith("bidzoo")
    if ours and name in ("fcntl", "grp", "pty", "pwd", "readline", "resource", "termios", "tty", "uvloop"):
        raise ModuleNotFoundError(name, name=name)
    return real_import(name, scope, *rest, **named)
builtins.__import__ = windows_import
for module, names in (
    (os, "fchmod fork getuid killpg mkfifo register_at_fork sched_getaffinity setsid O_NONBLOCK"),
    (signal, "SIGHUP SIGKILL SIGPIPE pthread_sigmask"),
    (socket, "AF_UNIX SO_REUSEPORT"),
):
    for name in names.split():
        vars(module).pop(name, None)

from bidzoo.cli.main import main
uvicorn.Server.run = lambda server, sockets: print("serving")
serve = ["serve", "paper_auction", "easy", "--workers=1"]
for command in (serve, ["play", "paper_auction"], ["replay", sys.argv[1]]):
    assert main([*command, "--port=0", *["--no-browser"] * (command is not serve)]) == 0
"""


def test_the_address_is_looked_up_with_a_socket_type(monkeypatch):
    real = socket.getaddrinfo

    def as_on_windows(host, port, family=0, type=0, proto=0, flags=0):
        """It answers with the type and protocol that it was given, and so with no type if given none."""
        found = real(host, port, family, type, proto, flags)
        return [(entry[0], type, proto, *entry[3:]) for entry in found]

    monkeypatch.setattr(socket, "getaddrinfo", as_on_windows)
    with running.listen(running.LOOPBACK, 0) as listener:
        assert (listener.type, listener.proto) == (socket.SOCK_STREAM, socket.IPPROTO_TCP)


def test_the_commands_start_without_posix():
    done = subprocess.run(
        [sys.executable, "-c", WITHOUT_POSIX, REPLAY], capture_output=True, encoding="utf-8"
    )
    assert done.stdout.count("serving") == 3, done.stderr
