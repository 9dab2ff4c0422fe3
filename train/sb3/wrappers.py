"""What the wrappers of a model's environment do to the game. They are tried on copies."""

import contextlib
import copy
import re
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv, VecEnvWrapper, VecNormalize

from bidzoo.agents import gym_env
from bidzoo.envs import Game, InputError

# These change nothing that a model sees, does or is paid, and some would write files if they were tried.
_ONLOOKERS = {"Monitor", "VecMonitor", "VecCheckNan", "VecVideoRecorder", "ActionMasker", "DataCollector"}
_ONLOOKERS |= {"RecordEpisodeStatistics", "RecordVideo", "OrderEnforcing", "PassiveEnvChecker", "TimeLimit"}
_TRIAL_STEPS = 8


def meddlers(env: VecEnv) -> list[str]:
    """The names of the wrappers that may change something, outermost first, less a VecNormalize."""
    names = [type(wrapper).__name__ for wrapper in _vector_wrappers(env)]
    if env.unwrapped.has_attr("class_name"):  # as in "<Monitor<GymGame<…>>>", from any process
        names += re.findall(r"<(\w+)(?=<)", env.unwrapped.env_method("__str__", indices=0)[0])
    return [name for name in names if name not in _ONLOOKERS | {"GymGame"}]


def check_wrappers(env: VecEnv, game: Game[Any]) -> None:
    """Refuse a wrapper that changes observations or actions, since the saved agent would be without it."""
    base, outer = env.unwrapped, _vector_wrappers(env)[::-1]
    inner = _wrappers(base.envs[0])[::-1] if isinstance(base, DummyVecEnv) else []
    for count, wrapper in enumerate(inner, 1):
        if _changes(wrapper, game, inner[:count], []):
            raise _refusal(type(wrapper).__name__)
    for count, wrapper in enumerate(outer, 1):
        if _changes(wrapper, game, inner, outer[:count]):
            raise _refusal(type(wrapper).__name__)
    if not isinstance(base, DummyVecEnv):  # in another process, a wrapper can be told only by its class
        kinds: list[Any] = [gymnasium.ActionWrapper]
        kinds += [] if isinstance(base.observation_space, spaces.Dict) else [gymnasium.ObservationWrapper]
        if any(base.env_is_wrapped(kind, 0)[0] for kind in kinds):
            raise _refusal(" or ".join(meddlers(base)))


def _refusal(name: str) -> InputError:
    return InputError(
        f"The model's environment has the wrapper {name}, which changes its observations or actions and "
        "cannot be saved; save a torch module that does the wrapper's work too."
    )


def _vector_wrappers(env: VecEnv) -> list[Any]:
    """Without the outermost VecNormalize, which is saved."""
    found = []
    while isinstance(env, VecEnvWrapper):
        found.append(env)
        env = env.venv
    saved = next((wrapper for wrapper in found if isinstance(wrapper, VecNormalize)), None)
    return [wrapper for wrapper in found if wrapper is not saved]


def _wrappers(env: Any) -> list[Any]:
    return [env, *_wrappers(env.env)] if isinstance(env, gymnasium.Wrapper) else []


class _Witness(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Keeps the first action that reaches the game."""

    played: Any = None

    def step(self, action: Any) -> Any:
        self.played = action if self.played is None else self.played
        return super().step(action)


def _changes(wrapper: Any, game: Game[Any], inner: list[Any], outer: list[Any]) -> bool:
    """Whether the game looks or plays otherwise under these wrappers, which end in `wrapper`."""
    if type(wrapper).__name__ in _ONLOOKERS:
        return False
    with contextlib.suppress(Exception):  # it may hold what cannot be copied, or need its own environment
        return not _is_faithful(game, inner, outer)
    return isinstance(wrapper, gymnasium.ObservationWrapper | gymnasium.ActionWrapper)


def _is_faithful(game: Game[Any], inner: list[Any], outer: list[Any]) -> bool:
    count, rng = outer[0].num_envs if outer else 1, np.random.default_rng(0)
    witnesses = [_Witness(gym_env(game.id, "random", **game.options.as_json())) for _ in range(count)]
    copies = [lambda witness=witness: _copied(inner, "env", witness) for witness in witnesses]
    env, first = _copied(outer, "venv", DummyVecEnv(copies)), witnesses[0]  # type: ignore[arg-type]
    tables = [witness.get_wrapper_attr("table") for witness in witnesses]
    env.seed(0)
    seen = env.reset()
    for _ in range(_TRIAL_STEPS):
        true = {"observation": tables[0].observations[0], "action_mask": tables[0].masks[0]}
        parts = seen if isinstance(seen, dict) else {"observation": seen}
        for key in parts.keys() & true.keys():
            if parts[key][0].shape != true[key].shape or not np.allclose(parts[key][0], true[key], atol=1e-6):
                return False
        first.played = None
        actions = np.array([rng.choice(table.masks[0].nonzero()[0]) for table in tables])
        seen = env.step(actions.copy())[0]
        if first.played != actions[0]:
            return False
    return True


def _copied(wrappers: list[Any], link: str, env: Any) -> Any:
    """`env` inside copies of these wrappers, innermost first."""
    for wrapper in wrappers:
        if type(wrapper).__name__ not in _ONLOOKERS:
            twin = object.__new__(type(wrapper))
            members = vars(wrapper).get("class_attributes")  # a VecEnvWrapper's, which cannot be copied
            shared = {id(getattr(wrapper, link)): env, id(members): members}
            vars(twin).update(copy.deepcopy(vars(wrapper), shared))
            env = twin
    return env
