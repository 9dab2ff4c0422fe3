"""Starts processes for Python agents by forking one that has already imported the slow libraries.

That one never runs an entrant's code and never sees a game, so each fork is as blank as a new process.
"""

import contextlib
import importlib
import io
import json
import os
import re
import socket
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from bidzoo.support.errors import InputError

# They start no threads when they are imported, which a fork would lose.
_SLOW = re.compile(rb"^(?:import|from) +(torch|stable_baselines3|sb3_contrib|scipy|sklearn)\b", re.MULTILINE)
_MESSAGE_BYTES = 2**16


def slow_libraries(paths: Iterable[str]) -> tuple[str, ...]:
    """Those that the Python files among `paths` import."""
    found = set()
    for path in paths:
        if path.endswith(".py"):
            with contextlib.suppress(OSError):
                found |= {name.decode() for name in _SLOW.findall(Path(path).read_bytes())}
    return tuple(sorted(found))


class Launcher:
    """For Linux. Its process starts when it is first needed, and ends with this one."""

    def __init__(self, libraries: Iterable[str]) -> None:
        self._command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve({[*libraries]})"]
        self._process: subprocess.Popen[bytes] | None = None

    def ask(self, request: dict[str, Any], descriptors: Iterable[int] = ()) -> int:
        if self._process is None:
            self._line, far_end = socket.socketpair(type=socket.SOCK_SEQPACKET)
            with far_end:
                quiet, alone = subprocess.DEVNULL, os.environ | {"OMP_NUM_THREADS": "1"}
                self._process = subprocess.Popen(
                    self._command,
                    stdin=far_end.fileno(),
                    stdout=quiet,
                    stderr=quiet,
                    env=alone,
                    start_new_session=True,
                )
        try:
            socket.send_fds(self._line, [json.dumps(request).encode()], list(descriptors))
            return int(self._line.recv(_MESSAGE_BYTES))
        except (OSError, ValueError):
            self.close()
            raise InputError("The process that starts Python agents was killed; run again.") from None

    def reap(self, pid: int) -> None:
        if self._process:
            with contextlib.suppress(InputError):
                self.ask({"reap": pid})

    def close(self) -> None:
        if self._process:
            self._line.close()
            self._process.kill()
            self._process.wait()
            self._process = None


class Fork:
    """A supervised `policy_host`, with as much of `subprocess.Popen` as `Child` needs."""

    def __init__(self, launcher: Launcher, lifeline: int, folder: str | None, megabytes: int) -> None:
        (requests, stdin), (stdout, replies), (stderr, log) = os.pipe(), os.pipe(), os.pipe()
        self.stdin, self.stdout, self.stderr = io.FileIO(stdin, "w"), io.FileIO(stdout), io.FileIO(stderr)
        self._launcher = launcher
        try:
            request = {"folder": folder or os.getcwd(), "megabytes": megabytes}
            self.pid = launcher.ask(request, [requests, replies, log, lifeline])
        finally:
            for descriptor in (requests, replies, log):
                os.close(descriptor)

    def wait(self) -> None:
        self._launcher.reap(self.pid)


def serve(libraries: list[str]) -> None:
    from bidzoo.agents.outside.program import policy_host, supervisor

    for library in libraries:
        with contextlib.suppress(Exception):  # the entrant's own import then says what is wrong
            importlib.import_module(library)
    line = socket.socket(fileno=0)
    while (received := socket.recv_fds(line, _MESSAGE_BYTES, 4))[0]:
        request, descriptors, pid = json.loads(received[0]), received[1], 0
        if "reap" in request:  # not before, so that its id cannot be another's while it may be signalled
            with contextlib.suppress(ChildProcessError):
                os.waitpid(request["reap"], 0)
        elif not (pid := os.fork()):
            try:
                os.setsid()
                for stream, descriptor in enumerate(descriptors[:3]):
                    os.dup2(descriptor, stream)
                    os.close(descriptor)
                os.chdir(request["folder"])
                _reseed()
                supervisor.guard(descriptors[3], request["megabytes"], policy_host.serve)
            finally:
                os._exit(1)
        for descriptor in descriptors:
            os.close(descriptor)
        line.send(b"%d" % pid)


def _reseed() -> None:
    """Or an agent's copies at one table would all draw the same numbers."""
    for library in ("numpy.random", "torch"):
        if library in sys.modules:
            sys.modules[library].seed()
