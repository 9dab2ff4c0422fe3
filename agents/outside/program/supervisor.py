"""Runs one command, and ends all that it started once it exits or the host lets go of the lifeline.

The host cannot do that itself, because it may be killed without warning. This is a script,
`supervisor.py LIFELINE MEGABYTES PROGRAM ARGS...`, and imports little so that it starts at once.
"""

import os
import resource
import select
import signal
import sys

PR_SET_CHILD_SUBREAPER = 36
GRACE_SECONDS = 0.2  # for `docker run` and the like to pass a SIGTERM on
_WATCHED = (signal.SIGCHLD, signal.SIGTERM, signal.SIGINT, signal.SIGHUP)


def guard(lifeline: int, megabytes: int, command: list[str]) -> None:
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # orphans become our children
    signals, wakeup = os.pipe()
    os.set_blocking(wakeup, False)
    signal.set_wakeup_fd(wakeup)
    for number in _WATCHED:
        signal.signal(number, lambda *_: None)
    program = os.fork()
    if not program:
        for descriptor in (lifeline, signals, signal.set_wakeup_fd(-1)):
            os.close(descriptor)
        become(command, megabytes)
    os.close(0)
    os.close(1)
    try:
        while lifeline not in select.select([lifeline, signals], [], [])[0]:
            os.read(signals, 64)
            ended, status = os.waitpid(program, os.WNOHANG)
            if ended:
                os.write(lifeline, str(os.waitstatus_to_exitcode(status)).encode())
                return
        os.kill(program, signal.SIGTERM)
        select.select([signals], [], [], GRACE_SECONDS)
    finally:
        end_descendants()
        os.killpg(0, signal.SIGKILL)


def become(command: list[str], megabytes: int) -> None:
    try:
        for number in (signal.SIGPIPE, *_WATCHED):
            signal.signal(number, signal.SIG_DFL)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        ceiling = resource.getrlimit(resource.RLIMIT_DATA)[1]
        if sys.platform == "linux" and not 0 <= ceiling < megabytes << 20:
            resource.setrlimit(resource.RLIMIT_DATA, (megabytes << 20, megabytes << 20))
        os.execvp(command[0], command)
    except OSError as error:
        os.write(2, f"{error.strerror}\n".encode())
    finally:
        os._exit(127)


def end_descendants() -> None:
    """A generation at a time, which also reaches those that have left the process group."""
    while has_children() and (doomed := children()):
        for child in doomed:
            os.kill(child, signal.SIGKILL)
        for child in doomed:
            os.waitpid(child, 0)


def has_children() -> bool:
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return False
    return True


def children() -> list[int]:
    found = []
    for entry in filter(str.isdigit, os.listdir("/proc") if sys.platform == "linux" else []):
        try:
            with open(f"/proc/{entry}/stat", "rb") as file:
                parent = int(file.read().rpartition(b")")[2].split()[1])
        except (OSError, IndexError):
            continue
        if parent == os.getpid():
            found.append(int(entry))
    return found


if __name__ == "__main__":
    guard(int(sys.argv[1]), int(sys.argv[2]), sys.argv[3:])
