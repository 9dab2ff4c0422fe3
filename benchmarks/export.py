"""What a frontend pays: the module's size and speed under Node, and the strength that short views lose.

    python benchmarks/export.py [--games N] [--agent SPEC]

For strength, the agent plays Presidency against two experts on the same deals twice: once from whole views,
and once making its open bids from only the states, its own cash, the initiator and the auction.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from bidzoo.agents import Agent, load, load_for
from bidzoo.agents.base import draw_actions
from bidzoo.envs import GAMES, Batch, Position
from bidzoo.eval.match import win_shares
from bidzoo.play.export.samples import sample_decisions
from bidzoo.play.export.writing import export
from bidzoo.play.server.answering import decision_in

TIMER = """
import { readFileSync } from "node:fs";
import { act } from "./bot.mjs";
const cases = JSON.parse(readFileSync(0, "utf8"));
const start = performance.now();
for (const { view, seat } of cases) act(view, seat);
console.log((performance.now() - start) / cases.length);
"""


def module_cost(spec: str, agent: Agent) -> str:
    cases = json.dumps(sample_decisions(agent, 1000)).encode()
    with tempfile.TemporaryDirectory() as folder:
        module, _ = export(spec, agent.game, Path(folder, "bot.mjs"))
        printed = subprocess.check_output(
            ["node", "--input-type=module", "-e", TIMER], input=cases, cwd=folder
        )
        return f"{module.stat().st_size / 1000:,.0f} kB, {float(printed):.2f} ms a decision"


def shortened(view: Position, seat: int) -> Position:
    players = [{"states": player["states"]} for player in view["players"]]
    players[seat]["cash"] = sum(view["players"][seat]["hand"])
    return {"players": players, "initiator": view["initiator"], "auction": view["auction"]}


def shares_against_experts(agent: Agent, games: int, short: bool) -> np.ndarray:
    game, rng = agent.game, np.random.default_rng(0)
    expert, batch = load_for("expert", game), Batch(game, games, autoreset=False, illegal="raise")
    own_seats, rewards = np.arange(games) % game.players, np.zeros((games, game.players))
    step, bidding = batch.reset(seed=0), game.observation_names.index("phase.bid")
    while not step.done.all():
        chances = expert.probabilities(step.observation, step.action_mask)
        if len(rows := np.flatnonzero(step.seat == own_seats)):
            seen = step.observation[rows]
            for at in np.flatnonzero(seen[:, bidding]) if short else ():
                row, seat = int(rows[at]), int(own_seats[rows[at]])
                seen[at] = decision_in(game, shortened(batch.view(row), seat), seat).observation
            chances[rows] = agent.probabilities(seen, step.action_mask[rows])
        step = batch.step(draw_actions(chances, rng.random(games)))
        rewards += step.rewards
    return win_shares(rewards)[np.arange(games), own_seats]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=900)
    parser.add_argument("--agent", default="champion", help="for Presidency with three players")
    args = parser.parse_args()
    for game in GAMES:
        spec = args.agent if game == "presidency" else "champion"
        print(f"{game} module: {module_cost(spec, load(spec, game))}")
    for label, short in (("whole", False), ("short", True)):
        shares = shares_against_experts(load(args.agent, "presidency"), args.games, short)
        margin = 1.96 * shares.std(ddof=1) / np.sqrt(args.games)
        print(f"{label} views: wins {shares.mean():.1%} ± {margin:.1%} of {args.games:,} games")


if __name__ == "__main__":
    main()
