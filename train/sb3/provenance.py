"""What a Stable-Baselines3 model shows of its training: the rules, the observations and the rewards."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from sb3_contrib import MaskablePPO
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.off_policy_algorithm import OffPolicyAlgorithm
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

from bidzoo.agents.stamp import check_stamp, stamp_of
from bidzoo.agents.versus.self_play import SelfPlay
from bidzoo.envs import Game, InputError, make_game
from bidzoo.envs.adapters.single import observation_box
from bidzoo.envs.registry import game_type, stored_game
from bidzoo.support.arrays import Array
from bidzoo.train.sb3.gradients import never_seen, saw_rescaled
from bidzoo.train.sb3.vector import MaskedVecEnv
from bidzoo.train.sb3.wrappers import meddlers

_TRIAL_GAMES, _TRIAL_STEPS = 16, 100


def game_of(model: object, given: str | Game[Any] | None, rules: Mapping[str, Any]) -> Game[Any]:
    """The game to save for. What the caller leaves unsaid is as in training, and the rest must agree."""
    trained_on = _games_played(model) or _games_stored(model)
    if isinstance(model, BaseAlgorithm) and _is_moved(model) and len(trained_on) == 1:
        for first in _games_stored(model):
            trained_on = [_stated(first, trained_on[0], given, rules)]
    if isinstance(given, Game):
        game = type(given)(**given.options.as_json() | dict(rules))
    elif len(trained_on) == 1 and (given is None or game_type(given) is type(trained_on[0])):
        game = type(trained_on[0])(**trained_on[0].options.changed() | dict(rules))
    elif given is None:
        raise InputError("The model does not show one game that it was trained on, so name the game.")
    else:
        game = make_game(given, **rules)
    if isinstance(model, BaseAlgorithm) and trained_on and stamp_of(game) not in map(stamp_of, trained_on):
        try:
            check_stamp(stamp_of(trained_on[0]), game, "The model")
        except InputError as difference:
            raise InputError(f"{difference} To save it for those all the same, give model.policy.") from None
    return game


def _is_moved(model: BaseAlgorithm) -> bool:
    """Whether it was trained, and then loaded onto an environment in which it has yet to play."""
    return bool(model.num_timesteps) and model._last_obs is None


def _stated(first: Game[Any], now: Game[Any], given: object, rules: Mapping[str, Any]) -> Game[Any]:
    """It may have been trained last under either, so where they differ the caller must say which."""
    said = given.options.as_json() | dict(rules) if isinstance(given, Game) else rules
    before, after = first.options.as_json(), now.options.as_json()
    differing = [name for name in after if name != "reward" and before.get(name) != after[name]]
    if name := next((name for name in differing if name not in said), None):
        raise InputError(
            f"The model began its training under {name}={before.get(name)!r}, but was loaded onto "
            f"{name}={after[name]!r}; say which it plays, by giving {name}."
        )
    return type(now)(**after | {name: said[name] for name in differing})


def _games_played(model: object) -> list[Game[Any]]:
    """Those of its environment."""
    env = model.get_env() if isinstance(model, BaseAlgorithm) else None
    if env and env.unwrapped.has_attr("game"):
        games = (game for game in env.unwrapped.get_attr("game") if isinstance(game, Game))
        if distinct := {repr(stamp_of(game)): game for game in set(games)}:
            return [distinct[stamp] for stamp in sorted(distinct)]
    return []


def _games_stored(model: object) -> list[Game[Any]]:
    """That of its first environment, which its observation space names."""
    return [stored_game(note)] if (note := getattr(_stored_box(model), "bidzoo", None)) else []


def _stored_box(model: object) -> object:
    space = getattr(model, "observation_space", None)
    return space.spaces.get("observation") if isinstance(space, spaces.Dict) else space


def _played_itself(model: BaseAlgorithm) -> bool | None:
    """None if it does not show."""
    env = model.get_env()
    if env and not _is_moved(model):
        return isinstance(env.unwrapped, MaskedVecEnv) and isinstance(env.unwrapped.table, SelfPlay)
    return getattr(_stored_box(model), "bidzoo_self_play", None)


def _trial_views(game: Game[Any]) -> tuple[Array, Array]:
    """Steps × slots of self-play: what each seat observes, and whether it is asked."""
    table, rng, steps = SelfPlay(game, _TRIAL_GAMES), np.random.default_rng(0), []
    slots = len(table.seats)
    table.reset_slots(range(slots), range(slots), [None] * slots)
    timid = np.arange(slots)[:, None] < slots // 2  # these choose between two actions, and so often tie
    for _ in range(_TRIAL_STEPS):
        asked = table.batch.states["asked"].repeat(game.players) >> table.seats & 1
        steps.append((table.observations.copy(), asked == 1))
        allowed = table.masks * (~timid | (table.masks.cumsum(axis=1) <= 2))
        if len(ended := table.step((rng.random(allowed.shape) * allowed).argmax(axis=1), table.every_row)[1]):
            table.reset(ended, {})
    seen, asked = map(np.array, zip(*steps, strict=True))
    return seen, asked


def check_observations(model: BaseAlgorithm, game: Game[Any], normalizer: VecNormalize | None) -> None:
    """The agent must see what the model saw in training, whatever environment the model has now."""
    if not model.num_timesteps:
        return
    seen, asked = _trial_views(game)
    real = seen[asked] if _played_itself(model) is False else np.concatenate(seen)
    # `_last_obs` is forgotten when a model is loaded onto an environment. The other is from inside any
    # VecNormalize, and only an off-policy model has it without one.
    last, inner = (
        each.get("observation") if isinstance(each, dict) else each
        for each in (model._last_obs, model._last_original_obs)
    )
    # The optimizer's averages remember earlier training too, so they are read only for want of the wrappers.
    lost = not _shows_its_wrappers(model)
    if normalizer is not None and normalizer.norm_obs:
        moments = normalizer.obs_rms
        counts = [each.count for each in (moments.values() if isinstance(moments, dict) else [moments])]
        if max(counts, default=1) < 1:
            raise InputError(
                "The model is trained, but its VecNormalize has seen no observation; "
                "give the one from training as vec_normalize, which VecNormalize.load reads."
            )
    elif last is None and normalizer is None and _had_vec_normalize(model):
        raise InputError("The model was trained under a VecNormalize; give that as vec_normalize.")
    elif (last is not None and _is_rescaled(last, game, real)) or (lost and saw_rescaled(model.policy, real)):
        raise InputError(
            "The model was trained on rescaled observations; give its VecNormalize as vec_normalize, "
            "or if another wrapper changed them, save a torch module that does that wrapper's work too. "
            "If none did, give model.policy."
        )
    elif lost:
        for index in never_seen(model.policy):
            if _is_usual(seen[..., index], asked):
                raise _lost_wrapper(f"hid {game.observation_names[index]}")
    if inner is not None and _is_rescaled(inner, game, real):
        raise _lost_wrapper("rescaled its observations")


def _shows_its_wrappers(model: BaseAlgorithm) -> bool:
    """Whether it last played in the environment that it has, and `check_wrappers` can try all of that."""
    env = model.get_env()
    return env is not None and isinstance(env.unwrapped, DummyVecEnv | MaskedVecEnv) and not _is_moved(model)


def _is_usual(element: Array, asked: Array) -> bool:
    """Whether every learner meets it: it is seldom 0 as a game opens, and mostly not later either."""
    return bool((element[0] != 0).mean() > 0.8 and (element[asked] != 0).mean() > 0.5)


def _lost_wrapper(deed: str) -> InputError:
    return InputError(
        f"The model seems to have been trained under a wrapper that {deed}, which cannot be saved; "
        "save a torch module that does the wrapper's work too. If there was none, give model.policy."
    )


def _had_vec_normalize(model: BaseAlgorithm) -> bool:
    return not isinstance(model, OffPolicyAlgorithm) and model._last_original_obs is not None


def _is_rescaled(seen: Array, game: Game[Any], real: Array) -> bool:
    """Whether they are out of bounds, or mostly fractions where the game has whole amounts."""
    box, scales = observation_box(game), np.array([element.scale for element in game.elements])

    def are_whole(observations: Array) -> Array:
        amounts = observations * scales
        return np.asarray(np.isclose(amounts, amounts.round(), atol=1e-3))

    telling = (seen != 0) & are_whole(real).all(axis=0) & real.any(axis=0)
    fractions = np.count_nonzero(telling & ~are_whole(seen))
    return bool(((seen < box.low) | (seen > box.high)).any() or 4 * fractions > np.count_nonzero(telling))


def check_memory(model: BaseAlgorithm, game: Game[Any]) -> None:
    """An agent's state moves only at its own decisions, so a recurrent model's must have done so too."""
    if _played_itself(model) and not _trial_views(game)[1].all():
        raise InputError(
            "In self-play a recurrent model's state also moves while its seat waits, and an agent's does "
            "not; train it against opponents, or give model.policy to save it all the same."
        )


def learned_payoffs(model: BaseAlgorithm, normalizer: VecNormalize | None, masks: Array) -> bool:
    """Whether its critic has learned the undiscounted result of one game, played as the agent will play.

    `masks` holds some masks of the game.
    """
    env = model.get_env()
    if not env or model._last_obs is None or not env.unwrapped.has_attr("series") or meddlers(env):
        return False
    rescaled = normalizer.norm_reward if normalizer is not None else _had_vec_normalize(model)
    by_score = any(game.options.reward == "score" for game in set(env.unwrapped.get_attr("game")))
    lengths = {episode["l"] for episode in model.ep_info_buffer or ()}
    undiscounted = getattr(model, "gamma", None) == 1 or lengths == {1}
    never_forfeits = isinstance(model, MaskablePPO) or bool(masks.all())
    one_game = set(env.unwrapped.get_attr("series")) == {1}
    return one_game and undiscounted and never_forfeits and not rescaled and not by_score
