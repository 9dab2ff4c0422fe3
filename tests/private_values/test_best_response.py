"""The exact figures, against values from outside and against brute force through the engine."""

import itertools
import zlib
from collections import defaultdict

import numpy as np
import pytest

from bidzoo.agents import Agent, BadPolicyError, load, load_for
from bidzoo.agents.private_values.equilibrium import known_bids
from bidzoo.envs import InputError, Snapshot, make_game
from bidzoo.eval import measure
from bidzoo.solve import TooLargeError, best_response, has_exact_answer


@pytest.mark.parametrize(
    ("payment", "agent", "payoff", "loss", "revenue"),
    [
        ("first", "equilibrium", 8.357034, 0.003204, 50.171617),
        ("first", "shaded", 12.620923, 1.495660, None),
        ("second", "truthful", 8.415842, 0, 50),
        ("all", "equilibrium", 8.262936, 0.151170, 50.405941),
    ],
)
def test_the_values_that_were_worked_out_elsewhere(payment, agent, payoff, loss, revenue):
    found = best_response(load(agent, "private_values", payment=payment))
    assert (found.payoff, found.utility_loss) == pytest.approx((payoff, loss), abs=5e-7)
    assert found.best_response_payoff == pytest.approx(payoff + loss, abs=1e-6)
    assert revenue is None or found.revenue == pytest.approx(revenue, abs=5e-7)
    assert found.exact


class Quirky(Agent):
    """Has a mix of its own for each observation, to the last bit, and never makes some bids."""

    def probabilities(self, observations, masks):
        mixes = []
        for seen in observations:
            rng = np.random.default_rng(zlib.crc32(seen.tobytes()))
            mix = rng.integers(4, size=masks.shape[1]) * (rng.random(masks.shape[1]) < 0.7)
            mix[rng.integers(len(mix))] += 1
            mixes.append(mix / mix.sum())
        return np.array(mixes)


class Tree:
    """Every game that the engine can play. It knows nothing of the rules, but that a tie is an even lot."""

    def __init__(self, game):
        self.game, self.answers = game, {}
        deals = list(itertools.product(*(range(top + 1) for top in game.options.top)))
        starts = (Snapshot.of(game, {"players": [{"value": value} for value in deal]}, 0) for deal in deals)
        self.deals = [(1 / len(deals), start) for start in starts]

    def mix(self, agent, node):
        seen = node.observation()
        if (key := (agent, seen["observation"].tobytes())) not in self.answers:
            mix = agent.probabilities(seen["observation"][None], seen["action_mask"][None])[0].astype(float)
            self.answers[key] = [(bid, chance / mix.sum()) for bid, chance in enumerate(mix) if chance]
        return self.answers[key]

    def children(self, chance, node, bid):
        child, held = node.child(bid), node._state["sales"][0]
        if child._state["sales"][0] == held:
            return [(chance, child)]
        bids = child._state["bids"][0, held, : self.game.players]
        tied = (bids == bids.max()).sum() if child._state["winner"][0, held] >= 0 else 1
        by_winner, seeds = {}, itertools.count()
        while len(by_winner) < tied:
            state = node._state.copy()
            state["seed"] = next(seeds)
            child = Snapshot(self.game, state).child(bid)
            by_winner[child._state["winner"][0, held]] = child
        return [(chance / tied, child) for child in by_winner.values()]

    def until(self, seat, nodes, agents):
        """Play on until `seat` is asked, or the game is over."""
        for chance, node in nodes:
            if node.seat in (seat, -1):
                yield chance, node
            else:
                for bid, share in self.mix(agents[node.seat], node):
                    yield from self.until(seat, self.children(chance * share, node, bid), agents)

    def best(self, seat, nodes, agents):
        total, by_sight = 0, defaultdict(list)
        for chance, node in self.until(seat, nodes, agents):
            if node.seat == seat:
                by_sight[node.observation()["observation"].tobytes()].append((chance, node))
            else:
                total += chance * node.result()[seat]
        for alike in by_sight.values():
            total += max(
                self.best(seat, [child for each in alike for child in self.children(*each, bid)], agents)
                for bid in range(self.game.action_count)
            )
        return total

    def endings(self, agents):
        chances, nodes = zip(*self.until(None, self.deals, agents), strict=True)
        states = self.game.blank_states(len(nodes))
        for row, node in enumerate(nodes):
            states[row] = node._state[0]
        return np.array(chances), states


SMALL_GAMES = [
    {"players": 2, "top": 4},
    {"players": 2, "top": [4, 2], "payment": "all"},
    {"top": [3, 2, 2], "payment": "second", "reserve": 2},
    {"top": 2, "items": 2},
    {"top": [2, 1, 2], "items": 2, "payment": "second", "reserve": 1},
    {"top": [1, 2, 1], "items": 2, "reserve": 2},
    {"players": 4, "top": 1, "items": 3, "payment": "second"},
    pytest.param({"top": 3, "items": 2, "reserve": 1}, marks=pytest.mark.slow),
    pytest.param({"players": 4, "top": 1, "items": 3, "reserve": 1}, marks=pytest.mark.slow),
    pytest.param({"players": 6, "top": 1, "items": 2, "payment": "second"}, marks=pytest.mark.slow),
]


@pytest.mark.parametrize("rules", SMALL_GAMES, ids=str)
def test_it_agrees_with_brute_force_through_the_engine(rules):
    game = make_game("private_values", **rules)
    agent, tree, seats = Quirky(game, "quirky"), Tree(game), range(game.players)
    found, table = best_response(agent), [agent] * game.players

    chances, states = tree.endings(table)
    payoffs = chances @ game.payoffs(states)
    assert found.payoff == pytest.approx(payoffs.mean(), abs=1e-6)
    for name, figure in game.figures(states).items():
        assert getattr(found, name) == pytest.approx(chances @ figure.amounts / (chances @ figure.out_of))
    if (known := known_bids(game)) is not None and not game.options.reserve:
        bids = states["bids"][:, : game.options.items, : game.players].transpose(0, 2, 1)
        misses = (bids - known[seats, :, states["value"][:, : game.players]]) ** 2 * (bids >= 0)
        mean_square = chances @ misses.sum(axis=(1, 2)) / (chances @ (bids >= 0).sum(axis=(1, 2)))
        assert found.distance == pytest.approx(mean_square**0.5)

    for seat in seats if len(set(game.options.top)) > 1 else [1]:
        best = tree.best(seat, tree.deals, table)
        assert found.by_seat[seat] == pytest.approx(best - payoffs[seat], abs=1e-6)
        chances, states = tree.endings([found.responder if other == seat else agent for other in seats])
        assert chances @ game.payoffs(states)[:, seat] == pytest.approx(best, abs=1e-6)


def test_the_responder_gets_its_payoff_in_real_games_of_two_items():
    agent = load("scattered", "private_values", items=2, reserve=10)
    found = best_response(agent)
    played = measure(agent.game, found.responder, agent, 60_000)
    assert played.low < found.best_response_payoff < played.high
    assert found.utility_loss > 1
    assert found.distance is None


def test_the_responder_also_plays_against_others():
    agent = load("shaded", "private_values", items=2, top=20)
    assert (
        measure(agent.game, best_response(agent).responder, load_for("random", agent.game), 300).games == 300
    )


def test_below_the_reserve_any_losing_bid_is_the_known_one():
    for name in ("truthful", "equilibrium"):
        assert best_response(load(name, "private_values", payment="second", reserve=50)).distance == 0
    # Of the values 0 and 1, only a bid of 2 is wrong, by 1. A value of 2 misses by 2, 1 or 0.
    found = best_response(load("random", "private_values", payment="second", top=2, reserve=2))
    assert found.distance == pytest.approx((7 / 9) ** 0.5)


@pytest.mark.parametrize("rules", [{"players": 6, "items": 5}, {"top": 1000, "items": 2}], ids=str)
def test_too_many_histories_are_refused_after_few_questions(rules):
    class Counting(Agent):
        asked = 0

        def probabilities(self, observations, masks):
            self.asked += len(masks)
            return masks / masks.sum(axis=1, keepdims=True)

    agent = Counting(make_game("private_values", **rules), "counting")
    assert has_exact_answer(agent.game)
    with pytest.raises(TooLargeError, match="counting bids in too many ways to follow; try fewer items"):
        best_response(agent)
    assert agent.asked < 100_000


def test_an_agent_that_draws_its_own_bid_gets_no_exact_answer():
    class Drawing(Agent):
        rng = np.random.default_rng(0)

        def probabilities(self, observations, masks):
            return np.eye(masks.shape[1])[self.rng.integers(masks.shape[1], size=len(masks))]

    with pytest.raises(BadPolicyError, match="draws its own action"):
        best_response(Drawing(make_game("private_values"), "drawing"))


def test_there_is_nothing_to_solve_and_no_strategy_file(bidzoo):
    assert "'equilibrium' plays the known ones" in bidzoo.refusal("solve", "private_values")
    with pytest.raises(InputError, match="strategy file, and Private values has none"):
        load("strategy.npz", "private_values")
