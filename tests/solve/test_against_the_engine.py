"""The solvers restate the rules. Here the real engine plays every combination of bids instead."""

import functools
import itertools
import json
import math

import numpy as np
import pytest
from scipy.optimize import linprog

from bidzoo.envs.positions import state_from, view_of
from bidzoo.solve import best_response, solve


class Tree:
    """A small game as the engine plays it. A node is a position as text, or the final shares."""

    def __init__(self, game):
        self.game = game
        self.state = functools.cache(lambda node, seed=0: state_from(game, json.loads(node), seed))
        self.after = functools.cache(self._after)
        players = [{"tokens": budget, "points": 0} for budget in game.options.tokens]
        self.openings = self._draws(list(game.options.prizes), players)

    def choices(self, node):
        """The legal bids of each seat that is asked."""
        seats = json.loads(node).get("tie", {"seats": range(self.game.players)})["seats"]
        return {seat: list(self.game.legal_actions(self.state(node), seat, True).values()) for seat in seats}

    def mix(self, agent, node, seat):
        seen = self.game.observe(self.state(node), seat, True)
        return agent.probabilities(seen["observation"][None], seen["action_mask"][None])[0].astype(float)

    def _after(self, node, bids):
        """Each node that can follow; they are equally likely."""
        by_lot = json.loads(node).get("tie", {"rebids": 0})["rebids"] == self.game.options.max_rebids
        wanted, sales = bids.count(max(bids)) if by_lot else 1, {}
        for seed in range(100):
            state = self.state(node, seed).copy()
            for bid in bids:
                self.game.act(state, bid)
            view = view_of(self.game, state, None)
            sales[view["shown"]["winner"]] = self._nodes_of(view)
            if len(sales) == wanted:
                return [following for nodes in sales.values() for following in nodes]
        raise AssertionError("Some tied bidder never wins the lot.")

    def _nodes_of(self, view):
        if view["prize"] is None:
            standings = [(player["points"], player["tokens"]) for player in view["players"]]
            return [
                tuple(
                    (standing == max(standings)) / standings.count(max(standings)) for standing in standings
                )
            ]
        if "tie" not in view:
            return self._draws([view["prize"], *view["bag"]], view["players"])
        tie = {"seats": view["tie"]["seats"], "rebids": view["tie"]["rebids"]}
        return [json.dumps({key: view[key] for key in ("prize", "bag", "players")} | {"tie": tie})]

    def _draws(self, prizes, players):
        prizes = sorted(prizes)
        return [
            json.dumps({"prize": prize, "bag": prizes[:place] + prizes[place + 1 :], "players": players})
            for place, prize in enumerate(prizes)
        ]

    def evaluate(self, seat, decide):
        """A seat's share, where `decide(node, worth of each combination of bids)` values a round."""

        @functools.cache
        def value(node):
            if isinstance(node, tuple):
                return node[seat]
            combinations = itertools.product(*self.choices(node).values())
            return decide(node, {bids: mean(self.after(node, bids)) for bids in combinations})

        def mean(nodes):
            return sum(map(value, nodes)) / len(nodes)

        return mean(self.openings)

    def share(self, agent, seat, *, responding):
        """Among copies of `agent`, as one more of them or with the best bid in every round."""

        def decide(node, worth):
            seats, by_bid = list(self.choices(node)), {}
            mixes = {other: self.mix(agent, node, other) for other in seats}
            for bids, value in worth.items():
                made = dict(zip(seats, bids, strict=True))
                own = made.pop(seat, None) if responding else None
                chance = math.prod(mixes[other][bid] for other, bid in made.items())
                by_bid[own] = by_bid.get(own, 0) + chance * value
            return max(by_bid.values())

        return self.evaluate(seat, decide)


def matrix_game_value(_node, worth):
    rows, columns = np.max(list(worth), axis=0) + 1
    payoffs = np.reshape(list(worth.values()), (rows, columns))
    # Maximise v such that the row player's mix gets at least v against every column.
    answer = linprog(
        c=[0] * rows + [-1],
        A_ub=np.column_stack((-payoffs.T, np.ones(columns))),
        b_ub=np.zeros(columns),
        A_eq=[[1] * rows + [0]],
        b_eq=[1],
    )
    return -answer.fun


def described(rules):
    return " ".join(f"{name}={value}" for name, value in rules.items())


@pytest.mark.parametrize(
    "rules",
    [
        {"tokens": (4, 3), "prizes": (1, 2, 3), "max_rebids": 1},
        {"tokens": (3, 4), "prizes": (1, 1, 2, 2), "max_rebids": 0},
        {"tokens": (3, 2), "prizes": (2, 2, 2), "max_rebids": 3},
        {"tokens": (0, 1), "prizes": (1, 2, 4), "max_rebids": 2},
    ],
    ids=described,
)
def test_two_players_agree_with_linear_programming(auction, rules):
    game = auction(players=2, **rules)
    tree, solution = Tree(game), solve(game)
    value = tree.evaluate(0, matrix_game_value)
    assert solution.win_share == pytest.approx([value, 1 - value], abs=1e-7)
    responses = [tree.share(solution.agent, seat, responding=True) for seat in range(2)]
    assert responses == pytest.approx([value, 1 - value], abs=1e-7)


SMALL_GAMES = [
    {"players": 2, "tokens": (2, 3), "prizes": (1, 2, 3), "max_rebids": 2},
    pytest.param({"players": 3, "tokens": 2, "prizes": (1, 2, 3), "max_rebids": 1}, marks=pytest.mark.slow),
    {"players": 3, "tokens": (2, 1, 2), "prizes": (1, 1, 2), "max_rebids": 2},
    {"players": 3, "tokens": 3, "prizes": (2, 2, 2), "max_rebids": 0},
    {"players": 4, "tokens": (2, 1, 2, 1), "prizes": (1, 1), "max_rebids": 2},
    {"players": 5, "tokens": (1, 0, 1, 0, 1), "prizes": (3, 3), "max_rebids": 1},
    {"players": 3, "tokens": (0, 0, 1), "prizes": (1, 2), "max_rebids": 1},
]


@pytest.mark.parametrize("rules", SMALL_GAMES, ids=described)
def test_more_players_agree_with_brute_force(auction, quirky, rules):
    game = auction(**rules)
    tree, agent, seats = Tree(game), quirky(game), range(game.players)
    expected = [tree.share(agent, seat, responding=True) for seat in seats]
    assert best_response(agent).by_seat == pytest.approx(expected, abs=1e-6)
    assert best_response(agent, gap=0).by_seat == pytest.approx(expected, abs=2e-6)

    solution = solve(game)
    shares = [tree.share(solution.agent, seat, responding=False) for seat in seats]
    assert solution.win_share == pytest.approx(shares, abs=1e-6)
    responses = [tree.share(solution.agent, seat, responding=True) for seat in seats]
    assert responses == pytest.approx(shares, abs=1e-3)
    assert (solution.best_response_win_share or 0.5) == pytest.approx(np.mean(responses), abs=2e-6)
