"""Every export gives Python's probabilities on real views. `pytest -rP` shows the largest differences."""

import itertools
import json

import numpy as np
import onnxruntime
import pytest

from bidzoo.envs import Batch, make_game
from bidzoo.play.frontends.export.samples import phases_of, sample_decisions

TOLERANCE = 1e-5
SHIPPED = list(
    itertools.product(("paper_auction", "presidency"), range(2, 7), ("champion", "medium", "easy"))
)
PAPER, PRESIDENCY = ("paper_auction", 3, "champion"), ("presidency", 3, "champion")
OTHER_RULES = [
    ("paper_auction", {"players": 2, "tokens": [7, 100], "prizes": [3, 3, 3, 10, 40], "history": True}),
    ("paper_auction", {"tokens": 2, "payment": "all", "tie_history": True, "history": True}),
    (
        "presidency",
        {"trivia_credit": [10, 30], "border_credit": 7.5, "most_border_credit": 20, "history": True},
    ),
    ("paper_auction", {"players": 4, "tokens": 71, "prizes": [2, 2, 4, 6, 6]}),  # it bids as `expert`
    ("paper_auction", {"players": 6, "tokens": 3, "max_rebids": 0}),
    ("presidency", {"players": 6, "row_size": 2, "bid_steps": 3, "accuracy": [10, 20, 30, None, 90, 100]}),
    ("presidency", {"players": 2, "cash_cards": {7.5: 2, 100: 1}, "row_size": 7, "max_turns": 33}),
    ("presidency", {"states": ["CO", "UT", "WY", "NM", "AZ", "HI", "VT"], "starting_cards": 0}),
]


def slow_but(cases, *quick):
    return [pytest.param(*case, marks=[] if case in quick else pytest.mark.slow) for case in cases]


def column(cases, field):
    return np.array([case[field] for case in cases], np.float32)


def assert_agrees(found, cases):
    found, masks = np.asarray(found), column(cases, "action_mask")
    worst = np.abs(found - column(cases, "probabilities")).max()
    print(f"The largest difference on {len(cases):,} views is {worst:.1e}.")
    assert worst <= TOLERANCE
    assert not found[masks == 0].any()


def assert_module_agrees(answers, cases):
    assert [answer["error"] for answer in answers if "error" in answer] == []
    np.testing.assert_array_equal(column(answers, "observation"), column(cases, "observation"))
    np.testing.assert_array_equal(column(answers, "action_mask"), column(cases, "action_mask"))
    by_id = np.zeros(column(cases, "action_mask").shape)
    for row, answer, case in zip(by_id, answers, cases, strict=True):
        assert answer["legal"] == case["legal"]
        assert answer["names"] == list(answer["probabilities"]) == list(case["legal"])
        row[list(case["legal"].values())] = list(answer["probabilities"].values())
    assert_agrees(by_id, cases)


@pytest.mark.parametrize(("game", "players", "level"), slow_but(SHIPPED, PAPER, PRESIDENCY))
def test_module_under_node(shipped, ask_module, game, players, level):
    exported = shipped(game, players, level)
    assert_module_agrees(ask_module(exported, exported.cases), exported.cases)
    print(f"The module has {exported.module.stat().st_size:,} bytes.")
    assert exported.module.stat().st_size < 1_000_000


@pytest.mark.parametrize(("game", "players", "level"), slow_but(SHIPPED, PAPER, PRESIDENCY))
def test_onnx_under_onnxruntime(shipped, game, players, level):
    exported = shipped(game, players, level)
    session = onnxruntime.InferenceSession(exported.onnx, providers=["CPUExecutionProvider"])
    inputs = {name: column(exported.cases, name) for name in ("observation", "action_mask")}
    assert_agrees(session.run(None, inputs)[0], exported.cases)


@pytest.mark.parametrize(("game", "players", "level"), slow_but(SHIPPED, PRESIDENCY))
def test_onnx_under_onnxruntime_web(shipped, node, npm_packages, game, players, level):
    exported = shipped(game, players, level)
    cases = exported.cases[:100]  # the phases take turns, so these hold them all
    printed = node("--liftoff-only", "ask_onnx.js", exported.onnx, given=cases)  # optimising takes seconds
    assert_agrees(json.loads(printed), cases)


@pytest.mark.parametrize(("game", "rules"), slow_but(OTHER_RULES, *OTHER_RULES[:3]))
def test_module_follows_the_rules_that_its_agent_was_made_for(untrained, ask_module, game, rules):
    exported = untrained(make_game(game, **rules))
    cases = sample_decisions(exported.agent, 200)
    assert_module_agrees(ask_module(exported, cases), cases)


@pytest.mark.filterwarnings("ignore::bidzoo.agents.networks.general.OutsideRangesWarning")
@pytest.mark.parametrize(("game", "rules"), slow_but(OTHER_RULES, OTHER_RULES[3], OTHER_RULES[5]))
def test_the_champion_s_module_follows_any_rules(shipped, ask_module, game, rules):
    exported = shipped(game, rules=json.dumps(rules))
    cases = sample_decisions(exported.agent, 100)
    assert_module_agrees(ask_module(exported, cases), cases)


def test_close_calls_between_questions_do_not_depend_on_the_batch(shipped):
    agent, rng = shipped("presidency").agent, np.random.default_rng(0)
    batch, asking = Batch(agent.game, 512), agent.game.observation_names.index("phase.ask")
    seen, masks, *_ = batch.reset(seed=0)
    for _ in range(100):
        together = agent.probabilities(seen, masks)
        for row in np.flatnonzero(seen[:, asking] * (together.max(axis=1) < 0.9)):
            alone = agent.probabilities(seen[[row]], masks[[row]])
            assert np.abs(alone - together[row]).max() <= TOLERANCE
        seen, masks, *_ = batch.step(agent.sample(seen, masks, rng))


def test_the_views_come_from_every_phase(shipped):
    def phases(game):
        exported = shipped(game)
        assert len(exported.cases) == 1000
        return set(phases_of(exported.game, column(exported.cases, "observation")))

    assert phases("paper_auction") == {"", "rebids"}
    assert phases("presidency") == {
        *(
            f"phase.{phase} event.{event}"
            for phase in ("pick", "ask", "call", "bid")
            for event in ("standard", "october_surprise", "recount")
        ),
        "phase.pick event.debate",
        "phase.ask event.debate",
        "phase.blind event.super_tuesday",
    }
