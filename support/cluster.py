"""Maps a function over a Ray cluster. Results come in order of completion."""

import contextlib
import importlib.util
import itertools
import os
import socket
from collections.abc import Callable, Generator, Iterable, Iterator
from typing import Any, TypeVar

from bidzoo.support.errors import InputError, shown

Argument = TypeVar("Argument")
Result = TypeVar("Result")

RETRIES = 5  # of a task whose Ray worker or node has died
_LOOK_AGAIN_SECONDS = 10  # at the nodes, since the only one large enough may have gone
_LOOPBACK = ("localhost", "127.0.0.1", "[::1]")


def map_on_ray(
    address: str,
    function: Callable[[Argument], Result],
    arguments: Iterable[Argument],
    cpus: float = 1,
    imports_here: bool = True,
) -> Generator[Result, None, None]:
    """Joins the running cluster at HOST:PORT, and never starts one. Each node needs the same bidzoo.

    A task whose worker dies is run again, so `function` must be safe to repeat. With `imports_here`,
    the workers look for every module in this working folder first, as is Ray's way.
    """
    with _joined(address, os.curdir if imports_here else os.sep) as ray:
        try:
            yield from _map(ray, function, arguments, cpus)
        except ray.exceptions.RayError as error:
            cause = getattr(error, "cause", None)
            if isinstance(cause, InputError):
                raise cause from None
            raise InputError(f"The Ray cluster at {address} failed: {_last_line(cause or error)}.") from error


def _map(
    ray: Any, function: Callable[[Argument], Result], arguments: Iterable[Argument], cpus: float
) -> Iterator[Result]:
    remote = ray.remote(num_cpus=cpus, max_retries=RETRIES)(_call)
    waiting = iter(arguments)
    running: list[Any] = []
    try:
        while True:
            _check_room(ray, cpus)
            room = 2 * max(int(ray.cluster_resources().get("CPU", 0)), 1) - len(running)
            running += [remote.remote(function, each) for each in itertools.islice(waiting, max(room, 0))]
            if not running:
                return
            done, running = ray.wait(running, timeout=_LOOK_AGAIN_SECONDS)
            yield from ray.get(done)
    finally:
        for task in running:  # a caller's own connection stays open, and would keep them going
            ray.cancel(task, force=True)


def _check_room(ray: Any, cpus: float) -> None:
    """Ray would wait for ever for a node that is large enough."""
    largest = max((node["Resources"].get("CPU", 0) for node in ray.nodes() if node["Alive"]), default=0)
    if largest < cpus:
        raise InputError(
            f"A task needs {cpus:g} CPUs, but the largest node of the Ray cluster has {largest:g}."
        )


def _call(function: Callable[[Argument], Result], argument: Argument) -> Result:
    return function(argument)


def check_ray(address: str) -> None:
    """Refuse at once an address that `map_on_ray` cannot use."""
    host, _, port = address.rpartition(":")
    if not host or not port.isdecimal() or int(port) >= 2**16:
        raise InputError(f"A Ray address is HOST:PORT, such as 127.0.0.1:6379, not {shown(address)}.")
    try:  # Ray itself would keep trying for minutes
        socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
    except (OSError, UnicodeError):
        raise InputError(f"No Ray cluster answers at {address}.") from None
    if importlib.util.find_spec("ray") is None:
        raise InputError("--ray needs Ray, which is bidzoo's extra `ray`: pip install ray")


@contextlib.contextmanager
def _joined(address: str, folder: str) -> Iterator[Any]:
    """Ray, connected. A connection that the caller made is used, and is left open."""
    check_ray(address)
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    if address.rpartition(":")[0] in _LOOPBACK:
        # Despite its name, this is what keeps Ray on Linux from probing 8.8.8.8 for an outward address.
        os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    import ray

    if ray.is_initialized():
        if not _same_address(own := ray.get_runtime_context().gcs_address, address):
            raise InputError(
                f"This process has joined the Ray cluster at {own}, so it cannot join {address}."
            )
        yield ray
        return
    try:
        with contextlib.chdir(folder):
            ray.init(address=address, log_to_driver=False, logging_level="error")
    except Exception as error:  # a refused token, another version, no node on this machine
        with contextlib.suppress(Exception):
            ray.shutdown()
        raise InputError(f"The Ray cluster at {address} cannot be joined: {_last_line(error)}.") from error
    try:
        yield ray
    finally:
        ray.shutdown()  # leaves the cluster running


def _same_address(own: str, asked: str) -> bool:
    """Ray gives its head's outward address, also to a process that named it as localhost."""
    (own_host, own_port), (host, port) = (address.rsplit(":", 1) for address in (own, asked))
    found = socket.getaddrinfo(host.strip("[]"), None, type=socket.SOCK_STREAM)
    return own_port == port and (
        host in _LOOPBACK or own_host.strip("[]") in {host, *(each[4][0] for each in found)}
    )


def _last_line(error: BaseException) -> str:
    return (str(error).strip() or repr(error)).splitlines()[-1].strip(" .")
