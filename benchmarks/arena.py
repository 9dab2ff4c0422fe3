"""Measures the arena, through the command line. Linux only.

speed     a million games among built-in agents
nine      six ONNX files and three programs, beside nine built-in agents
thirty    20 ONNX files and 10 programs in the standard season, and a late entry
module    a module that imports torch, for 30 games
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
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import onnx

from bidzoo.agents import Agent, load_for
from bidzoo.agents.loading import built_in
from bidzoo.agents.playing import play as play_games
from bidzoo.envs import GAMES, Game, make_game
from bidzoo.eval.arena.entrants import Entrant
from bidzoo.eval.arena.season import Season
from bidzoo.eval.arena.store import GameRecord, Store, open_store
from bidzoo.eval.leaderboard.imitation import imitated_share
from bidzoo.eval.leaderboard.surprises import surprises

DOCS = Path(__file__).parents[1] / "docs"
PAPER = make_game("paper_auction")
EXAMPLE = Path(__file__).parents[1] / "examples" / "bots" / "bot.py"
BIDZOO = [sys.executable, "-m", "bidzoo.cli"]


def shipped(game: str) -> list[str]:
    """Without the aliases, `optimal`, which is for two players, and `adaptive`, which is for series."""
    return [name for name in built_in(game) if name not in ("expert", "hard", "optimal", "adaptive")]


def megabytes(process: int | str) -> float:
    """Resident, for it and all that it has started. What they share is counted for each."""
    with contextlib.suppress(OSError):
        pages = int(Path(f"/proc/{process}/statm").read_text().split()[1])
        lists = [path.read_text() for path in Path(f"/proc/{process}/task").glob("*/children")]
        return pages * os.sysconf("SC_PAGE_SIZE") / 1e6 + sum(map(megabytes, " ".join(lists).split()))
    return 0


def cpu_seconds() -> float:
    return os.times().children_user + os.times().children_system


def run(*arguments: object) -> tuple[str, float, float]:
    """A command's output, its seconds, and the peak resident megabytes of all its processes together."""
    began, peak = time.perf_counter(), 0.0
    command = [*BIDZOO, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        while process.returncode is None:
            peak = max(peak, megabytes(process.pid))
            with contextlib.suppress(subprocess.TimeoutExpired):
                output = process.communicate(timeout=0.2)[0]
    if process.returncode:
        sys.exit(f"{command} failed:\n{output}")
    return output, time.perf_counter() - began, peak


def play(*arguments: object) -> tuple[float, float, int]:
    """The seconds, megabytes and games of `bidzoo arena`, which must play all its games without a fault."""
    output, seconds, peak = run(*arguments, "--json")
    summary = json.loads(output)
    if summary["absences"] or summary["unfit"] or summary["faults"]:
        sys.exit(f"Some games were not played out: {summary}")
    return seconds, peak, summary["played"]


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
        playing, arena_peak, _ = play("arena", "paper_auction", *agents, "--deals", deals, "--db", db)
        output, rating, board_peak = run("leaderboard", "--db", db, "--json")
        cpu += cpu_seconds()
        verifying = run("leaderboard", "--db", db, "--verify")[1]
        games, peak = json.loads(output)["games"], max(arena_peak, board_peak)
        rows.append(
            f"| {games:,} | {playing:.1f} s | {rating:.1f} s | {playing + rating:.1f} s "
            f"| {cpu:.0f} s | {peak:.0f} MB | {db.stat().st_size / 1e6:.0f} MB | {verifying:.1f} s |"
        )
    return "\n".join(rows) + "\n"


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


def timed(label: str, *arguments: object) -> tuple[str, float]:
    cpu = -cpu_seconds()
    seconds, peak, games = play("arena", "paper_auction", *arguments)
    return (
        f"| {label} | {games:,} | {seconds:.1f} s | {cpu + cpu_seconds():.0f} s | {peak:,.0f} MB |\n",
        seconds,
    )


ENTRANTS_HEADING = "| Entrants | Games | Time | CPU time | Peak memory |\n| --- |" + " --: |" * 4 + "\n"


def nine(folder: Path, repeats: int) -> str:
    """The run with the median time, of each."""
    entries = write_entries(folder / "entries", range(6), range(3))
    kinds = {
        "Nine built-in agents": shipped("paper_auction")[:9],
        "Six ONNX files and three Python programs": ["--entries", entries],
    }
    play("arena", "paper_auction", "random", "paced", "--deals", 1, "--db", folder / "compiled.db")
    runs: dict[str, list[tuple[str, float]]] = {label: [] for label in kinds}
    for repeat, (label, entrants) in itertools.product(range(repeats), kinds.items()):
        runs[label].append(timed(label, *entrants, "--deals", 10, "--db", folder / f"{label} {repeat}.db"))
    ours, theirs = (sorted(each, key=lambda run: run[1])[repeats // 2] for each in runs.values())
    return (
        f"{ENTRANTS_HEADING}{ours[0]}{theirs[0]}\nThe entries take {theirs[1] / ours[1]:.1f} times as long.\n"
    )


def thirty(folder: Path, deals: int) -> str:
    entries = write_entries(folder / "entries", range(20), range(10))
    season = ["--entries", entries, "--season", "standard", "--deals", deals, "--db", folder / "season.db"]
    whole = timed("20 ONNX files and 10 Python programs", *season)[0]
    write_entries(entries, range(0), range(10, 11))
    return ENTRANTS_HEADING + whole + timed("One more program, late", *season)[0]


TORCH_MODULE = f"""
import torch

torch.manual_seed(0)
network = torch.nn.Linear({PAPER.observation_size}, {PAPER.action_count}).requires_grad_(False)

def act(observations, masks):
    return network(torch.tensor(observations)).masked_fill(torch.tensor(masks) == 0, -1e9).softmax(1).numpy()
"""


def module(folder: Path) -> str:
    (folder / "policy.py").write_text(TORCH_MODULE)
    with contextlib.chdir(folder):
        row = timed("That module and `random`", "policy:act", "random", "--deals", 5, "--db", "module.db")[0]
    return ENTRANTS_HEADING + row


def store_season(store: Store, game: Game, agents: list[Agent], seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The arena's games at 20 deals, in one batch. Returns the pairings by place, and their shares."""
    season, players = Season.read({"game": game.id, "deals": 20, "seed": seed}), game.players
    store.set_season(season)
    store.upgrade()
    for agent in agents:
        store.enter(agent.name, Entrant(agent.name, "built-in", agent.name))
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


def marks(folder: Path, most_seasons: int) -> str:
    """Fresh seasons among honest agents, and the same with the results of one even pair thrown."""
    rng, presidency = np.random.default_rng(1), make_game("presidency")
    built = {game: [load_for(name, game) for name in shipped(game.id)] for game in (PAPER, presidency)}
    mixed = [*built[PAPER], *PAPER.part("crowd").members(PAPER).values()]
    rows = [
        "| Entrants | Seasons | Honest seasons marked | Honest pairs marked | Feeders marked "
        "| Those that throw 9 deals in 10 |",
        "| --- |" + " --: |" * 5,
    ]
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
        rows.append(
            f"| {count} {label} | {len(found)} | {np.mean(marked > 0):.0%} "
            f"| {marked.mean() / math.comb(count, 2):.2%} | {always.mean():.0%} | {mostly.mean():.0%} |"
        )
    return "\n".join(rows) + "\n"


def seasons(folder: Path, best_response: bool) -> str:
    sections = []
    for game, kind in GAMES.items():
        if not kind.parts.season:
            continue
        db = folder / f"{game}.db"
        playing = ["arena", game, *shipped(game), "--season", "standard", "--seed", "1", "--db"]
        ranking = ["leaderboard", "--markdown"] + ["--best-response"] * (
            best_response and bool(kind.parts.solver)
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
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=["speed", "nine", "thirty", "module", "marks", "seasons"])
    parser.add_argument("--repeats", type=int, default=3, help="of each run in `nine`")
    parser.add_argument("--deals", type=int, default=20, help="in `thirty`")
    parser.add_argument("--seasons", type=int, default=50, help="for the longest row of `marks`")
    parser.add_argument("--games", type=int, nargs="+", default=[1, 10**5, 10**6], help="sizes for `speed`")
    parser.add_argument("--best-response", action="store_true", help="in `seasons`; takes minutes more")
    parser.add_argument("--write", action="store_true", help="also put the result in the docs")
    args = parser.parse_args()
    doc = DOCS / ("leaderboard.md" if args.part in ("marks", "seasons") else "arena.md")
    between = re.compile(rf"(?s)(?<=<!-- {args.part} -->\n).*?(?=<!-- end -->)")
    if args.write and not between.search(doc.read_text("utf-8")):
        sys.exit(f"{doc} has no place for {args.part}.")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        result = {
            "speed": lambda: speed(folder, args.games),
            "nine": lambda: nine(folder, args.repeats),
            "thirty": lambda: thirty(folder, args.deals),
            "module": lambda: module(folder),
            "marks": lambda: marks(folder, args.seasons),
            "seasons": lambda: seasons(folder, args.best_response),
        }[args.part]()
        print(result)
        if args.write:
            doc.write_text(between.sub(lambda _: result, doc.read_text("utf-8"), count=1), "utf-8")
        if args.write and args.part == "seasons":
            photograph(folder / "paper_auction.html", DOCS / "images" / "leaderboard.png")


if __name__ == "__main__":
    main()
