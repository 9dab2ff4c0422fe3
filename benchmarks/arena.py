"""Times the arena from the command line (`speed`), or plays the standard seasons (`seasons`). Linux only."""

import argparse
import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from bidzoo.agents.loading import built_in
from bidzoo.envs import GAMES

DOCS = Path(__file__).parents[1] / "docs"
BIDZOO = [sys.executable, "-m", "bidzoo.cli"]


def shipped(game: str) -> list[str]:
    """Without the aliases, and without `optimal`, which is for two players."""
    return [name for name in built_in(game) if name not in ("expert", "hard", "optimal")]


def session_megabytes(session: int) -> float:
    pages = 0
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            columns = stat.read_bytes().rpartition(b")")[2].split()
            pages += int(columns[21]) * (int(columns[3]) == session)
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


def cpu_seconds() -> float:
    return os.times().children_user + os.times().children_system


def run(*arguments: object) -> tuple[str, float, float]:
    """A command's output, its seconds, and the peak resident megabytes of all its processes together."""
    began, peak = time.perf_counter(), 0.0
    command = [*BIDZOO, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, start_new_session=True) as process:
        while process.returncode is None:
            peak = max(peak, session_megabytes(process.pid))
            with contextlib.suppress(subprocess.TimeoutExpired):
                output = process.communicate(timeout=0.2)[0]
    if process.returncode:
        sys.exit(f"{command} failed:\n{output}")
    return output, time.perf_counter() - began, peak


def play(*arguments: object) -> tuple[float, float]:
    """The seconds and megabytes of `bidzoo arena`, which must play all its games."""
    output, seconds, peak = run(*arguments, "--json")
    if absences := json.loads(output)["absences"]:
        sys.exit(f"Some games were not played: {absences}")
    return seconds, peak


def speed(folder: Path, sizes: list[int]) -> str:
    agents = shipped("paper_auction")
    games_a_deal = 3 * len(agents) * (len(agents) - 1)
    play("arena", "paper_auction", *agents, "--deals", 1, "--db", folder / "compiled.db")
    rows = [
        "| Games | Played and stored | Rated | Both | CPU time | Peak memory | File | `--verify` |",
        "|" + " --: |" * 8,
    ]
    for size in sizes:
        db, deals = folder / f"{size}.db", -(-size // games_a_deal)
        cpu = -cpu_seconds()
        playing, arena_peak = play("arena", "paper_auction", *agents, "--deals", deals, "--db", db)
        output, rating, board_peak = run("leaderboard", "--db", db, "--json")
        cpu += cpu_seconds()
        verifying = run("leaderboard", "--db", db, "--verify")[1]
        games, peak = json.loads(output)["games"], max(arena_peak, board_peak)
        rows.append(
            f"| {games:,} | {playing:.1f} s | {rating:.1f} s | {playing + rating:.1f} s "
            f"| {cpu:.0f} s | {peak:.0f} MB | {db.stat().st_size / 1e6:.0f} MB | {verifying:.1f} s |"
        )
    return "\n".join(rows) + "\n"


def seasons(folder: Path, best_response: bool) -> str:
    sections = []
    for game, kind in GAMES.items():
        db = folder / f"{game}.db"
        playing = ["arena", game, *shipped(game), "--season", "standard", "--seed", "1", "--db"]
        ranking = ["leaderboard", "--markdown"] + ["--best-response"] * (
            best_response and game == "paper_auction"
        )
        print(f"{game}: played in {play(*playing, db)[0]:.0f} s", file=sys.stderr)
        table = run(*ranking, "--db", db, "--html", folder / f"{game}.html")[0]
        commands = f"bidzoo {' '.join(playing)} {db.name}\nbidzoo {' '.join(ranking)} --db {db.name}"
        sections.append(f"### {kind.title.removeprefix('the ')}\n\n```sh\n{commands}\n```\n\n{table}")
    return "\n".join(sections)


def photograph(page: Path, picture: Path) -> None:
    from playwright.sync_api import sync_playwright

    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=offline).new_page()
        tab.set_viewport_size({"width": 1100, "height": 800})
        tab.goto(page.as_uri())
        grid = tab.locator("#grid").bounding_box()
        assert grid
        shown = {"x": 0, "y": 0, "width": 1100, "height": grid["y"] + grid["height"] + 24}
        tab.screenshot(path=picture, full_page=True, clip=shown)  # type: ignore[arg-type]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["speed", "seasons"])
    parser.add_argument("--games", type=int, nargs="+", default=[1, 10**5, 10**6], help="sizes for `speed`")
    parser.add_argument("--best-response", action="store_true", help="in `seasons`; takes minutes more")
    parser.add_argument("--write", action="store_true", help="also put the result in docs/arena.md")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        result = speed(folder, args.games) if args.part == "speed" else seasons(folder, args.best_response)
        print(result)
        if args.write:
            doc, between = DOCS / "arena.md", rf"(?s)(?<=<!-- {args.part} -->\n).*?(?=<!-- end -->)"
            doc.write_text(re.sub(between, lambda _: result, doc.read_text("utf-8")), "utf-8")
        if args.write and args.part == "seasons":
            photograph(folder / "paper_auction.html", DOCS / "images" / "leaderboard.png")


if __name__ == "__main__":
    main()
