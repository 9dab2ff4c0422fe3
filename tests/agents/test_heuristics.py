import numpy as np
import pytest

from bidzoo.agents import load, load_for
from bidzoo.agents.answers import are_distributions
from bidzoo.agents.base import draw_actions
from bidzoo.agents.heuristics import roster_of
from bidzoo.envs import Batch, InputError, make_game, paper_auction_v0, presidency_v0

ODD_RULES = [
    ("paper_auction", {"tokens": 0}),
    ("paper_auction", {"tokens": [1, 1000, 7], "prizes": [4], "max_rebids": 0}),
    ("paper_auction", {"prizes": [2, 2, 9], "history": True}),
    ("paper_auction", {"players": 6, "tokens": [0, 0, 1, 9, 9, 500], "payment": "all"}),
    ("presidency", {"states": ["HI"], "starting_cards": 0}),
    ("presidency", {"bid_steps": 1, "row_size": 1, "cash_cards": {50: 1}, "accuracy": 0, "max_turns": 9}),
    ("presidency", {"events": {"super_tuesday": 1, "debate": 1, "recount": 1}, "row_size": 6}),
]
EVERY_TABLE = [
    (game, {"players": players}) for game in ["paper_auction", "presidency"] for players in range(2, 7)
]


def chosen(env, name):
    """The heuristic's likeliest action for the asked seat, by name."""
    seen, game = env.observe(env.agent_selection), env.unwrapped.game
    chances = load_for(name, game).probabilities(seen["observation"][None], seen["action_mask"][None])
    names = {action: name for name, action in env.unwrapped.legal_actions(env.agent_selection).items()}
    return names[chances.argmax()]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("name", "rules"), EVERY_TABLE + ODD_RULES)
def test_every_heuristic_answers_with_legal_probabilities_from_any_seat(name, rules):
    game, rng = make_game(name, **rules), np.random.default_rng(0)
    batch, seen = Batch(game, 16), []
    step = batch.reset(1)
    for _ in range(120):
        seen += [step[:2], batch.observe(rng.integers(game.players, size=16))]
        step = batch.step(load_for("random", game).sample(*step[:2], rng))
    observations, masks = map(np.concatenate, zip(*seen, strict=True))
    for label in roster_of(name).players:
        agent = load_for(label, game)
        assert are_distributions(agent.probabilities(observations, masks), masks).all(), label
        noise = rng.normal(size=(len(masks), 12))
        assert are_distributions(agent.varied_probabilities(observations, masks, noise), masks).all(), label


@pytest.mark.parametrize("name", ["paper_auction", "presidency"])
def test_a_crowd_of_variants_plays_as_each_would_alone(name):
    expert, rng = load("expert", name), np.random.default_rng(0)
    batch = Batch(expert.game, 40)
    step = batch.reset(1)
    for _ in range(40):
        step = batch.step(expert.sample(*step[:2], rng))
    noise = rng.normal(0, 0.3, (40, 12))
    together = expert.varied_probabilities(*step[:2], noise)
    for row, values in enumerate(expert.varied_settings(noise)):
        alone = type(expert)(expert.game)
        alone.settings = dict(zip(expert.parameters, values, strict=True))
        answer = alone.probabilities(step.observation[row, None], step.action_mask[row, None])
        np.testing.assert_allclose(answer[0], together[row], atol=1e-5)


def test_a_setting_out_of_range_or_misspelt_is_refused():
    proportional, game = roster_of("paper_auction").players["proportional"], make_game("paper_auction")
    assert proportional(game, {"rate": 1}).settings == {"rate": 1}
    with pytest.raises(InputError, match="rate must be a number"):
        proportional(game, {"rate": 9})
    with pytest.raises(InputError, match="did you mean 'rate'"):
        proportional(game, {"rat": 1})


@pytest.mark.parametrize("label", roster_of("paper_auction").players)
def test_on_the_last_prize_a_bidder_just_beats_the_richest_rival(label):
    env = paper_auction_v0.env()
    players = [{"tokens": 20, "points": 3}, {"tokens": 7, "points": 4}, {"tokens": 2, "points": 3}]
    env.reset(options={"position": {"prize": 5, "bag": [], "players": players}})
    assert chosen(env, label) == "bid 8"


@pytest.mark.parametrize("label", roster_of("presidency").players)
def test_a_campaigner_picks_where_it_has_credits_and_asks_what_it_knows(label):
    weak, strong = {"easy": 70, "hard": 30}, {"easy": 90, "hard": 60}
    me = {
        "states": ["UT", "WY", "NE"],
        "accuracy": {"geography": weak, "history": strong, "government": weak},
    }
    position = {"initiator": 0, "event": "standard", "row": ["MD", "CO", "WI"], "players": [me, {}, {}]}
    env = presidency_v0.env()
    env.reset(seed=0, options={"position": position})
    assert chosen(env, label) == "pick CO"
    env.step(env.unwrapped.legal_actions("player_0")["pick CO"])
    assert chosen(env, label) == "ask history hard"


def test_sampling_follows_the_probabilities_and_never_takes_an_impossible_action():
    uniforms = np.r_[np.arange(1000) / 1000 + 1e-4, 1 - 1e-16]
    actions = draw_actions(np.tile([0, 0.25, 0, 0.7499999, 0], (1001, 1)), uniforms)
    assert np.bincount(actions, minlength=5).tolist() == [0, 250, 0, 751, 0]
