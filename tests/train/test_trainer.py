import numpy as np
import pytest
import torch

from bidzoo.agents import load_for
from bidzoo.agents.heuristics import roster_of
from bidzoo.envs import Batch, InputError, make_game
from bidzoo.eval.benchmark import measure
from bidzoo.train.league.exploiter import train_exploiter
from bidzoo.train.league.members import EXPLOITER, FIRST_OPPONENT, LEARNER
from bidzoo.train.league.soap import Soap
from bidzoo.train.league.trainer import Trainer
from bidzoo.train.runs.checkpoint import read_checkpoint, write_checkpoint

GAMES = ("paper_auction", "presidency")


def trained(config):
    trainer = Trainer(config)
    assert list(trainer.rollouts())[-1] == 1
    return trainer


def sample_of(game):
    batch, agent, rng = Batch(game, 50), load_for("random", game), np.random.default_rng(0)
    step = batch.reset(1)
    for _ in range(7):
        step = batch.step(agent.sample(*step[:2], rng))
    return step[:2]


def test_it_learns_to_spend_everything_on_a_single_prize(tiny):
    config = tiny(steps=15_000, rules={"prizes": [1], "tokens": 5}, start="scratch", tables=64, averaging=0.5)
    agent = trained(config).agent()
    assert agent.probabilities(*Batch(config.game, 1).reset(1)[:2])[0, 5] > 0.8


def seen_by(learner, game):
    batch, agent, rng = Batch(game, 50), load_for("random", game), np.random.default_rng(0)
    step = batch.reset(1)
    for _ in range(7):
        step = batch.step(agent.sample(*step[:2], rng))
    features, allowed = torch.empty(50, learner.design.inputs), torch.empty(50, learner.design.actions)
    learner.design.encoder(game).write(step, np.arange(50), features.numpy(), allowed.numpy())
    return step, features, allowed


@pytest.mark.parametrize("game", GAMES)
def test_the_saved_agent_is_the_learners_slow_average(tiny, game):
    trainer = trained(tiny(game, steps=400))
    step, features, allowed = seen_by(trainer.learner, trainer.config.game)
    logits = trainer.learner.policy.slow_actor(features).masked_fill(allowed == 0, -np.inf)
    np.testing.assert_allclose(trainer.agent().probabilities(*step[:2]), logits.softmax(1), atol=1e-5)


@pytest.mark.parametrize(
    ("game", "settings", "fair", "unit"),
    [
        ("paper_auction", {"plain_moves": True}, 1 / 3, 2 / 3),
        ("paper_auction", {"general": True, "drawn_rules": 0}, 1 / 3, 2 / 3),
        ("private_values", {"spread": 0.1}, 0, 100),
    ],
)
def test_the_agent_file_has_the_critic_in_payoffs_and_a_new_run_takes_it_over(
    tiny, tmp_path, game, settings, fair, unit
):
    first = trained(tiny(game, steps=400, critic_layers=[5, 3], **settings))
    step, features, _ = seen_by(first.learner, first.config.game)
    kind, values = first.config.game.result_kind, first.agent().values(step.observation)
    expected = (fair + unit * first.learner.policy.critic(features).detach()).clamp(kind.low, kind.high)
    np.testing.assert_allclose(values, expected, atol=1e-5 * unit)
    (tmp_path / "agent.onnx").write_bytes(first.agent().content)
    second = Trainer(tiny(game, seed=1, start=str(tmp_path), **settings))
    np.testing.assert_allclose(second.agent().values(step.observation), values, atol=1e-5 * unit)


def test_a_critic_of_the_score_is_not_passed_off_as_a_win_share(tiny):
    assert not Trainer(tiny(rules={"reward": "score"})).agent().has_critic


@pytest.mark.parametrize(
    ("game", "rules"),
    [
        ("paper_auction", {"players": 2, "history": True, "reward": "score"}),
        ("paper_auction", {"players": 6, "tokens": [0, 1, 2, 3, 4, 1000], "prizes": [1]}),
        (
            "presidency",
            {"players": 5, "states": ["CO", "UT"], "reward": "score", "accuracy": 0, "max_turns": 5},
        ),
    ],
)
def test_it_trains_under_unusual_rules(tiny, game, rules):
    config = tiny(game, steps=300, rules=rules)
    assert measure(config.game, trained(config).agent(), load_for("random", config.game), 6).games >= 6


def test_runs_of_one_length_make_exactly_that_many_decisions(tiny):
    assert [
        trained(tiny(steps=333, seed=seed, tables=tables)).steps for seed, tables in ((1, 16), (2, 50))
    ] == [333] * 2


def test_a_finished_run_resumed_for_longer_takes_snapshots_and_never_imitates_again(tiny, tmp_path):
    write_checkpoint(tmp_path / "end.npz", trained(tiny(steps=300, warm_up=0.3)).state())
    longer = Trainer(tiny(steps=1500, warm_up=0.3), checkpoint=read_checkpoint(tmp_path / "end.npz"))
    snapshots, restarts = [], []
    longer.league.admit, longer._restart_exploiter = (
        snapshots.append,
        lambda: restarts.append(longer.milestone),
    )
    longer.learner.imitate = None
    list(longer.rollouts())
    assert len(snapshots) >= 10
    assert len(restarts) == 4


def test_a_run_goes_on_when_the_engine_lays_its_games_out_differently(tiny, tmp_path):
    state = trained(tiny(steps=200)).state()
    state["rooms"][0]["games_layout"] = "another"
    write_checkpoint(tmp_path / "end.npz", state)
    longer = Trainer(tiny(steps=400), checkpoint=read_checkpoint(tmp_path / "end.npz"))
    assert (longer.steps, list(longer.rollouts())[-1], longer.steps) == (200, 1, 400)


def test_a_run_knows_whether_it_was_too_short_to_imitate_its_start(tiny):
    assert trained(tiny(steps=100)).still_imitating
    assert not trained(tiny(steps=100, start="scratch")).still_imitating
    assert not trained(
        tiny(steps=3000, rules={"prizes": [1], "tokens": 3}, warm_up=1, learning_rate=0.05)
    ).still_imitating


def test_a_game_without_choices_is_refused(tiny):
    with pytest.raises(InputError, match="never has a choice"):
        trained(tiny(rules={"tokens": 0}))


@pytest.mark.parametrize("game", GAMES)
def test_held_out_heuristics_never_sit_in_the_league(tiny, game):
    seated = {
        agent.label
        for agent in Trainer(tiny(game)).league.opponents
        if agent.name not in ("random", "wildcard")
    }
    assert seated == set(roster_of(game).players) - set(roster_of(game).held_out)
    assert {load_for("expert", make_game(game, players=players)).label for players in range(2, 7)} <= seated


def test_the_league_seats_every_kind_and_favours_those_that_win(tiny):
    trainer = Trainer(tiny(tables=4000))
    league, everywhere = trainer.league, np.arange(4000)
    for _ in range(2):
        league.admit(trainer.agent().content)
    beaten, feared = league.first_snapshot, league.first_snapshot + 1
    league.games[[beaten, feared]], league.totals[[beaten, feared]] = 100, (80, 10)
    league.seat(everywhere)
    assert (league.seating == LEARNER).any(axis=1).all()
    assert set(league.seating.flat) >= {LEARNER, EXPLOITER, FIRST_OPPONENT, beaten, feared}
    assert (league.rival == feared).sum() > 5 * (league.rival == beaten).sum()
    survivor = league.snapshots[1]
    league.admit(trainer.agent().content)
    assert (league.snapshots[1], league.games[beaten]) == (survivor, 0)


@pytest.mark.parametrize("players", [3, 5], ids=["specialist", "general"])
def test_an_exploiter_starts_from_its_targets_weights(players):
    game = make_game("paper_auction", players=players)
    target, sample = load_for("champion", game), sample_of(game)
    exploiter = train_exploiter(game, "champion", steps=1)
    np.testing.assert_allclose(exploiter.probabilities(*sample), target.probabilities(*sample), atol=1e-3)


def test_soap_solves_a_problem_that_is_too_lopsided_for_adam():
    generator = torch.Generator().manual_seed(0)
    turn = torch.linalg.qr(torch.randn(8, 8, generator=generator)).Q
    inputs = torch.randn(64, 8, generator=generator) * torch.logspace(0, -3, 8) @ turn
    truth = torch.randn(8, 8, generator=generator)

    def error_left(kind):
        weights = torch.zeros(8, 8, requires_grad=True)
        optimizer = kind([weights], lr=0.03)
        for _ in range(300):
            optimizer.zero_grad()
            (inputs @ (weights - truth)).square().mean().backward()
            optimizer.step()
        return (weights - truth).norm().item()

    assert error_left(Soap) < error_left(torch.optim.Adam) / 2
