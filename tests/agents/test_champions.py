import json
import warnings

import numpy as np
import onnx
import onnxruntime
import pytest

from bidzoo.agents import load, load_for
from bidzoo.agents.answers import are_distributions
from bidzoo.agents.networks.general import METADATA_KEY, OutsideRangesWarning, refit
from bidzoo.agents.networks.graph_facts import GraphFacts
from bidzoo.agents.networks.plain_moves import with_plain_moves
from bidzoo.agents.onnx_agent import OnnxAgent, describe
from bidzoo.agents.paper_auction.network import _advised_bids
from bidzoo.agents.shipped import FOLDER, LEVELS, shipped_file
from bidzoo.envs import Batch, InputError, make_game, presidency_v0
from bidzoo.envs.registry import stored_game
from bidzoo.eval.benchmark import measure

from ..export.asking import decision_in, probabilities

INSIDE = [
    ("paper_auction", {"players": 2, "tokens": [100, 10], "prizes": [1, 10, 10], "max_rebids": 0}),
    ("paper_auction", {"players": 6, "history": True, "reward": "score"}),
    ("presidency", {"max_turns": 149}),
    ("presidency", {"players": 6, "starting_cards": 80, "row_size": 1, "events": {"standard": 1}}),
    ("presidency", {"players": 2, "cash_cards": {10: 1, 20: 1}, "trivia_credit": [10, 7.5], "accuracy": 25}),
]
OUTSIDE = [
    ("paper_auction", {"tokens": [0, 1, 1000], "prizes": [100_000]}, "tokens of 0 .* or prize of 100,000"),
    ("paper_auction", {"tokens": 0}, "tokens of 0"),
    (
        "presidency",
        {"states": ["HI"], "starting_cards": 0, "accuracy": 0, "bid_steps": 1},
        "state_count of 1",
    ),
    ("presidency", {"row_size": 9, "cash_cards": {1000: 1}, "events": {"recount": 1}}, "row_size of 9"),
    ("presidency", {"trivia_credit": [0, 0], "challenge_penalty": [0, 0], "border_credit": 0}, "credit of 0"),
]


def decisions(game, moves=60):
    """From random play, with seats that are not asked and games that are over."""
    batch, rng, seen = Batch(game, 8, autoreset=False), np.random.default_rng(0), []
    step, stray = batch.reset(1), load_for("random", game)
    for _ in range(moves):
        seen += [step[:2], batch.observe(rng.integers(game.players, size=8))]
        step = batch.step(stray.sample(*step[:2], rng))
    return [np.concatenate(part) for part in zip(*seen, strict=True)]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("name", "rules"), INSIDE)
def test_every_level_plays_inside_the_ranges_without_a_warning(name, rules):
    observations, masks = decisions(make_game(name, **rules))
    for level in LEVELS.keys() - {"hard"}:
        assert are_distributions(load(level, name, **rules).probabilities(observations, masks), masks).all()


@pytest.mark.parametrize(("name", "rules", "cause"), OUTSIDE)
def test_outside_the_ranges_the_champion_warns_and_still_plays(name, rules, cause):
    with pytest.warns(OutsideRangesWarning, match=f"champion was not trained for .*{cause}"):
        agent = load("champion", name, **rules)
    observations, masks = decisions(agent.game)
    assert are_distributions(agent.probabilities(observations, masks), masks).all()


@pytest.mark.parametrize(
    "path", sorted(FOLDER.glob("*/[cme]*.onnx")), ids=lambda path: f"{path.parent.name}/{path.stem}"
)
def test_a_shipped_file_plays_as_todays_code_would_build_it(path):
    """A change to the features fails here, since stored weights would then mean another thing."""
    model = onnx.load(path)
    game = stored_game(json.loads({entry.key: entry.value for entry in model.metadata_props}["bidzoo"]))
    with warnings.catch_warnings(action="error"):
        rebuilt = refit(model, game, "shipped") or with_plain_moves(model, game)
    describe(rebuilt, game)
    seen = decisions(game, 150)
    np.testing.assert_allclose(
        OnnxAgent(game, "rebuilt", rebuilt.SerializeToString()).probabilities(*seen),
        OnnxAgent.open(game, path).probabilities(*seen),
        atol=1e-5,
    )


def test_a_specialist_plays_only_its_own_rules():
    def home(**rules):
        return shipped_file("hard", make_game("paper_auction", **rules)).parent.name

    assert home() == home(history=True, reward="score") == "paper_auction_3p"
    assert home(tokens=31) == home(players=2) == "paper_auction"


@pytest.mark.parametrize(
    ("name", "rules"),
    [
        ("paper_auction", {"players": 3, "tokens": 77, "prizes": [2, 2, 3, 7, 8, 9]}),
        ("paper_auction", {"players": 5, "tokens": 50, "prizes": [1, 2, 4, 5, 7, 8, 10]}),
        ("presidency", {"players": 2, "starting_cards": 2, "trivia_credit": [10, 30]}),
    ],
)
def test_the_champion_beats_the_expert_under_rules_of_a_users_own(name, rules):
    game = make_game(name, **rules)
    assert measure(game, load_for("champion", game), load_for("expert", game), 200).low > 1 / game.players


def test_the_champion_is_its_file_whatever_the_rules():
    game = make_game("paper_auction", players=4, tokens=71, prizes=[2, 2, 4, 6, 6])
    assert load_for("champion", game).content == load_for(shipped_file("champion", game), game).content


@pytest.mark.parametrize("players", range(2, 7))
def test_the_paper_auctions_network_is_told_what_the_expert_bids(players):
    game = make_game("paper_auction", players=players, tokens=77)
    facts, expert, rng = GraphFacts(game), load_for("expert", game), np.random.default_rng(0)
    graph = facts.graph.model({"bids": _advised_bids(facts).permute(1, 0)})
    session, batch = onnxruntime.InferenceSession(graph.SerializeToString()), Batch(game, 16)
    step = batch.reset(0)
    for _ in range(8 * players):
        (told,) = session.run(None, {"observation": step[0], "action_mask": step[1].astype(np.float32)})
        for steps in range(players):
            seen, _ = batch.observe((step.seat + steps) % players)
            bids = expert.probabilities(seen, np.ones_like(step[1])) @ np.arange(game.action_count)
            np.testing.assert_allclose(told[:, steps], bids, atol=1e-4)
        step = batch.step(expert.sample(*step[:2], rng))


@pytest.mark.parametrize(
    ("rules", "asks_easy"), [({}, False), ({"trivia_credit": [10, 7.5], "cash_cards": {2.5: 1}}, True)]
)
def test_the_champion_mostly_asks_the_question_that_is_worth_more(rules, asks_easy):
    agent = load("champion", "presidency", **rules)
    observations, masks = decisions(agent.game, 200)
    easy = agent.game.options.first_ask + np.array([0, 2, 4])
    asked = masks[:, easy[0]] == 1
    assert (agent.probabilities(observations[asked], masks[asked])[:, easy].sum(1).mean() > 0.5) == asks_easy


def test_the_champion_treats_the_categories_alike():
    env, agent, on_the_best = presidency_v0.env(), load("champion", "presidency"), []
    weak, strong = {"easy": 70, "hard": 30}, {"easy": 90, "hard": 60}
    rival = {"accuracy": 50}
    for best in ("geography", "history", "government"):
        me = {"accuracy": dict.fromkeys(("geography", "history", "government"), weak) | {best: strong}}
        position = {"initiator": 0, "players": [me, rival, rival], "auction": {"state": "CO", "phase": "ask"}}
        env.reset(seed=0, options={"position": position})
        chances = agent.probabilities(*(part[None] for part in env.observe("player_0").values()))[0]
        on_the_best.append(chances[env.unwrapped.legal_actions("player_0")[f"ask {best} hard"]])
    assert min(on_the_best) > 0.1
    assert np.ptp(on_the_best) < 1e-5


@pytest.mark.parametrize("rivals", [[{}, {}], [{"cards": 7}, {"cards": 12}]])
def test_the_champion_takes_no_notice_of_the_skills_that_a_short_view_makes_up(rivals):
    agent, weak, strong = load("champion", "presidency"), {"easy": 70, "hard": 30}, {"easy": 90, "hard": 60}
    on_the_best = []
    for best in ("geography", "history", "government"):
        accuracy = dict.fromkeys(("geography", "history", "government"), weak) | {best: strong}
        view = {
            "players": [{"cash": 100, "accuracy": accuracy}, *rivals],
            "auction": {"state": "CO", "phase": "ask"},
        }
        on_the_best.append(probabilities(agent, decision_in(agent.game, view, 0))[f"ask {best} hard"])
    assert min(on_the_best) > 0.1
    assert np.ptp(on_the_best) < 1e-5


@pytest.mark.parametrize("damage", ["note", "format", "weights"])
def test_a_damaged_general_file_gets_a_sentence(damage):
    model = onnx.load(FOLDER / "paper_auction" / "easy.onnx")
    note = next(entry for entry in model.metadata_props if entry.key == METADATA_KEY)
    if damage == "weights":
        next(tensor for tensor in model.graph.initializer if tensor.name == "weights.rival").name = "lost"
    else:
        note.value = "[" if damage == "note" else note.value.replace('"format": 1', '"format": 9')
    with pytest.raises(InputError, match="has format 9" if damage == "format" else "is damaged"):
        OnnxAgent(make_game("paper_auction", players=5), "mine", model.SerializeToString())
