"""The loops that speed.py times. It runs each in a fresh process, as `speed_loops.py CORES LOOP ARGUMENT...`.

Imports are inside the loops, so that a library sizes its thread pools after the cores have been chosen.
"""

import importlib
import json
import os
import random
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

GAMES = 4096
SECONDS = 0.5  # for each figure
ROUND_SECONDS = 0.1
MOVES = 1000  # of whole random games, for `child`
MIXING_STEPS = 1000  # by then the games of a batch are spread over every stage

Stretch = Callable[[], tuple[int, float]]
"""Plays a little, and returns the decisions made and the seconds that count."""


def median_rate(stretch: Stretch) -> float:
    """Decisions a second: the median of many short rounds."""
    stretch()
    rates = []
    for _ in range(round(SECONDS / ROUND_SECONDS)):
        decisions, seconds = 0, 0.0
        while seconds < ROUND_SECONDS:
            more, longer = stretch()
            decisions, seconds = decisions + more, seconds + longer
        rates.append(decisions / seconds)
    return statistics.median(rates)


def serve(loop: str, *arguments: Any) -> None:
    """Measure a loop once for each line of input, so that it can take turns with a peer."""
    stretch = globals()[loop](*arguments)
    for _ in sys.stdin:
        print(median_rate(stretch), flush=True)
    sys.exit()


def _random_batch(name: str, size: int, threads: int, clock: Callable[[], float]) -> Stretch:
    import numpy as np

    from bidzoo.agents import load
    from bidzoo.envs import Batch, register
    from goofspiel import Goofspiel

    register(Goofspiel)
    agent, rng = load("random", name), np.random.default_rng(0)
    batch = Batch(agent.game, GAMES, illegal="raise")
    step = batch.reset(seed=0)

    def stretch() -> tuple[int, float]:
        nonlocal step
        actions = agent.sample(step.observation, step.action_mask, rng)
        began = clock()
        step = batch.step(actions)
        return batch.size, clock() - began

    for _ in range(MIXING_STEPS):
        stretch()
    states = np.resize(batch.states, size)
    states["seed"] = np.arange(size)
    batch = Batch(agent.game, size, illegal="raise", threads=threads)
    step = batch.restore(states)
    return stretch


def batch(name: str, size: int = GAMES) -> Stretch:
    return _random_batch(name, size, 1, time.process_time)


def threaded_batch(name: str, size: int, threads: int) -> Stretch:
    return _random_batch(name, size, threads, time.perf_counter)


def pgx_batch(name: str) -> Stretch:
    import jax
    import pgx
    from pgx.experimental import act_randomly, auto_reset

    env, key = pgx.make(name), jax.random.PRNGKey(0)
    step = jax.jit(jax.vmap(auto_reset(env.step, env.init)))
    state = jax.jit(jax.vmap(env.init))(jax.random.split(key, GAMES))

    @jax.jit
    def choose(key: Any, masks: Any) -> tuple[Any, Any, Any]:
        key, for_actions, for_games = jax.random.split(key, 3)
        return key, act_randomly(for_actions, masks), jax.random.split(for_games, GAMES)

    def stretch() -> tuple[int, float]:
        nonlocal key, state
        key, actions, keys = jax.block_until_ready(choose(key, state.legal_action_mask))
        began = time.process_time()
        state = jax.block_until_ready(step(state, actions, keys))
        return GAMES, time.process_time() - began

    return stretch


def aec(module: str) -> Stretch:
    env = importlib.import_module(module).env()
    env.reset(seed=0)

    def stretch() -> tuple[int, float]:
        decisions, began = 0, time.process_time()
        for _ in range(10):
            env.reset()
            for _agent in env.agent_iter():
                seen, _, terminated, truncated, _ = env.last()
                if terminated or truncated:
                    env.step(None)
                else:
                    env.step(random.choice(seen["action_mask"].nonzero()[0].tolist()))
                    decisions += 1
        return decisions, time.process_time() - began

    return stretch


def goofspiel() -> Stretch:
    import pyspiel

    game = pyspiel.load_game("goofspiel", {"players": 2, "num_cards": 13})

    def stretch() -> tuple[int, float]:
        decisions, began = 0, time.process_time()
        for _ in range(10):
            state = game.new_initial_state()
            while not state.is_terminal():
                if state.is_chance_node():
                    state.apply_action(random.choice(state.legal_actions()))  # they are equally likely
                    continue
                actions = []
                for seat in range(2):
                    state.observation_tensor(seat)
                    state.legal_actions_mask(seat)
                    actions.append(random.choice(state.legal_actions(seat)))
                state.apply_actions(actions)
                decisions += 2
            state.returns()
        return decisions, time.process_time() - began

    return stretch


def first_sealed_auction() -> Stretch:
    import pyspiel

    game = pyspiel.load_game("first_sealed_auction", {"players": 3, "max_value": 100})

    def stretch() -> tuple[int, float]:
        decisions, began = 0, time.process_time()
        for _ in range(10):
            state = game.new_initial_state()
            while not state.is_terminal():
                if not state.is_chance_node():
                    state.observation_tensor()
                    state.legal_actions_mask()
                    decisions += 1
                state.apply_action(random.choice(state.legal_actions()))  # chance is even, too
            state.returns()
        return decisions, time.process_time() - began

    return stretch


def _children(moves: list[tuple[Any, int]]) -> Stretch:
    def stretch() -> tuple[int, float]:
        began = time.process_time()
        for state, action in moves:
            state.child(action)
        return len(moves), time.process_time() - began

    return stretch


def child(name: str) -> Stretch:
    from bidzoo.envs import Snapshot, make_game

    game, moves = make_game(name), list[tuple[Any, int]]()
    while len(moves) < MOVES:
        state = Snapshot.of(game, seed=len(moves))
        while state.actions():
            moves.append((state, random.choice(state.actions())))
            state = state.child(moves[-1][1])
    return _children(moves)


def leduc_child() -> Stretch:
    import pyspiel

    game, moves = pyspiel.load_game("leduc_poker"), list[tuple[Any, int]]()
    while len(moves) < MOVES:
        state = game.new_initial_state()
        while not state.is_terminal():
            moves.append((state, random.choice(state.legal_actions())))
            state = state.child(moves[-1][1])
    return _children(moves)


def stock_ppo() -> float:
    from sb3_contrib import MaskablePPO
    from stable_baselines3.common.env_util import make_vec_env

    from bidzoo.agents import gym_env

    envs = make_vec_env(lambda: gym_env("paper_auction", "random", illegal="raise"), 8, seed=0)
    model = MaskablePPO("MlpPolicy", envs, seed=0)
    envs.reset()  # loads the compiled rules
    began = time.perf_counter()
    model.learn(2 * 8 * model.n_steps)
    return model.num_timesteps / (time.perf_counter() - began)


def memory(name: str, size: int) -> tuple[float, float]:
    """The resident bytes that a batch adds, after 50 steps and after 500."""
    import numpy as np

    from bidzoo.envs import Batch, make_game

    def resident_after(games: Batch, *marks: int) -> list[int]:
        step, rng, sizes = games.reset(seed=0), np.random.default_rng(0), []
        for number in range(1, marks[-1] + 1):
            step = games.step(
                (rng.integers(1, 128, step.action_mask.shape, np.int8) * step.action_mask).argmax(1)
            )
            if number in marks:
                sizes.append(int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE"))
        return sizes

    (empty,) = resident_after(Batch(make_game(name), 1), 1)
    early, late = resident_after(Batch(make_game(name), size), 50, 500)
    return early - empty, late - empty


def first_steps(name: str) -> float:
    """Takes one step of each adapter, and returns the time of day."""
    module = importlib.import_module(f"bidzoo.envs.{name}_v0")
    env, games = module.env(), module.batch_env(GAMES)
    env.reset(seed=0)
    env.step(env.last()[0]["action_mask"].argmax())
    games.step(games.reset(seed=0).action_mask.argmax(axis=1))
    return time.time()


if __name__ == "__main__":
    cores, loop, *arguments = sys.argv[1:]
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: int(cores)])
    random.seed(0)
    print(json.dumps(globals()[loop](*(int(word) if word.isdecimal() else word for word in arguments))))
