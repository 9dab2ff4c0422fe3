import json

import numpy as np
import pytest

from bidzoo.agents import Seating, load, load_for
from bidzoo.agents.paper_auction.adaptive import Adaptive
from bidzoo.agents.paper_auction.adaptive.champion import champion_bids
from bidzoo.agents.paper_auction.adaptive.habits.forecasts import FORECAST, check_forecasts, foresee_listed
from bidzoo.agents.playing import play_seated, play_series
from bidzoo.envs import InputError, make_game, paper_auction_v0


@pytest.fixture(scope="module")
def agent():
    return load("adaptive", "paper_auction")


def watch(agent, memory, games, *habits, seed=0):
    """Shows it games in which it bids 7, and each rival `habit(prize, tokens)`. Nobody ever rebids."""
    rng = np.random.default_rng(seed)
    for _ in range(games):
        tokens, points, bag = [30] * 3, [0] * 3, rng.permutation(5).tolist()
        agent.inform(memory, {"type": "start"})
        while bag:
            prize = bag.pop() + 1
            standing = {"tokens": list(tokens), "points": list(points), "bag": [kind + 1 for kind in bag]}
            bids = [7, *(int(habit(prize, own)) for habit, own in zip(habits, tokens[1:], strict=True))]
            bids = np.minimum(bids, tokens).tolist()
            winner = bids.index(max(bids))
            agent.inform(memory, {"type": "prize", "prize": prize, **standing})
            agent.inform(memory, {"type": "bids", "round": 0, "bids": bids})
            agent.inform(memory, {"type": "sale", "seat": winner, "bid": bids[winner]})
            tokens[winner] -= bids[winner]
            points[winner] += prize
        agent.inform(memory, {"type": "result", "shares": [0, 1, 0]})
    return memory


def series(agent, rivals, games, tables=1):
    players = [agent, *(load_for(rival, agent.game) for rival in rivals)]
    lineup = np.tile(np.minimum(np.arange(agent.game.players), len(rivals)), (tables, 1))
    return Seating(agent.game, players, lineup), np.arange(games * tables, dtype=np.uint64).reshape(games, -1)


def notes(seating):
    return seating.write_memory(0, 0)["content"]["games"]


def test_it_starts_as_the_champion(agent):
    seating, _ = series(agent, ["random"], 1)
    state = agent.game.deal(3)
    seating.begin(state)
    seen = [array[None] for array in agent.game.observe(state, 0, asked=True).values()]
    champion = load("champion", "paper_auction")
    assert np.array_equal(seating.probabilities(state, *seen), champion.probabilities(*seen))


@pytest.mark.parametrize(
    "habit",
    [
        lambda prize, tokens: 2 * prize + 1,
        lambda prize, tokens: -(-tokens // 4),
        lambda prize, tokens: tokens * prize // 12,
        lambda prize, tokens: tokens if prize == 5 else 3,
        lambda prize, tokens: (0, 4, 1, 9, 6, 13)[prize],
    ],
)
def test_it_learns_a_habit_exactly_and_tells_two_rivals_apart(agent, habit):
    habits = habit, lambda prize, tokens: 5
    memory, later = (watch(agent, agent.sit(0), games, *habits, seed=games) for games in (10, 2))
    for seat in (1, 2):
        model = agent.reader.habits(memory), later.sales, agent.reader.setting(memory)
        assert check_forecasts(*model, seat)[:, 1].tolist() == later.sales["bids"][:, seat].tolist()


@pytest.mark.parametrize("rivals", [["crowd/double"], ["crowd/third", "crowd/top_two"]])
def test_it_wins_against_simple_bidders_once_it_has_seen_them(agent, rivals):
    seating, seeds = series(agent, rivals, 10)
    shares = [play_seated(seating, deal)[0, 0] for deal in seeds]
    assert sum(shares[3:]) >= 6


def test_it_plans_against_a_simple_bidder_beside_a_champion(agent):
    seating, seeds = series(agent, ["crowd/double", "champion"], 12, tables=3)
    shares = np.array([play_seated(seating, deal)[:, 0] for deal in seeds])
    assert shares[2:].mean() > 0.65  # the champion takes half at most


def test_two_of_it_plan_against_a_person_by_the_third_game(agent):
    seating = Seating(agent.game, [agent, load_for("crowd/quadruple", agent.game)], [[1, 0, 0]])
    for seed in range(3):
        play_seated(seating, np.array([seed], np.uint64))
    assert all(seating.write_memory(0, seat)["content"]["games"][-1][1] for seat in (1, 2))


def test_it_foresees_the_champion_in_a_rivals_place_in_a_tie_too(agent):
    env = paper_auction_v0.env()
    env.reset(seed=4)
    for bid in (3, 9, 4, 6, 6, 2, 7):
        env.step(bid)
    view, seen = env.unwrapped.view("player_0"), env.observe("player_1")
    sale = agent.reader.sale_in(agent.sit(0), view)
    expected = agent.champion.probabilities(seen["observation"][None], seen["action_mask"][None])
    assert np.array_equal(champion_bids(agent.champion, sale, np.array([1]), [0, 1], 1), expected)


@pytest.mark.parametrize(
    ("odds", "usual", "high"),
    [([0, 0.2, 0.7, 0.001, 0.099], 2, 2), ([0.3, 0, 0.5, 0.2], 2, 3), ([0.001] * 1000, 0, 4)],
)
def test_the_champions_likeliest_bids_stand_for_all(odds, usual, high):
    forecast = np.zeros(1, FORECAST)[0]
    foresee_listed(forecast, np.array(odds) + 1e-9, len(odds) - 1)
    assert (forecast.usual, forecast.high, forecast.chances.sum()) == (usual, high, pytest.approx(1))


def test_it_stays_the_champion_among_champions(agent):
    seating, seeds = series(agent, ["champion"], 8)
    for deal in seeds:
        play_seated(seating, deal)
    bids, planned, *_ = np.sum(notes(seating), axis=0)
    assert planned <= bids / 10


def test_it_falls_back_when_a_pattern_was_only_bait(agent):
    seating, seeds = series(agent, ["crowd/double", "champion"], 8)
    for number, deal in enumerate(seeds):
        seating.lineup[0, 1:] = 1 if number < 4 else 2
        play_seated(seating, deal)
    planned = [note[1] for note in notes(seating)]
    assert planned[3] > 0 == planned[-1]


def test_a_memory_through_json_plays_the_same_and_stays_small(agent):
    moves, sizes = [], []
    for travels in (False, True):
        seating, seeds = series(agent, ["crowd/shaky", "crowd/double"], 18)
        moves.append([])

        def listen(ply, actions, _, seating=seating, travels=travels):
            moves[-1].append(int(actions[0]))
            if travels and ply.numbers[0] % 7 == 0:
                text = json.dumps(seating.write_memory(0, 0), separators=(",", ":"))
                sizes.append(len(text))
                seating.read_memory(0, 0, json.loads(text))

        for deal in seeds:
            play_seated(seating, deal, listener=listen)
    assert moves[0] == moves[1]
    assert max(sizes) < 8_000


def test_tables_of_a_batch_do_not_affect_each_other(agent):
    players = [agent, *(load_for(name, agent.game) for name in ("crowd/shaky", "crowd/late"))]
    lineup, seeds = np.array([[0, 1, 1], [2, 0, 2]]), np.arange(8).reshape(2, 4)

    def first_tables_moves(tables):
        moves = []
        play_series(
            agent.game,
            players,
            lineup[:tables],
            seeds[:tables],
            lambda _, at, acts: moves.extend(acts[at == 0]),
        )
        return moves

    assert first_tables_moves(1) == first_tables_moves(2)


@pytest.mark.parametrize(
    ("damage", "named"),
    [
        (lambda content: content.update(format=2), "format 2"),
        (lambda content: content.pop("raises"), "raises"),
        (lambda content: content.update(studied=99), "studied"),
        (lambda content: content["sales"]["bids"].pop(), "sales.bids"),
        (lambda content: content["sales"].update(bag=[2**20] * 5), "sales.bag"),
        (lambda content: content["sales"].update(game=[0] * 101), "sales.game"),
        (lambda content: content["sales"].update(bag=[31] * 5), "sales.prize"),
        (lambda content: content.update(games=[[1, 1, "high", 0]]), "games"),
    ],
)
def test_a_damaged_memory_is_refused_by_name(agent, damage, named):
    memory = watch(agent, agent.sit(0), 1, min, min)
    content = json.loads(json.dumps(agent.write_memory(memory)))
    damage(content)
    with pytest.raises(InputError, match=named):
        agent.read_memory(content, 0)


def test_it_says_what_it_has_noticed_and_nothing_where_there_is_nothing(agent):
    rng = np.random.default_rng(1)
    assert agent.noticed(agent.sit(0), 1) == ["It has seen none of your bids yet."]
    memory = watch(
        agent, agent.sit(0), 4, lambda prize, _: prize + 1, lambda _, tokens: rng.integers(tokens + 1)
    )
    assert agent.noticed(memory, 1) == [
        "You bid about the prize, plus 1: 20 of your last 20 first bids were exactly that."
    ]
    assert "no simple pattern" in agent.noticed(memory, 2, "Ada")[0]


@pytest.mark.parametrize(
    ("habit", "told"),
    [
        (
            lambda prize, tokens: tokens // 3,
            "You bid about a third of your tokens, rounded down: 30 of your last 30",
        ),
        (lambda prize, tokens: 4 * prize, "You bid about 4 times the prize: "),
        (
            lambda prize, tokens: tokens if prize == 5 else 3,
            "On prizes of 5 or more, you bid all your tokens: ",
        ),
    ],
)
def test_it_tells_a_habit_as_a_person_would_put_it(agent, habit, told):
    assert told in " ".join(agent.noticed(watch(agent, agent.sit(0), 6, habit, lambda *_: 2), 1))


def test_bids_that_the_tokens_cut_short_are_not_counted(agent):
    [told] = agent.noticed(watch(agent, agent.sit(0), 4, lambda *_: 12, lambda *_: 2), 1)
    assert told == (
        "You bid about 12: 8 of your last 8 first bids were exactly that, "
        "not counting 12 with too few tokens to tell."
    )


@pytest.mark.parametrize("most", [15, 30, 45])
def test_random_bidders_who_run_out_of_tokens_are_told_no_habit(agent, most):
    rng = np.random.default_rng(most)
    for seed in range(8):
        memory = watch(agent, agent.sit(0), 2 + seed, *[lambda *_: rng.integers(most + 1)] * 2, seed=seed)
        assert all("no simple pattern" in agent.noticed(memory, seat)[0] for seat in (1, 2))


def test_it_describes_a_changed_style_as_it_is_now(agent):
    memory = watch(agent, agent.sit(0), 5, lambda prize, _: prize, lambda *_: 2)
    watch(agent, memory, 2, lambda *_: 5, lambda *_: 2)
    assert agent.noticed(memory, 1, "Ada") == [
        "Since game 6, Ada bids about 5: 10 of their last 10 such first bids were exactly that."
    ]


@pytest.mark.parametrize(
    "rules",
    [
        {"players": 2, "tokens": [9, 6], "prizes": [3, 3]},
        {"players": 4, "tokens": [40, 10, 25, 25], "prizes": [2, 2, 2, 9], "max_rebids": 0, "history": True},
        {"payment": "second"},
        {"payment": "all"},
        {"players": 6, "tokens": 1000, "prizes": [*range(1, 9), 100_000]},
    ],
)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_it_plans_under_any_rules(rules):
    seating, seeds = series(
        Adaptive(make_game("paper_auction", **rules)),
        ["crowd/third", "random"][: rules.get("players", 3) - 1],
        3,
    )
    for deal in seeds:
        play_seated(seating, deal)
    assert notes(seating)[-1][1] > 0


def test_its_values_are_those_of_the_game(agent):
    """A rival bids 5 on each of the last two prizes. It needs both, and can afford only one outright."""
    memory = watch(agent, agent.sit(0), 16, lambda *_: 5, lambda *_: 5)
    env = paper_auction_v0.env()
    players = [{"tokens": 11, "points": 0}, {"tokens": 20, "points": 6}, {"tokens": 0, "points": 0}]
    env.reset(options={"position": {"prize": 4, "bag": [5], "players": players}})
    values = agent.reader.bid_values(memory, env.unwrapped.view("player_0"), np.array([4]), np.ones(3, bool))
    assert values[4:8] == pytest.approx([0, 0.5, 0.5, 0], abs=0.02)
