"""The plainly right moves, against what the engine says would happen."""

import collections
import random

import numpy as np
import onnx
import pytest

from bidzoo.agents import onnx_agent
from bidzoo.agents.networks.perceptron import Network
from bidzoo.agents.networks.plain_moves import with_plain_moves, without_plain_moves
from bidzoo.envs import make_game
from bidzoo.envs.engine.records import NOTHING
from bidzoo.envs.positions import state_from
from bidzoo.envs.presidency_v0.state import BID, BLIND, EVENTS, OVER

SMALL = {"states": ["CO", "UT", "WY", "NM", "AZ", "NV", "ID"], "events": dict.fromkeys(EVENTS, 1)}


def even_policy(game):
    zeros = np.zeros(1)
    layer = np.zeros((1, game.action_count)), np.zeros(game.action_count)
    model = Network(np.zeros(1, int), zeros, zeros, zeros, (layer,)).to_onnx(game.observation_size)
    onnx_agent.describe(model, game)
    return model


def allowed_by(game):
    """A function from a state to the names of the actions that the narrowed mask leaves."""
    model = with_plain_moves(even_policy(game), game)
    agent = onnx_agent.OnnxAgent(game, "even", model.SerializeToString())

    def allowed(state, without=()):
        seen, names = game.observe(state, asked(state), True), legal(game, state)
        seen["action_mask"][[names[name] for name in without]] = 0
        (chances,) = agent.probabilities(seen["observation"][None], seen["action_mask"][None])
        return [name for name, action in names.items() if chances[action] > 0]

    return allowed


def asked(state):
    return int(state["seat"][0])


def legal(game, state):
    return game.legal_actions(state, asked(state), True)


def random_states(game, games):
    rng = random.Random(0)
    for seed in range(games):
        state = game.deal(seed)
        while state["asked"][0]:
            yield state.copy()
            actions = list(legal(game, state).values())
            game.act(state, rng.choice(actions[:2] if rng.random() < 0.7 else actions))


def sold_to(game, start, taker):
    """The end of the turn if `taker` bids the least and all others pass, or None if it cannot take the lot.

    The rivals' hidden cards are all taken to be the largest.
    """
    state, top = start.copy(), game.rules[0].card_value.max()
    for rival in set(range(game.players)) - {asked(start)}:
        state[0].hand[rival] = 0
        state[0].hand[rival, game.rules[0].card_value.argmax()] = state[0].cards[rival]
        state[0].cash[rival] = state[0].cards[rival] * top
    while state[0].turn == start[0].turn:
        names = legal(game, state)
        bids = [action for name, action in names.items() if name != "pass"]
        game.act(state, bids[0] if bids and (asked(state) == taker or "pass" not in names) else 0)
    return state[0] if state[0].last.winner == taker else None


def result(game, end, seat):
    """1 if the game is over and `seat` has won on votes, -1 if it has lost on votes, or else 0."""
    votes = end.votes[: game.players].tolist()
    return int(np.sign(votes.pop(seat) - max(votes))) if end.phase == OVER else 0


def plain_reason(game, state):
    me, now = asked(state), state[0].now
    ends = {taker: end for taker in range(game.players) if (end := sold_to(game, state, taker)) is not None}
    if me not in ends:
        return None
    mine = ends.pop(me)
    if result(game, mine, me) == 1:
        return "wins"
    if result(game, mine, me) == -1 and not now.bids.any():
        return None
    deadly = [taker for taker, end in ends.items() if result(game, end, me) == -1]
    if deadly and (now.bids.argmax() in deadly or not now.bids.any()):
        return "stops"
    is_owner = state[0].phase == BID and state[0].owner[now.state] == me
    return "free" if not mine.last.paid.any() and not is_owner else None


@pytest.mark.parametrize(
    "rules",
    [
        pytest.param({"players": 2, **SMALL}, marks=pytest.mark.slow),
        {"players": 3, "starting_cards": 1, **SMALL},
        {"players": 4, "max_turns": 4, "bid_steps": 3, "trivia_credit": (10, 30), **SMALL},
        pytest.param({"players": 6, "starting_cards": 2, "row_size": 5, **SMALL}, marks=pytest.mark.slow),
    ],
    ids=lambda rules: f"{rules['players']} players",
)
def test_presidency_narrows_exactly_where_the_engine_shows_a_plain_move(rules):
    game, met = make_game("presidency", **rules), collections.Counter()
    allowed = allowed_by(game)
    for state in random_states(game, 60):
        names, phase = list(legal(game, state)), state[0].phase
        if phase == BLIND and (state[0].choice[: game.players] != NOTHING).any():
            continue  # the oracle cannot take back a sealed bid
        reason = plain_reason(game, state) if phase in (BID, BLIND) else None
        raises = [name for name in names if name != "pass"]
        assert allowed(state) == {None: names, "wins": names[-1:]}.get(reason, raises), reason
        met[reason] += 1
    assert min(met[reason] for reason in (None, "wins", "stops", "free")) >= 3, met


def test_a_mask_that_the_caller_has_narrowed_is_respected():
    game = make_game("presidency", players=2, states=SMALL["states"])
    allowed, auction = allowed_by(game), {"state": "CO", "bids": [None, 5]}

    def holding(*states):
        players = [{"states": states, "hand": [5]}, {"hand": [5]}]
        return state_from(game, {"initiator": 1, "players": players, "auction": auction}, 0)

    assert allowed(holding("UT", "WY")) == ["bid 7.5", "bid 10", "bid 12.5", "bid 15"]
    assert allowed(holding("UT", "WY"), without=["bid 7.5", "bid 10"]) == ["pass", "bid 12.5", "bid 15"]
    assert allowed(holding("AZ", "UT")) == ["bid 10"]
    assert allowed(holding("AZ", "UT"), without=["bid 10"]) == ["bid 7.5"]


def wins_for_sure(game, start, bid):
    """Whether the seat takes the prize at once, and no rival can catch up even with all the others."""
    me, prize, state = asked(start), start[0].sold, start.copy()
    while state[0].sold == prize and state[0].rebids == start[0].rebids:
        game.act(state, bid if asked(state) == me else int(state[0].tokens[asked(state)]))
    points = state[0].points[: game.players].tolist()
    left = sum(game.options.prizes) - sum(points)
    took = points[me] > start[0].points[me] and (state[0].shown_bids[: game.players] == bid).sum() == 1
    return took and points.pop(me) > max(points) + left


@pytest.mark.parametrize(("players", "payment"), [(2, "first"), (3, "first"), (3, "second"), (4, "all")])
def test_the_paper_auction_never_risks_a_sure_win(players, payment):
    game = make_game("paper_auction", players=players, tokens=6, prizes=(1, 2, 2, 4), payment=payment)
    allowed, narrowed = allowed_by(game), collections.Counter()
    for state in random_states(game, 150):
        if (state[0].choice[:players] != NOTHING).any():
            continue
        names, points = list(legal(game, state)), state[0].points[:players].tolist()
        is_won = points.pop(asked(state)) > max(points) + 9 - state[0].points[:players].sum()
        sure = [name for bid, name in enumerate(names) if wins_for_sure(game, state, bid)]
        if sure and not is_won:
            assert allowed(state) == sure
            narrowed["sure"] += 1
        elif allowed(state) != names:
            richer = state.copy()
            richer[0].tokens[asked(state)] = 6
            richer[0].tokens[[seat for seat in range(players) if seat != asked(state)]] = 0
            assert wins_for_sure(game, richer, 1)
            assert allowed(state) == names[-1:]
            narrowed["all in"] += 1
    assert narrowed["sure"] >= 5
    assert bool(narrowed["all in"]) == (payment != "all")


def test_wrapping_can_be_repeated_and_undone():
    game = make_game("presidency")
    plain = even_policy(game)
    once = with_plain_moves(plain, game)
    onnx.checker.check_model(once, full_check=True)
    assert with_plain_moves(once, game) == once
    assert without_plain_moves(once) == plain
