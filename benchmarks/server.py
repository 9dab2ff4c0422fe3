"""Answers a second from `bidzoo serve`, for 16 clients on loopback.

    python benchmarks/server.py [--seconds S] [--clients N] [--workers N]

Each client keeps one connection, and sends its next request when the last is answered. The requests are 1,000
whole views from every phase, for the champion. Any reply but a legal action counts as an error.
"""

import argparse
import asyncio
import itertools
import json
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator

from bidzoo.agents import load
from bidzoo.play.frontends.export.samples import sample_decisions

Request = tuple[bytes, dict[str, int]]


def requests_for(game: str) -> list[Request]:
    """Each as bytes for the wire, with its legal actions."""
    requests = []
    for case in sample_decisions(load("champion", game), 1000):
        body = json.dumps({"game": game, "seat": case["seat"], "view": case["view"], "agent": "champion"})
        head = "POST /v1/act HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\n"
        requests.append((f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode(), case["legal"]))
    return requests


async def client(port: int, requests: Iterator[Request], until: float) -> list[tuple[float, bool]]:
    """How long each reply took, and whether it was right. An HTTP library would cost more than the server."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    replies = []
    while (sent := time.perf_counter()) < until:
        message, legal = next(requests)
        writer.write(message)
        head = await reader.readuntil(b"\r\n\r\n")
        body = await reader.readexactly(int(re.findall(rb"content-length: (\d+)", head)[0]))
        right = head.startswith(b"HTTP/1.1 200") and json.loads(body)["action"] in legal
        replies.append((time.perf_counter() - sent, right))
    writer.close()
    return replies


async def measure(port: int, requests: list[Request], clients: int, seconds: float) -> str:
    began, endless = time.perf_counter(), itertools.cycle(requests)
    by_client = await asyncio.gather(*(client(port, endless, began + seconds) for _ in range(clients)))
    elapsed = time.perf_counter() - began
    waits, right = zip(*itertools.chain(*by_client), strict=True)
    percentiles = statistics.quantiles(waits, n=100)
    return (
        f"{sum(right) / elapsed:,.0f} answers/s, median {1000 * percentiles[49]:.1f} ms, "
        f"99th percentile {1000 * percentiles[98]:.1f} ms, {right.count(False)} errors in {len(right):,}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=10, help="for each game")
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--workers", default="2", help="of the server")
    args = parser.parse_args()
    command = [sys.executable, "-m", "bidzoo.cli", "serve", "--port", "0", "--workers", args.workers]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            port = int(re.findall(r"127\.0\.0\.1:(\d+)", server.stdout.readline())[0])
            for game in ("paper_auction", "presidency"):
                result = asyncio.run(measure(port, requests_for(game), args.clients, args.seconds))
                print(f"{game}, {args.clients} clients, --workers {args.workers}: {result}")
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
