"""Answers a second from `bidzoo serve` on loopback, and what a caller with ever new rules costs the others.

    python benchmarks/server.py [--seconds S] [--workers N] [--against PYTHON]

Each client keeps one connection, and sends its next request when the last is answered. The requests are 1,000
whole views from every phase, for the champion. `--against` alternates with another installation's server, and
prints the ratios in place of writing the results.
"""

import argparse
import asyncio
import contextlib
import itertools
import json
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from typing import Any

from results import table, write_section

from bidzoo.agents import load
from bidzoo.play.frontends.export.samples import sample_decisions

CLIENTS, STEADY, ROUNDS = 16, 4, 5
NEW_RULES = {
    "paper_auction": (
        {"prize": 1},
        lambda number: {"tokens": 20 + number % 50, "max_rebids": number // 50 % 10},
    ),
    "presidency": (
        {"players": [{"cash": 40}, {}, {}], "row": ["CO"]},
        lambda number: {"max_turns": 50 + number},
    ),
}
_numbers = itertools.count()


def message(**request: Any) -> bytes:
    body = json.dumps({"agent": "champion", **request})
    head = "POST /v1/act HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\n"
    return f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode()


def steady_requests(game: str) -> Iterator[bytes]:
    cases = sample_decisions(load("champion", game), 1000)
    return itertools.cycle([message(game=game, seat=case["seat"], view=case["view"]) for case in cases])


def changing_requests(game: str) -> Iterator[bytes]:
    view, rules = NEW_RULES[game]
    return (message(game=game, seat=0, view=view, rules=rules(number)) for number in _numbers)


async def client(port: int, requests: Iterator[bytes], until: float) -> list[float]:
    """How long each answer took that came in time. An HTTP library would cost more than the server."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    waits = []
    while (sent := time.perf_counter()) < until:
        writer.write(next(requests))
        head = await reader.readuntil(b"\r\n\r\n")
        body = await reader.readexactly(int(re.findall(rb"content-length: (\d+)", head)[0]))
        if not head.startswith(b"HTTP/1.1 200"):
            raise RuntimeError(body.decode())
        waits.append(time.perf_counter() - sent)
    writer.close()
    return waits[:-1]


def waits_of(
    port: int, requests: Iterator[bytes], clients: int, seconds: float, *others: Iterator[bytes]
) -> list[float]:
    """Of the `clients`, while each of `others` has a client too."""

    async def run() -> list[list[float]]:
        until = time.perf_counter() + seconds
        return await asyncio.gather(*(client(port, each, until) for each in [*[requests] * clients, *others]))

    return [wait for waits in asyncio.run(run())[:clients] for wait in waits]


@contextlib.contextmanager
def server(python: str, workers: int) -> Iterator[int]:
    """Gives its port."""
    command = [python, "-P", "-m", "bidzoo.cli", "serve", "--port", "0", "--workers", str(workers)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            yield int(re.findall(r"127\.0\.0\.1:(\d+)", process.stdout.readline())[0])
        finally:
            process.terminate()


def measure(port: int, game: str, requests: Iterator[bytes], seconds: float) -> tuple[float, float, float]:
    """Answers a second, the share that steady clients keep beside new rules, and their longest waits then."""
    answers = len(waits_of(port, requests, CLIENTS, seconds))
    alone = waits_of(port, requests, STEADY, seconds)
    beside = waits_of(port, requests, STEADY, seconds, changing_requests(game))
    return answers / seconds, len(beside) / len(alone), statistics.quantiles(beside, n=100)[98]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=3, help="of each stretch")
    parser.add_argument("--workers", type=int, default=1, help="of the server")
    parser.add_argument("--against", metavar="PYTHON", help="the interpreter of another installation")
    args = parser.parse_args()
    rows = []
    with contextlib.ExitStack() as stack:
        pythons = filter(None, [sys.executable, args.against])
        ports = [stack.enter_context(server(python, args.workers)) for python in pythons]
        for game in NEW_RULES:
            requests = steady_requests(game)
            rounds = [[measure(port, game, requests, args.seconds) for port in ports] for _ in range(ROUNDS)]
            for figures in zip(*rounds, strict=True):
                rate, kept, wait = map(statistics.median, zip(*figures, strict=True))
                rows.append([f"`{game}`", f"{rate:,.0f}", f"{kept:.2f}", f"{1000 * wait:.0f} ms"])
            if args.against:
                ratio = statistics.median(ours[0] / theirs[0] for ours, theirs in rounds)
                print(f"{ratio:.2f} times the answers: {rows[-2]} against {rows[-1]}", flush=True)
    if not args.against:
        write_section(
            "The server",
            f"{CLIENTS} clients on loopback send whole views to the three-player champion, with "
            f"`--workers {args.workers}`. Then {STEADY} do so, alone and beside one whose requests all have "
            f"new rules. Each figure is the median of {ROUNDS} rounds.",
            table(["Game", "Answers a second", "Share kept beside new rules", "99th percentile"], rows),
            timed=True,
        )


if __name__ == "__main__":
    main()
