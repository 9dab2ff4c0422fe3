"""A random learner's decisions a second in `gym_env`, `gymnasium.make_vec` and `vec_env`, on one core.

    python benchmarks/vector.py [--seconds S] [--opponents AGENT]

The time is the processor's, and leaves out the learner's own choosing.
"""

import argparse
import statistics
import time
from collections.abc import Callable, Iterator

import gymnasium
import numpy as np
from results import table, write_section

from bidzoo.agents import gym_env
from bidzoo.envs import GAMES
from bidzoo.train import vec_env

SIZE, ROUNDS = 256, 5

Steps = Iterator[tuple[int, float]]
"""For each step: the decisions that it played, and the seconds that it took."""


def any_legal(masks: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return (rng.random(masks.shape) * masks).argmax(axis=-1)


def single(game: str, opponents: str) -> Steps:
    env, rng = gym_env(game, opponents), np.random.default_rng(0)
    info = env.reset(seed=0)[1]
    while True:
        action, began = any_legal(info["action_mask"], rng), time.process_time()
        _, _, terminated, _, info = env.step(action)
        if terminated:
            info = env.reset()[1]
        yield 1, time.process_time() - began


def gymnasium_vector(game: str, opponents: str, mode: str) -> Steps:
    env = gymnasium.make_vec(f"bidzoo/{game}-v0", SIZE, opponents=opponents, autoreset_mode=mode)
    info, rng, resting = env.reset(seed=0)[1], np.random.default_rng(0), 0
    while True:
        actions, began = any_legal(info["action_mask"], rng), time.process_time()
        _, _, terminated, _, info = env.step(actions)
        yield SIZE - resting, time.process_time() - began
        resting = int(terminated.sum()) if mode == "NextStep" else 0  # a step that only resets is no decision


def stable_baselines(game: str, opponents: str) -> Steps:
    env, rng = vec_env(game, SIZE, opponents, seed=0), np.random.default_rng(0)
    env.reset()
    masks = env.action_masks()
    while True:
        actions, began = any_legal(masks, rng), time.process_time()
        env.step(actions)
        masks = env.action_masks()
        yield SIZE, time.process_time() - began


KINDS: dict[str, Callable[[str, str], Steps]] = {
    "`vec_env`": stable_baselines,
    "`make_vec`": lambda game, opponents: gymnasium_vector(game, opponents, "NextStep"),
    "`make_vec`, `SameStep`": lambda game, opponents: gymnasium_vector(game, opponents, "SameStep"),
    "`gym_env`": single,
}


def rate(steps: Steps, seconds: float) -> float:
    decisions, spent = 0, 0.0
    while spent < seconds:
        count, took = next(steps)
        decisions, spent = decisions + count, spent + took
    return decisions / spent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=1, help="of each stretch")
    parser.add_argument("--opponents", default="expert")
    args = parser.parse_args()
    rows = []
    for game in GAMES:
        running = [make(game, args.opponents) for make in KINDS.values()]
        _warming, *rounds = ([rate(steps, args.seconds) for steps in running] for _ in range(ROUNDS + 1))
        for kind, name in enumerate(KINDS):
            speed = statistics.median(rates[kind] for rates in rounds)
            ratio = statistics.median(rates[kind] / rates[0] for rates in rounds)
            rows.append([f"`{game}`", name, f"{float(f'{speed:.3g}'):,.0f}", f"{ratio:.2f}×"])
    write_section(
        "One learner at a table",
        f"A random learner plays `{args.opponents}`, in {SIZE} games at once or in one `gym_env`. Each "
        f"figure is the median of {ROUNDS} alternations, by one core's time, so a ratio need not be the "
        "quotient of two speeds. A step that only resets counts as no decision.",
        table(["Game", "Environment", "Decisions a second", "Against `vec_env`"], rows),
        timed=True,
    )


if __name__ == "__main__":
    main()
