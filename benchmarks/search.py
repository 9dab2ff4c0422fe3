"""How strong Presidency's `search` is, and how long it takes.

Each part writes a section of its own. With --keep, a run that was stopped goes on where it was.
"""

import argparse
import hashlib
import json
import math
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from results import plus_minus, table, write_section

from bidzoo import agents
from bidzoo.agents import Decisions, load_for
from bidzoo.agents.heuristics import roster_of
from bidzoo.agents.playing import play
from bidzoo.agents.presidency.search import PresidencySearch
from bidzoo.envs import Game, make_game
from bidzoo.eval.benchmark import measure
from bidzoo.support.intervals import Estimate
from bidzoo.train.recipes.draws import draw_game, read_ranges

SEED = 2031  # nothing was tuned on these rules or deals
RUNS, DRAWN_SETS = 10, 10
USUAL_DECISIONS = 400  # of a game; between rich seats there can be thousands, each slower to search


class TimedSearch(PresidencySearch):
    def __init__(self, game: Game[Any]) -> None:
        super().__init__(game)
        self.calls: list[tuple[float, int]] = []

    def decide(self, asked: Decisions) -> np.ndarray:
        start = time.thread_time()
        answer = super().decide(asked)
        self.calls.append((time.thread_time() - start, len(asked)))
        return answer


class Matches:
    """Plays matches, and keeps their figures for as long as Presidency's agents stay the same."""

    def __init__(self, folder: Path | None) -> None:
        home, self.folder = Path(agents.__file__).parent, folder
        patterns = (
            "search/*.py",
            "presidency/**/*.py",
            "networks/**/*.py",
            "shipped/presidency*/champion.onnx",
        )
        files = sorted(path for pattern in patterns for path in home.glob(pattern))
        self.digest = hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()

    def __call__(self, game: Game[Any], agent: str, rival: str, games: int, seed: int = SEED) -> list[float]:
        """The win share, the ends of its interval, and the search's seconds and decisions."""
        about = json.dumps([self.digest, game.options.as_json(), agent, rival, games, seed])
        path = self.folder and self.folder / f"{hashlib.sha256(about.encode()).hexdigest()[:16]}.json"
        if path and path.exists():
            return json.loads(path.read_text())
        player = TimedSearch(game) if agent == "search" else load_for(agent, game)
        figures = [*measure(game, player, load_for(rival, game), games, seed)[:3]]
        figures += np.sum(player.calls, axis=0).tolist() if isinstance(player, TimedSearch) else []
        print(f"{agent} against {rival}, {game.players} players: {plus_minus(figures)}", flush=True)
        if path:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(figures))
        return figures


def _reach(figures: Sequence[float]) -> float:
    mean, low, high = figures[:3]
    return max(high - mean, mean - low)


def gain(first: Sequence[float], second: Sequence[float]) -> Estimate:
    """As for independent matches. These share some deals, which only makes the interval cautious."""
    mean, reach = first[0] - second[0], math.hypot(_reach(first), _reach(second))
    return Estimate(mean, mean - reach, mean + reach)


def mean_of(matches: Sequence[Sequence[float]]) -> Estimate:
    """Of these very matches: the interval is for the luck of their deals."""
    mean, reach = np.mean([each[0] for each in matches]), math.hypot(*map(_reach, matches)) / len(matches)
    return Estimate(mean, mean - reach, mean + reach)


def champions(match: Matches, scale: float) -> None:
    rows = []
    for players, games in ((3, round(300 * scale)), (4, round(60 * scale))):
        game = make_game("presidency", players=players)
        runs = np.array([match(game, "search", "champion", games, SEED + run) for run in range(RUNS)])
        share, each = plus_minus(Estimate.of(runs[:, 0])), runs[:, 3].sum() / runs[:, 4].sum()
        rows.append([players, f"{RUNS * games:,}", f"{1 / players:.3f}", share, f"{each * 1e3:.1f} ms"])
    write_section(
        "Search against champions",
        f"`search` holds one seat and champions the rest, under Presidency's standard rules. The interval is "
        f"over {RUNS} runs. The time is the mean over all its decisions, on one core, with a run's games "
        "played side by side.",
        table(["Players", "Games", "Fair share", "Win share", "A decision"], rows),
        timed=True,
    )


def strangers(match: Matches, scale: float) -> None:
    rows, gains, games = [], [], round(360 * scale)
    for players in (3, 4):
        game = make_game("presidency", players=players)
        for rival in roster_of(game).held_out:
            shares = match(game, "search", rival, games), match(game, "champion", rival, 10 * games)
            gains.append(gain(*shares))
            rows.append([players, f"`{rival}`", *map(plus_minus, (*shares, gains[-1]))])
    rows.append(["Mean", "", "", "", plus_minus(mean_of(gains))])
    write_section(
        "Search against held-out heuristics",
        f"Win shares under the standard rules, of {games:,} games for `search` and {10 * games:,} for the "
        "champion. `search` takes these rivals for champions.",
        table(["Players", "Against a table of", "`search`", "`champion`", "Gain"], rows),
    )


def affordable_games(game: Game[Any], most: float) -> int:
    """Fewer where champions' games are long, and a whole number of deals."""
    moved, lineup = [], np.zeros((20, game.players), int)
    play(game, [load_for("champion", game)], lineup, np.arange(20), lambda _, rows, __: moved.extend(rows))
    games = most * min(USUAL_DECISIONS * len(lineup) / len(moved), 1)
    return math.ceil(games / game.players) * game.players


def drawn_rules(match: Matches, scale: float) -> None:
    standard, rng = make_game("presidency"), np.random.default_rng(SEED)
    rows, figures, ranges, held_out = [], [], read_ranges(standard, {}), roster_of(standard).held_out
    for number in range(DRAWN_SETS):
        players, rival = 2 + number % 5, held_out[number % len(held_out)]
        game = draw_game(standard, ranges | {"players": (players, players)}, rng)
        games = affordable_games(game, 120 * scale)
        pairs = ("search", "champion", games), ("search", rival, games), ("champion", rival, 10 * games)
        figures.append(players * np.array([match(game, *pair)[:3] for pair in pairs]))
        own, *rest = (plus_minus(each, 2) for each in figures[-1])
        rows.append([players, len(game.options.states), games, own, f"`{rival}`", *rest])
    own, *rest = (plus_minus(mean_of(column), 2) for column in zip(*figures, strict=True))
    headings = ["Players", "States", "Games", "`search` against champions", "Held-out rival"]
    write_section(
        "Search under drawn rules",
        f"{DRAWN_SETS} rule sets are drawn from the general network's ranges. A figure is a win share as a "
        "multiple of the fair share, so a champion among champions takes 1. `search` plays fewer games where "
        "they are long, and the champion ten times as many. The means' intervals are for these rule sets.",
        table(
            [*headings, "`search` against it", "`champion` against it"],
            [*rows, ["Mean", "", "", own, "", *rest]],
        ),
    )


def single_table(match: Matches, scale: float) -> None:
    rows, games = [], max(round(3 * scale), 1)
    for rules in ({"players": 2}, {"players": 3}, {"players": 6}, {"players": 6, "starting_cards": 80}):
        game = make_game("presidency", **rules)
        players = [load_for("champion", game), search := TimedSearch(game)]
        for seed in range(SEED, SEED + games):
            play(game, players, [np.arange(game.players) == 0], np.array([seed]))
        seconds = np.array(search.calls)[:, 0]
        named = ", ".join(f"`{name}={value}`" for name, value in rules.items())
        rows.append([named, f"{seconds.mean() * 1e3:.0f} ms", f"{seconds.max() * 1e3:.0f} ms"])
    write_section(
        "Search at a single table",
        f"The processor time of its moves in {games} games against champions, played one at a time.",
        table(["Rules", "Mean", "Longest"], rows),
        timed=True,
    )


PARTS: dict[str, Callable[[Matches, float], None]] = {
    "champions": champions,
    "strangers": strangers,
    "rules": drawn_rules,
    "table": single_table,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--scale", type=float, default=1, help="multiplies every number of games")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="for the figures of finished matches")
    args = parser.parse_args()
    for part in args.parts:
        PARTS[part](Matches(args.keep), args.scale)


if __name__ == "__main__":
    main()
