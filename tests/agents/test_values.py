"""Agent files that carry a critic."""

import dataclasses
import pickle
import warnings

import numpy as np
import pytest

from bidzoo.agents import load, load_for
from bidzoo.agents.answers import BadPolicyError
from bidzoo.agents.networks.general import GeneralNetwork, OutsideRangesWarning, trunk_widths
from bidzoo.agents.networks.graph import Graph
from bidzoo.agents.networks.outputs import with_critic, without_critic
from bidzoo.agents.networks.perceptron import Network
from bidzoo.agents.networks.plain_moves import with_plain_moves
from bidzoo.agents.onnx_agent import OnnxAgent, describe
from bidzoo.agents.playing import play_out
from bidzoo.envs import Batch, InputError, make_game

GAME = make_game("presidency")


def first_decisions(game, count=5):
    return Batch(game, count).reset(seed=1)[:2]


def agent_of(model, game=GAME, plays=None):
    describe(model, game)
    return OnnxAgent(plays or game, "mine", model.SerializeToString())


def perceptron():
    ones = np.ones(1, np.float32)
    layer = np.ones((1, GAME.action_count), np.float32), np.arange(GAME.action_count, dtype=np.float32)
    return Network(np.zeros(1, int), ones, 0 * ones, ones, (layer,)).to_onnx(GAME.observation_size)


def critic(of_cash):
    graph = Graph()
    cash = graph.input("observation", GAME.observation_size).take(
        [GAME.observation_names.index("me.cash")], 1
    )
    return graph.model({"any_name": of_cash(cash)})


def test_a_critic_outlasts_plain_moves_more_history_and_pickling():
    richer = make_game("presidency", history=True)
    model = with_plain_moves(with_critic(perceptron(), critic(lambda cash: cash * 0.5)), GAME)
    agent = pickle.loads(pickle.dumps(agent_of(model, plays=richer)))
    seen, masks = first_decisions(richer, 1500)
    assert agent.has_critic
    assert np.array_equal(agent.values(seen), seen[:, richer.observation_names.index("me.cash")] * 0.5)
    plain = agent_of(with_plain_moves(perceptron(), GAME), plays=richer)
    assert np.array_equal(agent.probabilities(seen, masks), plain.probabilities(seen, masks))
    assert len(agent.network().layers) == 1


def test_a_policy_is_the_same_graph_once_its_critic_is_gone():
    assert without_critic(with_critic(perceptron(), critic(lambda cash: -cash))) == perceptron()


def test_a_general_critic_is_refitted_to_other_rules():
    network = GeneralNetwork.from_onnx(load("easy", "presidency").model, "easy")
    layers = {name: layer for name, layer in network.layers.items() if name.startswith(("rival", "trunk"))}
    undecided = np.zeros((trunk_widths(layers)[-1], 1), np.float32), np.zeros(1, np.float32)
    model = dataclasses.replace(network, critic=layers | {"value": undecided}).to_onnx(GAME)
    for players in (3, 5):
        game = make_game("presidency", players=players)
        agent, (seen, masks) = agent_of(model, plays=game), first_decisions(game)
        assert agent.values(seen) == pytest.approx([1 / players] * 5, abs=1e-6)
        assert np.array_equal(
            agent.probabilities(seen, masks), load_for("easy", game).probabilities(seen, masks)
        )


def test_an_agent_without_a_critic_says_so():
    agent = agent_of(perceptron())
    assert not agent.has_critic
    with pytest.raises(InputError, match="mine has no critic"):
        agent.values(first_decisions(GAME)[0])


@pytest.mark.parametrize(
    ("of_cash", "fault"),
    [
        (lambda cash: (-cash).log(), "finite numbers"),
        (lambda cash: cash * np.ones(2), "critic of mine failed"),
    ],
)
def test_a_broken_critic_is_named_and_spoils_no_move(of_cash, fault):
    agent, (seen, masks) = agent_of(with_critic(perceptron(), critic(of_cash))), first_decisions(GAME)
    assert np.array_equal(agent.probabilities(seen, masks), agent_of(perceptron()).probabilities(seen, masks))
    with pytest.raises(BadPolicyError, match=fault):
        agent.values(seen)


@pytest.mark.parametrize("players", [2, 3, 4, 6])
def test_a_champions_critic_foretells_its_games(players):
    agent = load("champion", "presidency", players=players, history=players == 4)
    guesses = []

    def decide(ply):
        seen, masks = ply.seen()
        if ply.numbers[0] % 20 == 0:
            guesses.append((ply.rows, ply.seats, agent.values(seen)))
        return agent.sample(seen, masks, np.random.default_rng(ply.numbers[0]))

    payoffs = play_out(agent.game, np.arange(60), decide)
    rows, seats, values = map(np.concatenate, zip(*guesses, strict=True))
    assert guesses[0][2].mean() == pytest.approx(1 / players, abs=0.06)
    assert np.mean((values - payoffs[rows, seats]) ** 2) < 0.87 * payoffs[rows, seats].var()


def test_a_general_network_knows_its_runs_fixed_options_after_a_refit():
    network = GeneralNetwork.from_onnx(load("easy", "presidency").model, "easy")
    own, other = (make_game("presidency", bid_steps=10, players=players) for players in (3, 5))
    with warnings.catch_warnings(action="error"):
        moved = agent_of(dataclasses.replace(network, fixed={}).to_onnx(own), own, plays=other)
    with pytest.warns(OutsideRangesWarning, match="not trained for bid_steps=40"):
        strayed = OnnxAgent(GAME, "mine", moved.content)
    with pytest.warns(OutsideRangesWarning, match="not trained for bid_steps=40"):
        OnnxAgent(make_game("presidency", players=2), "mine", strayed.content)
