import numpy as np
import pytest

from bidzoo.agents import load
from bidzoo.agents.answers import are_distributions
from bidzoo.agents.paper_auction.crowd import HELD_OUT, members
from bidzoo.envs import Batch, make_game, paper_auction_v0

RULES = [
    {},
    {"players": 2, "tokens": [0, 3], "prizes": [7]},
    {"players": 6, "tokens": 1000, "prizes": [1, 1, 50, 100_000], "history": True, "payment": "all"},
]


def positions(game, count=40):
    batch, rng, seen = Batch(game, count), np.random.default_rng(0), []
    step = batch.reset(seed=0)
    for _ in range(4 * game.players):
        seen.append((step.observation.copy(), step.action_mask.copy()))
        step = batch.step(rng.integers((step.action_mask.sum(axis=1) + 1) // 2))
    return map(np.concatenate, zip(*seen, strict=True))


@pytest.mark.parametrize("rules", RULES)
def test_every_member_bids_legally_under_any_rules(rules):
    game = make_game("paper_auction", **rules)
    observations, masks = positions(game)
    for member in members(game).values():
        assert are_distributions(member.probabilities(observations, masks), masks).all(), member.name


def test_no_two_members_bid_alike_and_a_third_are_held_out():
    game = make_game("paper_auction")
    observations, masks = positions(game)
    answers = {member.probabilities(observations, masks).tobytes() for member in members(game).values()}
    assert len(answers) == 36 == 3 * len(HELD_OUT)


@pytest.mark.parametrize(
    ("name", "rules", "prize", "bids"),
    [
        ("six", {}, 4, [6]),
        ("third", {}, 4, [10]),
        ("fives", {}, 4, [10]),
        ("shaky", {}, 4, [10, 11, 12, 13, 14]),
        ("moody", {}, 4, [8, 16]),
        ("double", {"tokens": 300}, 4, [80]),
        ("double", {"prizes": [100, 200, 300, 400, 500]}, 400, [8]),
    ],
)
def test_a_member_bids_as_described_and_follows_the_budget_and_the_prizes(name, rules, prize, bids):
    env = paper_auction_v0.env(**rules)
    env.reset(options={"position": {"prize": prize}})
    seen = env.observe("player_0")
    member = load(f"crowd/{name}", "paper_auction", **rules)
    (chances,) = member.probabilities(seen["observation"][None], seen["action_mask"][None])
    assert np.flatnonzero(chances).tolist() == bids
    assert chances[bids] == pytest.approx(1 / len(bids))
