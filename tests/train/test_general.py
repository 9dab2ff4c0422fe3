import numpy as np
import pytest
import torch

from bidzoo.agents import load_for
from bidzoo.agents.networks.general import OutsideRangesWarning, architecture_of
from bidzoo.agents.onnx_agent import OnnxAgent
from bidzoo.envs import Batch, InputError, make_game
from bidzoo.train import Config
from bidzoo.train.league.members import FIRST_OPPONENT
from bidzoo.train.league.networks.policy import log_chances
from bidzoo.train.league.rooms import drawn
from bidzoo.train.league.trainer import Trainer
from bidzoo.train.recipes.draws import draw_game, read_ranges
from bidzoo.train.runs.checkpoint import read_checkpoint, write_checkpoint

GAMES = ("paper_auction", "presidency")


@pytest.fixture
def small_rooms(monkeypatch):
    monkeypatch.setattr(drawn, "TABLES_A_ROOM", 8)
    monkeypatch.setattr(drawn, "_MOST_MOVES", 16)


@pytest.mark.parametrize("name", GAMES)
def test_the_saved_agent_is_the_trained_network_under_other_rules_too(tiny, name):
    trainer = Trainer(tiny(name, steps=200, rules={}, general=True, warm_up=0.3))
    list(trainer.rollouts())
    game = draw_game(trainer.config.game, trainer.config.settings.ranges, np.random.default_rng(2))
    agent, batch, rng = (
        OnnxAgent(game, "mine", trainer.agent().content),
        Batch(game, 64),
        np.random.default_rng(0),
    )
    step = batch.reset(0)
    for _ in range(20):
        step = batch.step(agent.sample(*step[:2], rng))
    design = trainer.learner.design
    encoder, features, allowed = (
        design.encoder(game),
        torch.ones(64, design.inputs),
        torch.ones(64, design.actions),
    )
    encoder.write(step, np.arange(64), features.numpy(), allowed.numpy())
    trained = log_chances(trainer.learner.policy.slow_actor, features, allowed).exp()
    np.testing.assert_allclose(agent.probabilities(*step[:2]), trained[:, encoder.places], atol=1e-5)


def test_a_resumed_run_is_the_unbroken_one_and_meets_many_rule_sets(tiny, small_rooms, tmp_path):
    config = tiny(steps=600, general=True, revisits=0.9, snapshot_tables=0.5, exploiter_tables=0.1)
    unbroken, met = Trainer(config), set()
    for number, _ in enumerate(unbroken.rollouts()):
        met |= {str(room.game.options) for room in unbroken.rooms.rooms}
        if number == 4:
            write_checkpoint(tmp_path / "half.npz", unbroken.state())
    resumed = Trainer(config, checkpoint=read_checkpoint(tmp_path / "half.npz"))
    assert 0 < resumed.steps < 600
    list(resumed.rollouts())
    assert resumed.agent().content == unbroken.agent().content
    assert len(met) > 4


@pytest.mark.parametrize(("taken", "revisited"), [(0, True), (1, False)])
def test_rules_are_met_again_only_where_the_guest_beat_the_learner(tiny, taken, revisited):
    (room,) = Trainer(tiny(general=True, revisits=0.99)).rooms.rooms
    room.league.games[FIRST_OPPONENT], room.league.totals[FIRST_OPPONENT] = 100, 100 * taken
    followers = [room.draws.follow(room) for _ in range(40)][-10:]
    alike = sum((other.member, other.game.players) == (room.member, room.game.players) for other in followers)
    assert (alike >= 7) == revisited


@pytest.mark.parametrize(
    ("name", "rule"),
    [("paper_auction", {"tokens": [20, 30, 40]}), ("presidency", {"accuracy": [30, 50, 70]})],
)
def test_a_draw_can_keep_what_differs_by_seat(name, rule):
    game = make_game(name, **rule)
    kept = draw_game(game, read_ranges(game, {"players": 3}), np.random.default_rng(0), keep_chance=1)
    assert kept.options == game.options


@pytest.mark.parametrize("name", GAMES)
def test_drawn_rules_keep_to_their_ranges_and_reach_both_ends(name):
    game, rng = make_game(name), np.random.default_rng(0)
    ranges, seen = read_ranges(game, {"players": [4, 5]}), {}
    for number in range(400):
        for rule, values in architecture_of(draw_game(game, ranges, rng, number % 2 * 0.7)).spans().items():
            seen.setdefault(rule, []).extend(values)
    for rule, (low, high) in ranges.items():
        assert (
            low
            <= min(seen[rule])
            <= low + (high - low) / 5
            <= high - (high - low) / 4
            <= max(seen[rule])
            <= high
        ), rule


def test_an_agent_warns_outside_the_ranges_of_its_own_run(tiny):
    content = Trainer(tiny(general=True, ranges={"tokens": [20, 40], "players": 3})).agent().content
    with pytest.warns(
        OutsideRangesWarning, match=r"mine was not trained for tokens of 41 \(its range is 20 to 40\)"
    ):
        OnnxAgent(make_game("paper_auction", tokens=41), "mine", content)


def test_training_goes_on_from_a_general_networks_weights(tiny):
    trainer = Trainer(tiny("presidency", rules={"players": 5}, start="champion"))
    step = Batch(trainer.config.game, 8).reset(0)
    champion = load_for("champion", trainer.config.game)
    np.testing.assert_allclose(
        trainer.agent().probabilities(*step[:2]), champion.probabilities(*step[:2]), atol=1e-6
    )


def test_an_opponent_for_one_rule_set_is_refused_before_any_training(tiny, tmp_path):
    (tmp_path / "narrow.onnx").write_bytes(Trainer(tiny()).agent().content)
    with pytest.raises(InputError, match=r"narrow\.onnx was made for players=3"):
        Trainer(tiny(general=True, opponents=["expert"] * 30 + [str(tmp_path / "narrow.onnx")]))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"drawn_rules": 0.5}, "needs general=true"),
        ({"general": "yes"}, "true or false"),
        ({"general": True, "ranges": {"token": [1, 2]}}, "did you mean 'tokens'"),
        ({"general": True, "ranges": {"tokens": [50, 20]}}, "low end and then its high end"),
        ({"general": True, "ranges": {"tokens": [1, 2, 3]}}, "must hold 2 entries"),
        ({"general": True, "ranges": {"players": [2, 9]}}, "rules that the game does not. players must be"),
        ({"general": True, "ranges": {"prize_count": 0}}, "rules that the game does not"),
    ],
)
def test_bad_settings_are_named(settings, cause):
    with pytest.raises(InputError, match=cause):
        Config.read({"game": "paper_auction", "steps": 1, "settings": settings})


def test_ranges_survive_toml(tmp_path):
    settings = {"general": True, "ranges": {"row_size": 2, "hard_credit": [10, 12.5]}}
    config = Config.read({"game": "presidency", "steps": 1, "settings": settings})
    (tmp_path / "config.toml").write_text(config.as_toml())
    assert Config.load(tmp_path / "config.toml").settings == config.settings
