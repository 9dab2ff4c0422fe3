"""What a frontend pays: the module's size, speed and error, and the strength that short views lose.

python benchmarks/export.py [--games N] [--only modules|strength]
"""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from results import plus_minus, table, write_section

from bidzoo.agents import Agent, load, load_for
from bidzoo.agents.base import draw_actions
from bidzoo.envs import Batch, Position
from bidzoo.play.frontends.export.samples import sample_decisions
from bidzoo.play.frontends.export.writing import export
from bidzoo.play.frontends.short_views import views_of
from bidzoo.support.intervals import interval

ASKER = """
import { readFileSync } from "node:fs";
import { probabilities } from "./bot.mjs";
const cases = JSON.parse(readFileSync(0, "utf8"));
const start = process.cpuUsage();
const answers = cases.map(({ view, seat }) => probabilities(view, seat));
console.log(JSON.stringify({ answers, milliseconds: process.cpuUsage(start).user / 1000 / cases.length }));
"""


def ask_module(spec: str, agent: Agent, cases: list[dict[str, Any]]) -> dict[str, Any]:
    """The module's `answers`, its size in `bytes`, and the `milliseconds` a case, with its start-up."""
    with tempfile.TemporaryDirectory() as folder:
        module, _ = export(spec, agent.game, Path(folder, "bot.mjs"))
        command = ["node", "--input-type=module", "-e", ASKER]
        printed = subprocess.check_output(command, input=json.dumps(cases).encode(), cwd=folder)
        return {"bytes": module.stat().st_size, **json.loads(printed)}


def module_cost(game: str, players: int) -> tuple[float, float, float]:
    """The champion's module: its kilobytes, its milliseconds a decision, and its largest error."""
    agent = load("champion", game, players=players)
    cases = sample_decisions(agent, 1000)
    told = ask_module("champion", agent, cases)
    worst = max(
        abs(answer[name] - case["probabilities"][action])
        for case, answer in zip(cases, told["answers"], strict=True)
        for name, action in case["legal"].items()
    )
    return told["bytes"] / 1000, told["milliseconds"], worst


def for_bids(view: Position, seat: int) -> Position:
    if view.get("auction", {}).get("phase") != "bid":
        return view
    players = [{"states": player["states"]} for player in view["players"]]
    players[seat]["cash"] = sum(view["players"][seat]["hand"])
    return {"players": players, "initiator": view["initiator"], "auction": view["auction"]}


def throughout(view: Position, seat: int) -> Position:
    if (short := for_bids(view, seat)) is not view:
        return short
    own, players = view["players"][seat], [{"states": player["states"]} for player in view["players"]]
    players[seat] |= {
        "cash": sum(own["hand"]),
        "accuracy": own["accuracy"],
        "confidence": own.get("confidence"),
    }
    return {"players": players} | {name: view.get(name) for name in ("initiator", "event", "row", "auction")}


def shares_against_experts(
    agent: Agent, games: int, shorten: Callable[[Position, int], Position] | None
) -> np.ndarray:
    game, rng = agent.game, np.random.default_rng(0)
    expert, batch = load_for("expert", game), Batch(game, games, autoreset=False, illegal="raise")
    own_seats = np.arange(games) % game.players
    step = batch.reset(seed=0)
    while not step.done.all():
        chances = expert.probabilities(step.observation, step.action_mask)
        if len(rows := np.flatnonzero(step.seat == own_seats)):
            seen = step.observation[rows]
            for at, row in enumerate(rows.tolist()) if shorten else ():
                view, seat = batch.view(row), int(own_seats[row])
                if (short := shorten(view, seat)) is not view:
                    seen[at] = views_of(game).decision(short, seat).observation
            chances[rows] = agent.probabilities(seen, step.action_mask[rows])
        step = batch.step(draw_actions(chances, rng.random(games)))
    return game.payoffs(batch.states)[np.arange(games), own_seats]


def report_modules() -> None:
    rows = []
    for game in ("paper_auction", "presidency"):
        sizes, times, errors = zip(*(module_cost(game, players) for players in range(2, 7)), strict=True)
        rows.append(
            [
                f"`{game}`",
                f"{min(sizes):.0f} to {max(sizes):.0f} kB",
                f"{max(times):.2f} ms",
                f"{max(errors):.0e}",
            ]
        )
    write_section(
        "The JavaScript module",
        "The champions for 2 to 6 players answer 1,000 real views each under Node. The time includes "
        "building the graph, and the error is the largest gap from Python's probabilities.",
        table(["Game", "Size", "A decision, at most", "Error"], rows),
        timed=True,
    )


def report_strength(games: int) -> None:
    agent, rows = load("champion", "presidency"), []
    for label, shorten in (("Whole", None), ("Short, for bids", for_bids), ("Short throughout", throughout)):
        shares = shares_against_experts(agent, games, shorten)
        rows.append([label, plus_minus((shares.mean(), *interval(shares.mean(), shares.var(), games)))])
    write_section(
        "Short views",
        "The three-player Presidency champion plays two experts on the same deals: from whole views, then "
        "bidding from only the states, its own cash, the initiator and the auction, and then also making its "
        "picks, questions and calls from short views.",
        table(["Views", f"Win share, of {games:,} games"], rows),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=3000)
    parser.add_argument("--only", choices=["modules", "strength"])
    args = parser.parse_args()
    if args.only != "strength":
        report_modules()
    if args.only != "modules":
        report_strength(args.games)


if __name__ == "__main__":
    main()
