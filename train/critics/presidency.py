"""Fits a critic to a Presidency agent's games against itself, by TD(λ) over turns.

Run `python -m bidzoo.train.critics.presidency --help`. docs/search.md has the commands of the shipped ones.
"""

import argparse
import copy
import dataclasses
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from bidzoo.agents import load_for
from bidzoo.agents.networks import graph
from bidzoo.agents.networks.general import GeneralNetwork, architecture_of, critic_layers
from bidzoo.agents.networks.graph_facts import GraphFacts
from bidzoo.agents.networks.outputs import with_critic
from bidzoo.agents.networks.perceptron import Weights
from bidzoo.agents.onnx_agent import OnnxAgent, describe, read_stamp
from bidzoo.agents.playing import Ply, play_out
from bidzoo.agents.presidency import critic
from bidzoo.envs import Game, InputError
from bidzoo.envs.engine.chance import SEED_RANGE
from bidzoo.envs.presidency_v0 import Presidency
from bidzoo.envs.presidency_v0.state import BLIND, PICK
from bidzoo.support.arrays import Array
from bidzoo.support.files import write_atomically
from bidzoo.train.league.networks.design import TorchLayers
from bidzoo.train.league.soap import Soap
from bidzoo.train.recipes.draws import draw_game

GAMES_A_ROUND, _DRAWN_SETS_A_ROUND = 1600, 10
_MINIBATCH = 1024
_LAMBDA = 0.8
_OTHER_DECISIONS = 0.08  # the share of all decisions that it learns from, besides the first of each turn
_OTHERS_SHOWN = 0.4  # the share of those in which the hands are shown
_STRAYS = ("random", "miser", "fixed_price")  # they open some games, to reach what champions never do
_STRAY_GAMES = 0.2


class _Games(NamedTuple):
    """Decisions from games under one set of rules."""

    features: Tensor
    """(decisions, features): the table's, and then each seat's, from the asked one on."""
    places: Array
    """(decisions, 4): the game, the turn, the asked seat, and 1 if it opens the turn."""
    payoffs: Array
    """(games, seats)"""

    def targets(self, judge: TorchLayers) -> Tensor:
        """Each decision's λ-return, over the judgements at the starts of the later turns."""
        games, turns, asked, opens = self.places.T
        players, first = self.payoffs.shape[1], np.flatnonzero(opens)
        seats = (asked[:, None] + np.arange(players)) % players
        judged = np.repeat(self.payoffs[:, None].astype(np.float32), turns.max() + 2, axis=1)
        for rows in np.array_split(first, len(first) // _MINIBATCH + 1):
            judged[games[rows, None], turns[rows, None], seats[rows]] = judge(self.features[rows])
        for turn in range(turns.max(), 0, -1):
            judged[:, turn] += _LAMBDA * (judged[:, turn + 1] - judged[:, turn])
        return torch.from_numpy(judged[games[:, None], turns[:, None] + 1, seats])

    def squared_error(self, judge: TorchLayers) -> float:
        games, _, asked, _ = self.places[::16].T
        return float(np.mean((judge(self.features[::16])[:, 0].numpy() - self.payoffs[games, asked]) ** 2))


def _flat_features(facts: GraphFacts) -> graph.Tensor:
    groups = critic.features(facts).values()
    return facts.graph.cat([each.reshape(graph.BATCH, each.shape[1] * each.shape[2]) for each in groups], 1)


def _new_critic(game: Game[Any]) -> TorchLayers:
    table, seat = (group.shape[2] for group in critic.features(GraphFacts(game)).values())

    def shares(layers: TorchLayers, features: Tensor) -> Tensor:
        seen = {
            "table": features[:, None, :table],
            "seats": features[:, table:].reshape(len(features), -1, seat),
        }
        by_seat: Tensor = critic.shares(layers, seen)
        return by_seat.squeeze(2)

    return TorchLayers(shares, table + seat, ())


def _play(agent: OnnxAgent, count: int, rng: np.random.Generator) -> _Games:
    game, parts = agent.game, []
    encode, stray = critic.OpenHands(game, _flat_features), load_for(str(rng.choice(_STRAYS)), game)
    stray_seats = rng.random((count, game.players)) < 0.5
    stray_turns = rng.integers(len(game.options.states), size=count) * (rng.random(count) < _STRAY_GAMES)

    def decide(ply: Ply) -> Array:
        states, rows, seats, (seen, masks) = ply.batch.states, ply.rows, ply.seats, ply.seen()
        turns, phases = states["turn"][rows], states["phase"][rows]
        settled = turns >= stray_turns[rows]
        opens = ((phases == PICK) | (phases == BLIND)) & (seats == states["now"]["initiator"][rows])
        first, others = (
            np.flatnonzero(settled & each) for each in (opens, rng.random(len(rows)) < _OTHER_DECISIONS)
        )
        chosen = np.concatenate([first, others])
        is_first = np.arange(len(chosen)) < len(first)
        shown = is_first | (rng.random(len(chosen)) < _OTHERS_SHOWN)
        places = np.stack([rows[chosen], turns[chosen], seats[chosen], is_first], axis=1)
        parts.append((encode(seen[chosen], states["cash"][rows[chosen]], seats[chosen], shown), places))
        actions = agent.sample(seen, masks, rng)
        if len(astray := np.flatnonzero(~settled & stray_seats[rows, seats])):
            actions[astray] = stray.sample(seen[astray], masks[astray], rng)
        return actions

    payoffs = play_out(game, rng.integers(SEED_RANGE, size=count), decide)
    features, places = map(np.concatenate, zip(*parts, strict=True))
    return _Games(torch.from_numpy(features), places, payoffs)


def _round(agent: OnnxAgent, games: int, drawn_rules: bool, rng: np.random.Generator) -> list[_Games]:
    if not drawn_rules:
        return [_play(agent, games, rng)]
    ranges = dict(architecture_of(agent.game).ranges)
    drawn = [draw_game(agent.game, ranges, rng, rng.random()) for _ in range(_DRAWN_SETS_A_ROUND)]
    return [_play(OnnxAgent(game, agent.name, agent.content), games // len(drawn), rng) for game in drawn]


def fit(
    agent: OnnxAgent,
    rounds: int,
    *,
    drawn_rules: bool = False,
    start: Weights | None = None,
    rate: float = 0.002,
    games: int = GAMES_A_ROUND,
    seed: int = 0,
) -> Iterator[tuple[Weights, float]]:
    """After each round: a slow average of the critic, and the squared error that it had on the new games.

    Each game is learned from in two rounds. The slow average also gives the targets.
    """
    rng = np.random.default_rng(seed)
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        learner = _new_critic(agent.game)
    if start:
        learner.adopt(start)
    slow, optimizer = copy.deepcopy(learner).requires_grad_(False), Soap(learner.parameters(), rate)
    earlier: list[_Games] = []
    for done in range(rounds):
        optimizer.param_groups[0]["lr"] = rate * (1 - 0.95 * done / rounds)
        latest = _round(agent, games, drawn_rules, rng)
        error = float(np.mean([each.squared_error(slow) for each in latest]))
        lessons = [(each.features, each.targets(slow)) for each in (*earlier, *latest)]
        steps = sum(len(targets) for _, targets in lessons) / _MINIBATCH
        averaging = min(4 / (1 + 8 * done / rounds) / steps, 1)  # from a quarter of a round to two rounds
        for features, targets in _minibatches(lessons, rng):
            optimizer.zero_grad()
            (-(targets * (learner(features) + 1e-9).log()).sum(1).mean()).backward()
            optimizer.step()
            for old, new in zip(slow.parameters(), learner.parameters(), strict=True):
                old.lerp_(new.detach(), averaging)
        earlier = latest
        yield slow.weights(), error


def _minibatches(lessons: list[tuple[Tensor, Tensor]], rng: np.random.Generator) -> Iterator[list[Tensor]]:
    """In random order. Each has one number of seats, and mixes all the rules that have it."""
    minibatches = []
    for seats in sorted({targets.shape[1] for _, targets in lessons}):
        alike = (lesson for lesson in lessons if lesson[1].shape[1] == seats)
        columns = [torch.cat(column) for column in zip(*alike, strict=True)]
        order = torch.from_numpy(rng.permutation(len(columns[0])))
        minibatches += [(columns, rows) for rows in order.tensor_split(len(order) // _MINIBATCH + 1)]
    for place in rng.permutation(len(minibatches)):
        columns, rows = minibatches[place]
        yield [column.index_select(0, rows) for column in columns]


def with_weights(agent: OnnxAgent, weights: Weights) -> bytes:
    """The agent's file, with this critic in place of any other."""
    if network := GeneralNetwork.from_onnx(agent.model, agent.name):
        model = dataclasses.replace(network, critic=weights).to_onnx(agent.game)
    else:
        facts = GraphFacts(agent.game)
        share = critic.own_share(critic_layers(facts.graph, weights), facts)
        model = with_critic(agent.model, facts.graph.model({"share": share}))
    describe(model, agent.game)
    return bytes(model.SerializeToString())


def _open(path: Path) -> OnnxAgent:
    return OnnxAgent.open(Presidency(**read_stamp(path)["rules"]), path)


def main() -> None:
    parser = argparse.ArgumentParser(description=str(__doc__).partition("\n")[0])
    parser.add_argument("agent", type=Path, help="an agent file of Presidency")
    parser.add_argument(
        "--out", type=Path, required=True, help="a new file: the agent with its critic, after each round"
    )
    parser.add_argument("--start", type=Path, help="a file whose critic of this kind it goes on from")
    parser.add_argument(
        "--drawn-rules", action="store_true", help="for a general network: draw the games' rules"
    )
    parser.add_argument("--rounds", type=int, default=50, help=f"of {GAMES_A_ROUND:,} games (default: 50)")
    parser.add_argument("--rate", type=float, default=0.002, help="the first learning rate (default: 0.002)")
    parser.add_argument("--seed", type=int, default=0, help="of the games and the first weights (default: 0)")
    args = parser.parse_args()
    if args.out.exists():
        parser.error(f"{args.out} exists already.")
    torch.set_num_threads(1)
    try:
        agent, start = _open(args.agent), critic.weights_in(_open(args.start)) if args.start else None
        fitted = fit(
            agent, args.rounds, drawn_rules=args.drawn_rules, start=start, rate=args.rate, seed=args.seed
        )
        for done, (weights, error) in enumerate(fitted):
            write_atomically(args.out, with_weights(agent, weights))
            print(f"round {done + 1}: squared error {error:.4f}", flush=True)
    except InputError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
