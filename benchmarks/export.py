"""What a frontend pays: the module's size, speed and error, and the strength that short views lose.

    python benchmarks/export.py [--games N] [--agent SPEC] [--only modules|strength]

For strength, the agent plays three-player Presidency against two experts on the same deals three times: from
whole views; making its open bids from only the states, its own cash, the initiator and the auction; and
making every other decision too from those, the row, the event and its own accuracy and confidence.
"""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from bidzoo.agents import Agent, load, load_for
from bidzoo.agents.base import draw_actions
from bidzoo.envs import Batch, Position
from bidzoo.envs.wins import win_shares
from bidzoo.play.frontends.export.samples import sample_decisions
from bidzoo.play.frontends.export.writing import export
from bidzoo.play.frontends.server.answering import decision_in

ASKER = """
import { readFileSync } from "node:fs";
import { probabilities } from "./bot.mjs";
const cases = JSON.parse(readFileSync(0, "utf8"));
const start = performance.now();
const answers = cases.map(({ view, seat }) => probabilities(view, seat));
console.log(JSON.stringify({ answers, milliseconds: (performance.now() - start) / cases.length }));
"""


def ask_module(spec: str, agent: Agent, cases: list[dict[str, Any]]) -> dict[str, Any]:
    """The module's `answers`, its size in `bytes`, and the `milliseconds` a case, with its start-up."""
    with tempfile.TemporaryDirectory() as folder:
        module, _ = export(spec, agent.game, Path(folder, "bot.mjs"))
        command = ["node", "--input-type=module", "-e", ASKER]
        printed = subprocess.check_output(command, input=json.dumps(cases).encode(), cwd=folder)
        return {"bytes": module.stat().st_size, **json.loads(printed)}


def module_cost(spec: str, agent: Agent) -> str:
    cases = sample_decisions(agent, 1000)
    told = ask_module(spec, agent, cases)
    worst = max(
        abs(answer[name] - case["probabilities"][action])
        for case, answer in zip(cases, told["answers"], strict=True)
        for name, action in case["legal"].items()
    )
    return f"{told['bytes'] / 1000:,.0f} kB, {told['milliseconds']:.2f} ms a decision, within {worst:.1e}"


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
    own_seats, rewards = np.arange(games) % game.players, np.zeros((games, game.players))
    step = batch.reset(seed=0)
    while not step.done.all():
        chances = expert.probabilities(step.observation, step.action_mask)
        if len(rows := np.flatnonzero(step.seat == own_seats)):
            seen = step.observation[rows]
            for at, row in enumerate(rows.tolist()) if shorten else ():
                view, seat = batch.view(row), int(own_seats[row])
                if (short := shorten(view, seat)) is not view:
                    seen[at] = decision_in(game, short, seat).observation
            chances[rows] = agent.probabilities(seen, step.action_mask[rows])
        step = batch.step(draw_actions(chances, rng.random(games)))
        rewards += step.rewards
    return win_shares(rewards)[np.arange(games), own_seats]


def with_margin(shares: np.ndarray) -> str:
    return f"{shares.mean():.3f} ± {1.96 * shares.std(ddof=1) / np.sqrt(len(shares)):.3f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=3000)
    parser.add_argument("--agent", default="champion", help="for Presidency")
    parser.add_argument("--only", choices=["modules", "strength"])
    args = parser.parse_args()
    if args.only != "strength":
        for game, spec in (("paper_auction", "champion"), ("presidency", args.agent)):
            for players in range(2, 7):
                print(f"{game}, {players} players: {module_cost(spec, load(spec, game, players=players))}")
    if args.only != "modules":
        agent = load(args.agent, "presidency")
        whole = shares_against_experts(agent, args.games, None)
        print(f"whole views: wins {with_margin(whole)} of {args.games:,} games")
        for label, shorten in (("for bids", for_bids), ("throughout", throughout)):
            shares = shares_against_experts(agent, args.games, shorten)
            print(f"short views {label}: wins {with_margin(shares)}, a loss of {with_margin(whole - shares)}")


if __name__ == "__main__":
    main()
