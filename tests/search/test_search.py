"""The search that knows no game, and Presidency's."""

import itertools
import pickle
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from bidzoo.agents import BadPolicyError, Seating, load, load_for
from bidzoo.agents.playing import play
from bidzoo.agents.presidency.search import PresidencySearch
from bidzoo.agents.presidency.search.dealer import HandDealer
from bidzoo.agents.search import Search
from bidzoo.envs import InputError, Snapshot, make_game
from bidzoo.envs.positions import position_of, state_from, view_of
from bidzoo.eval import measure
from bidzoo.play.frontends.server.visit import Visit
from bidzoo.play.frontends.short_views.base import asker, views_of

GAME = make_game("presidency")
MANUAL = Path(__file__).parents[2] / "docs" / "search.md"
SHORT = {"states": ["CO", "UT", "WY", "NM", "AZ", "NV", "ID", "MT", "OR", "WA", "KS", "NE"], "max_turns": 20}
EVERY_EVENT = {"standard": 2, "october_surprise": 1, "recount": 1, "super_tuesday": 1, "debate": 1}


@pytest.fixture(scope="module")
def search():
    return load_for("search", GAME)


def move(agent, position, seed=0):
    game = agent.game
    state = state_from(game, position, seed)
    with Seating(game, [agent], [[0] * game.players]) as seating:
        return game.name_actions(state, [seating.act(state, np.random.default_rng(0))])[0]


def playing_as(function):
    agent = load_for("random", GAME)
    agent.probabilities = function
    return agent


def positions_of_a_game(game, seed, every):
    champion, state, rng = load_for("champion", game), game.deal(seed), np.random.default_rng(seed)
    while (seat := int(state["seat"][0])) >= 0:
        if state["cycles"][0] % every == 0 or state["choice"][0].max() >= 0:
            yield seat, position_of(game, state)
        game.act(state, champion.act(game.observe(state, seat, True), rng))


def test_no_secret_changes_its_move():
    """A game from the seat's view has other rivals' hands, sealed choices, confidences and future."""
    game = make_game("presidency", **SHORT, events=EVERY_EVENT)
    search, champion, own_moves, phases = load_for("search", game), load_for("champion", game), 0, set()
    for seat, position in positions_of_a_game(game, 3, every=3):
        state = state_from(game, position, 0)
        view, chosen = view_of(game, state, seat), move(search, position)
        assert move(search, position | {"seed": position["seed"] + 1}) == chosen
        assert move(search, view, seed=1) == move(search, view, seed=2) == chosen
        own_moves += chosen != move(champion, position)
        phases.add(int(state["phase"][0]))
    assert own_moves >= 5
    assert len(phases) == 5


def test_its_games_repeat_whatever_the_rest_of_the_batch():
    game = make_game("presidency", **SHORT)
    agents = [load_for("champion", game), load_for("search", game)]

    def first_games_moves(agents, seeds):
        moves = []
        play(
            game,
            agents,
            [[1, 0, 0]] * len(seeds),
            seeds,
            lambda _, rows, actions: moves.extend(actions[rows == 0]),
        )
        return moves

    assert first_games_moves(agents, [5, 6, 7]) == first_games_moves(pickle.loads(pickle.dumps(agents)), [5])


@pytest.mark.filterwarnings("ignore::bidzoo.agents.networks.general.OutsideRangesWarning")
@pytest.mark.parametrize(
    "rules",
    [
        {"players": 2, "starting_cards": 0, "history": True},
        {"players": 6, "cash_cards": {7.5: 1, 12.5: 2, 50: 0}, "bid_steps": 1, "events": EVERY_EVENT},
        {"players": 4, "states": ["DC"], "trivia_credit": [0, 0], "border_credit": 0},
    ],
)
def test_it_plays_under_any_rules(rules):
    game = make_game("presidency", **SHORT | {"max_turns": 8} | rules)
    payoffs = play(game, [PresidencySearch(game, deals=4)], np.zeros((2, game.players), int), [1, 2])
    assert payoffs.sum(axis=1) == pytest.approx([1, 1])


def test_it_takes_a_lot_that_wins_and_one_that_is_free(search):
    nearly = ["CA", "TX", "FL", "NY", "PA", "IL", "OH", "GA", "NC", "NJ", "VT"]
    winning = {
        "initiator": 0,
        "players": [{"hand": [20, 20, 20]}, {"hand": [20] * 5, "states": nearly}, {}],
        "auction": {"state": "MI", "bids": [40, None, None]},
    }
    assert move(search, winning) == "bid 105"  # all its cash, and the credit for Ohio
    free = {
        "initiator": 0,
        "players": [{"states": ["UT", "WY"], "hand": [20, 20]}, {"states": ["NM"]}, {}],
        "auction": {"state": "CO", "question": "history hard", "bids": [15, 20, None], "passed": [2]},
    }
    assert move(search, free).startswith("bid")


def test_a_seat_that_is_asked_out_of_turn_bids_blind_as_it_would_in_turn(search):
    hands = [{"hand": [2.5]}, {"hand": [5]}, {"hand": [20] * 5}]
    state = state_from(GAME, {"initiator": 0, "event": "super_tuesday", "players": hands}, 1)
    seen, masks = (part[None] for part in GAME.observe(state, 2, asked=True).values())
    with Seating(GAME, [search], [[0, 0, 0]]) as seating:
        early = seating.probabilities(state, seen, masks, seats=[2])
        GAME.act(state, 0), GAME.act(state, 0)
        assert np.array_equal(early, seating.probabilities(state, seen, masks))
    assert early.argmax() >= GAME.options.first_bid


def test_the_champion_decides_when_a_caller_rules_its_move_out(search):
    views = views_of(GAME)
    decision = views.decision(
        {"players": [{"cash": 120}, {}, {}], "initiator": 0, "row": ["VT", "CA", "OH"]}, 0
    )
    ask, champion = Visit(search, views, 0, None, []).ask, asker(load_for("champion", GAME))
    *others, own = sorted(decision.legal, key=ask(decision).get)
    assert ask(decision)[own] == 1
    assert views.chances(decision, ask, others) == pytest.approx(views.chances(decision, champion, others))


def test_a_blind_bid_counts_all_of_a_row_that_is_longer_than_the_rules_have(search):
    views, row = views_of(GAME), ["VT", "WY", "DE", "CA", "TX"]
    view = {"players": [{"cash": 120}, {}, {}], "initiator": 0, "event": "super_tuesday", "row": row}
    chances = views.chances(views.decision(view, 0), Visit(search, views, 0, None, []).ask)
    assert float(max(chances, key=chances.get).removeprefix("bid ")) > 60


def test_threads_share_one_search(search):
    positions = [position for _, position in itertools.islice(positions_of_a_game(GAME, 1, every=2), 12)]
    alone = [move(search, position) for position in positions]
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(lambda position: move(search, position), positions)) == alone


def test_it_plays_on_its_model_of_the_rivals():
    """Against rivals who always pass, the opening bid is enough."""

    def meek(observations, masks):
        return np.eye(GAME.action_count)[masks.argmax(axis=1)]

    blind = {
        "initiator": 0,
        "event": "super_tuesday",
        "row": ["CA", "TX", "FL"],
        "players": [{"hand": [5] * 20}, {}, {}],
    }
    assert move(PresidencySearch(GAME, rivals=playing_as(meek)), blind) == "bid 5"
    assert float(move(PresidencySearch(GAME), blind).removeprefix("bid ")) > 40


def dealt(position, rivals="champion", count=256):
    state = state_from(GAME, position, 0)
    seat = int(state["seat"][0])
    view = view_of(GAME, state, seat)
    states = HandDealer([view], [seat], load_for(rivals, GAME), 0).deal(np.zeros(1, int), np.arange(count))
    assert all(view_of(GAME, states[row : row + 1], seat) == view for row in range(0, count, 16))
    return states


def test_a_rival_who_has_bid_is_dealt_the_cash_with_which_it_would():
    def bids_if_rich(observations, masks):
        is_rich = observations[:, GAME.observation_names.index("me.cash")] > 0.49
        return np.eye(GAME.action_count)[np.where(is_rich, GAME.options.first_bid, 0)]

    bidding = {"initiator": 1, "auction": {"state": "TN", "bids": [None, 32.5, None], "passed": [2]}}
    position = bidding | {"players": [{"hand": [10] * 6}, {"cards": 6}, {"cards": 6}]}
    cash = dealt(position, playing_as(bids_if_rich))["cash"] * 2.5
    assert cash[:, 1].min() >= 32.5
    assert np.mean(cash[:, 1] >= 50) > 0.9 > 0.6 > np.mean(cash[:, 2] >= 50)


def test_a_payment_tells_what_the_payer_lacks_and_what_the_payee_holds():
    last = {"initiator": 2, "event": "recount", "states": ["CO"], "bids": [None, 5, None], "winner": 1}
    last |= {"credits": 0, "payer": 1, "payee": 2, "paid": [20]}
    players = [{}, {"cards": 1, "states": ["CO"]}, {"cards": 2}]
    hands = dealt({"turn": 1, "initiator": 0, "event": "standard", "players": players, "last_turn": last})[
        "hand"
    ]
    assert not hands[:, 1, 1:3].any()  # with a 5 or a 10, it would not have paid 20 for 5
    assert hands[:, 2, 3].min() >= 1


def test_a_value_is_asked_at_the_seats_next_decision():
    policy = load("random", "paper_auction", tokens=6)
    tokens, points = (policy.game.observation_names.index(name) for name in ("me.tokens", "me.points"))
    first = Snapshot.of(policy.game, seed=0).position()
    assert move(Search(policy, lambda seen: seen[:, points], width=7), first) in ("bid 5", "bid 6")
    assert move(Search(policy, lambda seen: seen[:, tokens], width=7), first) == "bid 0"
    with pytest.raises(BadPolicyError, match="one finite number for each observation"):
        move(Search(policy, lambda seen: seen), first)


def test_it_searches_a_game_of_payoffs_with_rivals_given_by_name():
    policy = load("random", "private_values")
    agent = Search(policy, rivals="random", width=101, deals=12)
    assert measure(policy.game, agent, policy, 30).payoff > measure(policy.game, policy, policy, 300).high
    with pytest.raises(InputError, match="must be an Agent"):
        Search(policy.probabilities)
    with pytest.raises(InputError, match="value must be a function"):
        Search(policy, policy)


def test_a_policy_without_the_critic_is_refused():
    with pytest.raises(InputError, match="easy has no critic like the champion's"):
        PresidencySearch(GAME, "easy")


def test_the_manuals_examples_run_and_rollouts_beat_their_own_policy(capsys):
    names = {}
    for code in re.findall(r"```python\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL):
        exec(code, names)
    assert float(re.search(r"payoff=([\d.]+)", capsys.readouterr().out)[1]) > 0.5
