"""A child process that answers each request with one line, within limits of time, memory and output."""

import contextlib
import os
import selectors
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from bidzoo.envs import InputError

MAX_LOG_BYTES = 2**20  # on stderr, for one request
_LOG_TAIL = 2000
_CHUNK = 2**16
_GUESSED_MEGABYTES = 50
_SUPERVISOR = [sys.executable, "-I", "-S", str(Path(__file__).with_name("supervisor.py"))]

FaultKind = Literal["unreadable", "timeout", "crash", "illegal", "garbled", "flood"]


class Fault(InputError):
    """A player has misbehaved. `detail` completes a sentence that begins with its name."""

    def __init__(self, kind: FaultKind, detail: str, log: str = "") -> None:
        super().__init__(kind, detail)
        self.kind, self.detail = kind, detail
        self.log = log
        """The end of what its process wrote to stderr."""

    def __str__(self) -> str:
        return f"The entrant {self.detail}."

    def after_the_game(self) -> "Fault":
        return Fault(self.kind, f"{self.detail}, when told the end of a game", self.log)


class Launch(NamedTuple):
    """How one process is started."""

    words: Sequence[str]
    folder: str | None = None
    environment: Mapping[str, str] = os.environ
    tidy: Callable[[], object] = lambda: None
    """Is called once the process has ended."""


class Child:
    """After a `Fault` it has been closed."""

    def __init__(self, launch: Launch, memory_mb: int) -> None:
        if os.name != "posix":
            raise InputError("Entrants that are not built in need Linux, macOS or WSL.")
        self._lifeline, far_end = socket.socketpair()
        with far_end:
            self._process = subprocess.Popen(
                [*_SUPERVISOR, str(far_end.fileno()), str(memory_mb), *launch.words],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=launch.folder,
                env={**launch.environment, "OMP_NUM_THREADS": "1"},
                pass_fds=[far_end.fileno()],
                start_new_session=True,
            )
        self._tidy = launch.tidy
        self._pipes = [p for p in (self._process.stdin, self._process.stdout, self._process.stderr) if p]
        self._stdin, self._stdout, self._stderr = (pipe.fileno() for pipe in self._pipes)
        os.set_blocking(self._stdin, False)
        self._selector = selectors.DefaultSelector()
        for source in (self._stdout, self._stderr):
            self._selector.register(source, selectors.EVENT_READ)
        self._log_tail = b""
        self.closed = False

    def exchange(self, request: bytes, seconds: float, longest: int) -> bytes:
        """Send `request`, and return the one line of at most `longest` bytes that answers it."""
        try:
            return self._exchange(memoryview(request), seconds, longest)
        except BaseException as error:
            self.close()
            if isinstance(error, Fault):
                error.log = self.log
            raise

    @property
    def log(self) -> str:
        """The end of what it has written to stderr."""
        return self._log_tail.decode(errors="replace").strip()

    def megabytes(self) -> float:
        """What it holds in memory, with all that it has started. Only Linux tells."""
        if self.closed:
            return 0
        try:
            return _resident_pages(self._process.pid) * os.sysconf("SC_PAGE_SIZE") / 2**20
        except OSError:
            return _GUESSED_MEGABYTES

    def close(self) -> int | None:
        """End the process and all that it started. Returns its exit status, if it had exited by itself."""
        if self.closed:
            return None
        self.closed = True
        self._selector.close()
        for pipe in self._pipes:
            pipe.close()
        report = b""
        with self._lifeline, contextlib.suppress(OSError):
            self._lifeline.settimeout(10)
            self._lifeline.shutdown(socket.SHUT_WR)
            while more := self._lifeline.recv(16):  # the supervisor's end closes when its work is done
                report += more
        with contextlib.suppress(OSError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._tidy()
        return int(report) if report else None

    def _exchange(self, unsent: memoryview, seconds: float, longest: int) -> bytes:
        deadline, reply, logged = time.monotonic() + seconds, b"", 0
        if unsent := self._send(unsent):
            self._selector.register(self._stdin, selectors.EVENT_WRITE)
        while b"\n" not in reply:
            # The pipes are looked at once more after the deadline, in case it was we who were held up.
            late = time.monotonic() > deadline
            ready = {key.fd for key, _ in self._selector.select(deadline - time.monotonic())}
            if self._stderr in ready:
                logged += self._read_log()
            if self._stdout in ready:
                more = os.read(self._stdout, _CHUNK)
                if not more:
                    raise self._crash()
                reply = (reply + more).lstrip()
            if len(reply) > longest or logged > MAX_LOG_BYTES:
                limit, stream = (longest, "stdout") if len(reply) > longest else (MAX_LOG_BYTES, "stderr")
                raise Fault("flood", f"wrote more than {limit:,} bytes to {stream} for one move")
            if self._stdin in ready and not (unsent := self._send(unsent)):
                self._selector.unregister(self._stdin)
            if late and b"\n" not in reply:
                raise Fault("timeout", f"wrote no whole line within {seconds:g} s")
        line, _, surplus = reply.partition(b"\n")
        if surplus.strip() or unsent:
            raise Fault("flood", "wrote a line that was not asked for")
        return line

    def _send(self, unsent: memoryview) -> memoryview:
        try:
            return unsent[os.write(self._stdin, unsent) :]
        except BlockingIOError:
            return unsent
        except BrokenPipeError:
            raise self._crash() from None

    def _read_log(self) -> int:
        more = os.read(self._stderr, _CHUNK)
        if not more:
            self._selector.unregister(self._stderr)
        self._log_tail = (self._log_tail + more)[-_LOG_TAIL:]
        return len(more)

    def _crash(self) -> Fault:
        self._lifeline.settimeout(0.5)
        with contextlib.suppress(OSError):
            self._lifeline.recv(1, socket.MSG_PEEK)  # its pipes close a moment before it has exited
        if any(key.fd == self._stderr for key, _ in self._selector.select(0)):
            self._read_log()
        status = self.close()
        if status is None:
            ending = "closed its input or output"
        else:
            ending = f"exited with status {status}" if status >= 0 else f"was ended by signal {-status}"
        lines = [line for line in self.log.splitlines() if not line.startswith("Picked up JAVA_TOOL_OPTIONS")]
        telling = [line for line in lines if "error" in line.lower()] or lines
        return Fault("crash", ending + (f" after {telling[-1].strip()[:200]!r}" if telling else ""))


class ChildKeeper:
    """Has at most one child at a time, and may start another once that has been closed."""

    _child: Child | None = None

    @property
    def running(self) -> bool:
        return self._child is not None and not self._child.closed

    def megabytes(self) -> float:
        return self._child.megabytes() if self._child else 0

    def close(self) -> None:
        if self._child:
            self._child.close()


def _resident_pages(process: int | str) -> int:
    own = int(Path(f"/proc/{process}/statm").read_bytes().split()[1])
    children = Path(f"/proc/{process}/task/{process}/children").read_text().split()
    return own + sum(map(_resident_pages, children))
