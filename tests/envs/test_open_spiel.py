"""The games as OpenSpiel sees them, and its policies and bots as agents."""

import copy
import pickle
import random
import subprocess
import sys

import numpy as np
import pyspiel
import pytest
from open_spiel.python import rl_environment
from open_spiel.python.algorithms import cfr, expected_game_score, exploitability, ismcts, mcts

from bidzoo.agents import Agent, load
from bidzoo.agents.open_spiel import OpenSpielAgent
from bidzoo.envs import InputError, make_game
from bidzoo.envs.open_spiel import spiel_game
from bidzoo.eval.benchmark import measure
from bidzoo.solve import best_response, solve

from .games import known

SMALL = {
    "paper_auction": {"tokens": 8, "prizes": [1, 2, 2, 3]},
    "presidency": {"states": ["CO", "KS", "NM", "UT", "WY"], "starting_cards": 3, "bid_steps": 8},
}


def small(name):
    return make_game(name, **SMALL.get(name, known(name).SHORT))


def random_states(game, seed):
    state, rng = game.new_initial_state(), random.Random(seed)
    while not state.is_terminal():
        if not state.is_chance_node():
            yield state.clone()
        state.apply_action(rng.choice(state.legal_actions()[:3]))


def searcher(simulations):
    def make(game, seat):
        rng = np.random.RandomState(seat)
        bot = ismcts.ISMCTSBot(game, mcts.RandomRolloutEvaluator(1, rng), 1.0, simulations, random_state=rng)
        bot.set_resampler(lambda state, player: state.resample_from_infostate(player, rng.uniform))
        return bot

    return make


def test_openspiel_s_own_test_passes(name):
    pyspiel.random_sim_test(spiel_game(small(name)), num_sims=2, serialize=True, verbose=False)


@pytest.mark.slow
@pytest.mark.parametrize("players", [2, 3, 6])
def test_it_passes_under_the_usual_rules(name, players):
    game = pyspiel.load_game(f"bidzoo_{name}", {"players": players})
    pyspiel.random_sim_test(game, num_sims=2, serialize=False, verbose=False)


@pytest.mark.parametrize(
    ("name", "parameters", "options"),
    [
        ("paper_auction", {"players": 2, "tokens": "3;2", "prizes": "4"}, {"tokens": [3, 2], "prizes": [4]}),
        ("paper_auction", {"players": 2, "tokens": "7", "payment": "all"}, {"tokens": 7, "payment": "all"}),
        (
            "presidency",
            {"players": 2, "states": "CO;UT", "events": '{"debate":1;"standard":2}', "accuracy": "90"},
            {"states": ["CO", "UT"], "events": {"debate": 1, "standard": 2}, "accuracy": 90},
        ),
    ],
)
def test_parameters_are_the_options_and_survive_the_game_s_string(name, parameters, options):
    game = pyspiel.load_game(f"bidzoo_{name}", parameters)
    for same in (game, pyspiel.load_game(str(game))):
        assert same.game.options == make_game(name, players=2, **options).options
    with pytest.raises(InputError, match="players"):
        pyspiel.load_game(f"bidzoo_{name}", {"players": 9})


def test_a_resampled_state_is_the_same_to_its_seat_and_differs_to_rivals(name):
    rng, differed = random.Random(0), False
    for state in list(random_states(spiel_game(small(name)), 1))[:25]:
        seat = state.current_player()
        other = pickle.loads(pickle.dumps(state)).resample_from_infostate(seat, rng.random)
        assert other.information_state_string(seat) == state.information_state_string(seat)
        assert (other.current_player(), other.legal_actions()) == (seat, state.legal_actions())
        differed |= other.observation_string(0) != state.observation_string(0)
    assert differed


@pytest.mark.parametrize(
    ("name", "rules"),
    [
        ("paper_auction", {"players": 2, "tokens": 1, "prizes": [1, 2], "max_rebids": 1}),
        ("private_values", {"top": 1, "items": 2, "payment": "second"}),
    ],
)
def test_the_string_and_the_tensor_recall_all_and_hide_sealed_bids(name, rules):
    game, pasts, tensors = spiel_game(make_game(name, **rules)), {}, {}

    def walk(state, own):
        if state.is_chance_node():
            assert sum(chance for _, chance in state.chance_outcomes()) == pytest.approx(1)
            for outcome in state.legal_actions():
                walk(state.child(outcome), own)
        elif not state.is_terminal():
            seat, told = state.current_player(), state.information_state_string()
            assert pasts.setdefault(told, own[seat]) == own[seat]
            assert tensors.setdefault(told, tensor := tuple(state.information_state_tensor())) == tensor
            children = [state.child(action) for action in state.legal_actions()]
            if children[0].current_player() > seat:
                for known_to in ("information_state_string", "information_state_tensor"):
                    first, *others = (getattr(child, known_to)() for child in children)
                    assert all(other == first for other in others)
            for action, child in enumerate(children):
                walk(child, own | {seat: (*own[seat], told, action)})

    walk(game.new_initial_state(), dict.fromkeys(range(3), ()))
    assert len(set(tensors.values())) == len(pasts) > 30
    assert {len(tensor) for tensor in tensors.values()} == {game.information_state_tensor_size()}


def test_an_action_or_a_seat_that_the_game_lacks_is_refused(name):
    game = spiel_game(small(name))
    state, observer = next(random_states(game, 0)), game.make_py_observer()
    for action in (-2, game.num_distinct_actions(), 2 * 10**9):
        with pytest.raises(InputError, match=f"Action {action} is not legal"):
            state.apply_action(action)
    for seat in (int(pyspiel.PlayerId.TERMINAL), game.num_players()):
        with pytest.raises(InputError, match=f"seat must be from 0 to .*, not {seat}"):
            observer.set_from(state, seat)


def test_a_game_without_an_information_state_tensor_says_so():
    game = spiel_game(small("presidency"))
    assert not game.get_type().provides_information_state_tensor
    for state in (game.new_initial_state(), next(random_states(game, 0))):
        with pytest.raises(InputError, match="presidency has no information-state tensor"):
            state.information_state_tensor(0)


def test_games_and_states_can_be_pickled_and_copied(name):
    game = spiel_game(small(name))
    states = [game.new_initial_state(), *random_states(game, 0)][:3]
    for twin_of in (copy.copy, copy.deepcopy, lambda thing: pickle.loads(pickle.dumps(thing))):
        assert (str(twin_of(game)), twin_of(game).game.options) == (str(game), game.game.options)
        for state in states:
            action = state.legal_actions()[-1]
            assert str(twin_of(state).child(action)) == str(state.child(action))
            assert twin_of(state).get_game().game.options == game.game.options


def test_a_cfr_run_goes_on_in_another_process():
    game = spiel_game(make_game("paper_auction", players=2, tokens=(2, 1), prizes=(1, 2), max_rebids=0))
    solver = cfr.CFRSolver(game)
    solver.evaluate_and_update_policy()
    script = (
        "import pickle, sys; solver = pickle.load(sys.stdin.buffer); solver.evaluate_and_update_policy(); "
        "pickle.dump(solver.average_policy(), sys.stdout.buffer)"
    )
    ran = subprocess.run(
        [sys.executable, "-c", script], input=pickle.dumps(solver), capture_output=True, check=True
    )
    solver.evaluate_and_update_policy()
    policy = pickle.loads(ran.stdout)
    expected = exploitability.exploitability(game, solver.average_policy())
    assert exploitability.exploitability(policy.game, policy) == pytest.approx(expected)


def test_the_compiled_search_bots_are_refused_for_our_games_alone():
    ours, theirs = make_game("paper_auction", players=2), pyspiel.load_game("kuhn_poker")
    rollouts = pyspiel.RandomRolloutEvaluator(1, 0)
    for instead, bot in {
        "algorithms.mcts.MCTSBot": lambda game, _: pyspiel.MCTSBot(
            game, rollouts, 1.0, 9, 9, False, 0, False
        ),
        "algorithms.ismcts.ISMCTSBot": lambda game, _: pyspiel.ISMCTSBot(0, rollouts, 1.0, 9),
    }.items():
        with pytest.raises(InputError, match=instead):
            bot(spiel_game(ours), 0).step(next(random_states(spiel_game(ours), 0)))
        with pytest.raises(InputError, match=instead):
            measure(ours, OpenSpielAgent(ours, bot), load("random", "paper_auction", players=2), 2)
        assert bot(theirs, 0).step(next(random_states(theirs, 0))) in (0, 1)


@pytest.mark.parametrize("rules", [{"players": 2, "top": [3, 2]}, {"top": 1, "items": 2}], ids=str)
def test_openspiel_finds_the_same_utility_loss_in_private_values(rules):
    ours = make_game("private_values", **rules)
    game = spiel_game(ours)
    assert game.get_type().utility == pyspiel.GameType.Utility.GENERAL_SUM
    solver = pyspiel.CFRSolver(game)
    for _ in range(3):
        solver.evaluate_and_update_policy()
    policy, by_observation = solver.average_policy(), {}

    def walk(state):
        if not state.is_chance_node() and not state.is_terminal():
            mix = policy.action_probabilities(state)
            by_observation.setdefault(tuple(state.observation_tensor()), [mix[bid] for bid in sorted(mix)])
        for action in state.legal_actions():
            walk(state.child(action))

    class ByObservation(Agent):
        def probabilities(self, observations, masks):
            return np.array([by_observation[tuple(seen.tolist())] for seen in observations])

        def action_probabilities(self, state, player=None):
            return dict(enumerate(by_observation[tuple(state.observation_tensor())]))

    walk(game.new_initial_state())
    agent = ByObservation(ours, "cfr")
    losses = exploitability.nash_conv(game, agent, return_only_nash_conv=False).player_improvements
    assert best_response(agent).by_seat == pytest.approx(losses * ours.result_kind.unit, abs=1e-6)
    assert losses.min() > 0
    assert (
        measure(ours, OpenSpielAgent(ours, policy), agent, 12).games == 12
    )  # it finds its information states


def test_the_rl_environment_plays_to_the_end(name):
    env = rl_environment.Environment(spiel_game(small(name)))
    step = env.reset()
    while not step.last():
        step = env.step([step.observations["legal_actions"][step.observations["current_player"]][-1]])
    assert sum(step.rewards) == pytest.approx(0) or not small(name).result_kind.has_winners


@pytest.mark.parametrize(
    ("tokens", "prizes", "rebids"),
    [
        ((2, 1), (1, 2), 0),
        pytest.param((3, 2), (1, 2, 3), 0, marks=pytest.mark.slow),
        pytest.param((2, 1), (1, 1, 2), 1, marks=pytest.mark.slow),
    ],
)
def test_cfr_reaches_the_solver_s_value_and_its_policy_is_an_agent(tokens, prizes, rebids):
    ours = make_game("paper_auction", players=2, tokens=tokens, prizes=prizes, max_rebids=rebids)
    game = spiel_game(ours)
    solver = pyspiel.CFRPlusSolver(game)
    for _ in range(60):
        solver.evaluate_and_update_policy()
    policy, solution = solver.average_policy(), solve(ours)
    value = expected_game_score.policy_value(game.new_initial_state(), [policy] * 2)[0]
    print(f"CFR+ {(value + 1) / 2:.4f}, solver {solution.win_share[0]:.4f}")
    assert (value + 1) / 2 == pytest.approx(solution.win_share[0], abs=0.01)
    result = measure(ours, OpenSpielAgent(ours, policy), solution.agent, games=400)
    assert result.win_share == pytest.approx(0.5, abs=0.05)


def test_eval_measures_a_bot(bidzoo, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "spiel_bot.py").write_text(
        "import random, pyspiel\nfrom bidzoo.agents.open_spiel import OpenSpielAgent\n"
        "def agent(game):\n"
        "    seed = random.Random(0).getrandbits\n"
        "    return OpenSpielAgent(game, lambda _, seat: pyspiel.make_uniform_random_bot(seat, seed(30)))\n"
    )
    report = bidzoo.json("eval", "paper_auction", "spiel_bot:agent", "--against", "random", "--games", 150)
    assert report["results"][0]["win_share"] == pytest.approx(1 / 3, abs=0.12)


@pytest.mark.slow
@pytest.mark.parametrize("name", list(SMALL))
def test_is_mcts_beats_random(name):
    game = small(name)
    result = measure(game, OpenSpielAgent(game, searcher(30)), load("random", name, **SMALL[name]), games=30)
    print(name, result)
    assert result.low > 1 / 3
