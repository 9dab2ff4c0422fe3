"""Measures the arena, through the command line. Linux only.

speed     a million games among built-in agents
thirty    20 ONNX files and 10 programs in the standard season, in the sandbox, and a late entry
marks     how often honest seasons are marked, and how often a feeder is
seasons   the standard seasons, and the picture of the leaderboard
"""

import argparse
import array
import contextlib
import functools
import itertools
import json
import math
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnx
from results import table, write_section

from bidzoo.agents import Agent, load_for
from bidzoo.agents.loading import built_in
from bidzoo.agents.playing import play as play_games
from bidzoo.envs import GAMES, Game, make_game
from bidzoo.eval.arena.entrant import Entrant
from bidzoo.eval.arena.season import Season
from bidzoo.eval.arena.store import GameRecord, Store, open_store
from bidzoo.eval.leaderboard.imitation import imitated_share
from bidzoo.eval.leaderboard.surprises import surprises

DOCS = Path(__file__).parents[1] / "docs"
PAPER = make_game("paper_auction")
EXAMPLE = Path(__file__).parents[1] / "examples" / "bots" / "bot.py"
PLAYED = ["Games", "Time", "CPU time", "Peak memory"]
BIDZOO = [sys.executable, "-m", "bidzoo.cli"]


def shipped(game: str) -> list[str]:
    """Without aliases, and without the agents that are for two players, for series or slow."""
    left_out = ("expert", "hard", "theorist", "optimal", "adaptive", "search")
    return [name for name in built_in(game) if name not in left_out]


def sample(process: int | str, seconds: dict[int | str, float]) -> float:
    """The resident megabytes of it and all that it has started, in which what they share counts for each.

    Each one's CPU time goes into `seconds`, since nobody waits for what a sandbox holds when it is ended.
    """
    with contextlib.suppress(OSError, IndexError):
        status = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
        seconds[process] = (int(status[11]) + int(status[12])) / os.sysconf("SC_CLK_TCK")
        lists = [path.read_text() for path in Path(f"/proc/{process}/task").glob("*/children")]
        below = sum(sample(child, seconds) for child in " ".join(lists).split())
        return int(status[21]) * os.sysconf("SC_PAGE_SIZE") / 1e6 + below
    return 0


class Run(NamedTuple):
    output: str
    seconds: float
    cpu_seconds: float
    megabytes: float
    """At the peak."""


def run(*arguments: object) -> Run:
    began, peak, cpu = time.perf_counter(), 0.0, {}
    command = [*BIDZOO, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        while process.returncode is None:
            peak = max(peak, sample(process.pid, cpu))
            with contextlib.suppress(subprocess.TimeoutExpired):
                output = process.communicate(timeout=0.25)[0]
    if process.returncode:
        sys.exit(f"{command} failed:\n{output}")
    return Run(output, time.perf_counter() - began, sum(cpu.values()), peak)


def play(*arguments: object) -> list[str]:
    """A row for one `bidzoo arena`, which must play all its games without a fault."""
    ran = run("arena", *arguments, "--json")
    summary = json.loads(ran.output)
    if summary["absences"] or summary["unfit"] or summary["faults"]:
        sys.exit(f"Some games were not played out: {summary}")
    return [
        f"{summary['played']:,}",
        f"{ran.seconds:.1f} s",
        f"{ran.cpu_seconds:.0f} s",
        f"{ran.megabytes:,.0f} MB",
    ]


def speed(folder: Path, sizes: list[int]) -> None:
    agents, rows = shipped("paper_auction"), []
    play("paper_auction", *agents, "--deals", 1, "--db", folder / "compiled.db")
    for size in sizes:
        db, deals = folder / f"{size}.db", -(-size // (3 * len(agents) * (len(agents) - 1)))
        played = play("paper_auction", *agents, "--deals", deals, "--db", db)
        ranked = (f"{run('leaderboard', '--db', db, *flags).seconds:.1f} s" for flags in ([], ["--verify"]))
        rows.append([*played, f"{db.stat().st_size / 1e6:.0f} MB", *ranked])
    write_section(
        "The arena's speed",
        "The Paper auction's built-in agents, networks included, through the command line. The first "
        "row is the cost of starting. Memory is the sum over all processes.",
        table([*PLAYED, "File", "`leaderboard`", "With `--verify`"], rows),
        timed=True,
    )


def write_entries(folder: Path, graphs: range, programs: range) -> Path:
    """The three levels with noise on their weights, and the example program with other tastes."""
    folder.mkdir(exist_ok=True)
    for number in graphs:
        level, rng = ("champion", "medium", "easy")[number % 3], np.random.default_rng(number)
        model = onnx.ModelProto.FromString(load_for(level, PAPER).content)
        for tensor in model.graph.initializer:
            if (weights := onnx.numpy_helper.to_array(tensor)).dtype.kind == "f" and weights.size >= 1024:
                noisy = (weights * rng.normal(1, 0.05, weights.shape)).astype(weights.dtype)
                tensor.CopyFrom(onnx.numpy_helper.from_array(noisy, tensor.name))
        onnx.save(model, folder / f"net_{number}.onnx")
    for number in programs:
        source = EXAMPLE.read_text().replace("2 * tokens", f"{1 + number / 5} * tokens")
        (folder / f"program_{number}.py").write_text(source)
    return folder


def thirty(folder: Path, deals: int) -> None:
    entries = write_entries(folder / "entries", range(20), range(10))
    season = ["--entries", entries, "--season", "standard", "--deals", deals, "--db", folder / "season.db"]
    rows = [["20 ONNX files and 10 Python programs", *play("paper_auction", *season)]]
    write_entries(entries, range(0), range(10, 11))
    rows.append(["One more program, late", *play("paper_auction", *season)])
    write_section(
        "A season of thirty entries",
        f"The standard Paper season at {deals} deals, in the sandbox, with the trials and start-up. "
        "Memory is the sum over all processes.",
        table(["Entrants", *PLAYED], rows),
        timed=True,
    )


def store_season(store: Store, game: Game, agents: list[Agent], seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The arena's games at 20 deals, in one batch. Returns the pairings by place, and their shares."""
    season, players = Season.read({"game": game.id, "deals": 20, "seed": seed}), game.players
    store.set_season(season)
    for agent in agents:
        store.add_version(Entrant(agent.name, "built-in", agent.name, agent.name))
    pairings = np.array([*itertools.permutations(range(len(agents)), 2)])
    pairing, deals, seats = np.indices((len(pairings), season.deals, players)).reshape(3, -1)
    lineup = np.where(np.arange(players) == seats[:, None], *pairings[pairing].T[:, :, None])
    moves = [array.array("H") for _ in seats]

    def note(_: object, rows: np.ndarray, actions: np.ndarray) -> None:
        for row, action in zip(rows.tolist(), actions.tolist(), strict=True):
            moves[row].append(action)

    shares = play_games(game, agents, lineup, season.seeds(deals.tolist()), note)[range(len(seats)), seats]
    records = map(GameRecord, deals.tolist(), seats.tolist(), shares.tolist(), map(bytes, moves))
    for ids in (pairings + 1).tolist():
        store.add_results(tuple(ids), [*itertools.islice(records, season.deals * players)], [(0, 0)] * 2)
    return pairings, shares.reshape(len(pairings), season.deals, players).mean(axis=2)


def marks_in(store: Store, game: Game, agents: list[Agent], rng: np.random.Generator) -> list[float]:
    """An honest season's marks, and whether a feeder is marked that throws each part of its deals."""
    pairings, honest = store_season(store, game, agents, int(rng.integers(2**62)))
    ids = [*map(tuple, (pairings + 1).tolist())]
    imitated = functools.cache(lambda one, other: imitated_share(store, ids, (one + 1, other + 1)))
    found = [len(surprises(pairings, honest, game.players, imitated))]
    strength = honest.mean(axis=1).reshape(len(agents), -1).mean(axis=1)
    pair = np.argsort(strength)[rng.integers(len(agents) - 1) :][:2].tolist()  # neighbours in strength
    for part in (1, 0.9):
        shares, thrown = honest.copy(), slice(round(part * honest.shape[1]))
        for order, share in ((pair, 1), (pair[::-1], 0)):
            shares[(pairings == order).all(axis=1), thrown] = share
        found.append(pair in [[*each[:2]] for each in surprises(pairings, shares, game.players, imitated)])
    return found


def marks(folder: Path, most_seasons: int) -> None:
    """Fresh seasons among honest agents, and the same with the results of one even pair thrown."""
    rng, presidency = np.random.default_rng(1), make_game("presidency")
    built = {game: [load_for(name, game) for name in shipped(game.id)] for game in (PAPER, presidency)}
    mixed = [*built[PAPER], *PAPER.part("crowd").members(PAPER).values()]
    rows = []
    for label, game, pool, count, share in (
        ("built-in agents", PAPER, built[PAPER], 8, 0.5),
        ("of those and the crowd", PAPER, mixed, 8, 1),
        ("of those and the crowd", PAPER, mixed, 15, 0.5),
        ("of those and the crowd", PAPER, mixed, 30, 0.2),
        ("built-in agents of Presidency", presidency, built[presidency], 6, 0.2),
    ):
        found = []
        for _ in range(math.ceil(share * most_seasons)):
            with open_store(folder / "marks.db", create=True) as store:
                store.query("PRAGMA synchronous = OFF")
                found.append(marks_in(store, game, rng.choice(pool, count, replace=False).tolist(), rng))
            store.path.unlink()
        marked, always, mostly = np.array(found).T
        shares = f"{np.mean(marked > 0):.0%}", f"{marked.mean() / math.comb(count, 2):.2%}"
        rows.append([f"{count} {label}", len(found), *shares, f"{always.mean():.0%}", f"{mostly.mean():.0%}"])
    headings = ["Entrants", "Seasons", "Honest seasons marked", "Honest pairs marked", "Feeders marked"]
    write_section(
        "Marked pairings",
        "Fresh seasons of 20 deals among honest agents. One of two neighbours in strength is then given the "
        "games between them, as by a feeder that always knew its partner. With fewer deals or rivals, an "
        "honest sweep is marked more often.",
        table([*headings, "Those that throw 9 deals in 10"], rows),
    )


def seasons(folder: Path) -> None:
    parts = ["Each game's built-in agents, in `bidzoo arena GAME … --season standard --seed 1`."]
    for game in (name for name, kind in GAMES.items() if kind.parts.season):
        db = folder / f"{game}.db"
        play(game, *shipped(game), "--season", "standard", "--seed", 1, "--db", db)
        ranking = run("leaderboard", "--markdown", "--db", db, "--html", folder / f"{game}.html").output
        parts += [f"**{GAMES[game].title.removeprefix('the ')}**", ranking.strip()]
    write_section("The standard seasons", *parts, timed=True)
    photograph(folder / "paper_auction.html", DOCS / "images" / "leaderboard.png")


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
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=["speed", "thirty", "marks", "seasons"])
    parser.add_argument("--deals", type=int, default=20, help="in `thirty`")
    parser.add_argument("--seasons", type=int, default=50, help="for the longest row of `marks`")
    parser.add_argument("--games", type=int, nargs="+", default=[1, 10**5, 10**6], help="sizes for `speed`")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        {
            "speed": lambda: speed(folder, args.games),
            "thirty": lambda: thirty(folder, args.deals),
            "marks": lambda: marks(folder, args.seasons),
            "seasons": lambda: seasons(folder),
        }[args.part]()


if __name__ == "__main__":
    main()
