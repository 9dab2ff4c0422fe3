"""What a Stable-Baselines3 model shows of its training: the rules, the rescaling and the rewards."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from sb3_contrib import MaskablePPO
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.on_policy_algorithm import OnPolicyAlgorithm
from stable_baselines3.common.vec_env import VecNormalize

from bidzoo.agents.stamp import check_stamp, stamp_of
from bidzoo.agents.versus.self_play import SelfPlay
from bidzoo.envs import Game, InputError, make_game
from bidzoo.envs.adapters.single import observation_box
from bidzoo.envs.registry import game_type, stored_game
from bidzoo.support.arrays import Array
from bidzoo.train.sb3.vector import MaskedVecEnv
from bidzoo.train.sb3.wrappers import meddlers


def game_of(model: object, given: str | Game[Any] | None, rules: Mapping[str, Any]) -> Game[Any]:
    """The game to save for. What the caller leaves unsaid is as in training, and the rest must agree."""
    trained_on = _games_played(model)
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


def _games_played(model: object) -> list[Game[Any]]:
    """Those of its environment, or else the one that its observation space names."""
    env = model.get_env() if isinstance(model, BaseAlgorithm) else None
    if env and env.unwrapped.has_attr("game"):
        games = (game for game in env.unwrapped.get_attr("game") if isinstance(game, Game))
        if distinct := {repr(stamp_of(game)): game for game in set(games)}:
            return [distinct[stamp] for stamp in sorted(distinct)]
    space = getattr(model, "observation_space", None)
    space = space.spaces.get("observation") if isinstance(space, spaces.Dict) else space
    return [stored_game(note)] if (note := getattr(space, "bidzoo", None)) else []


def check_scaling(
    model: BaseAlgorithm, game: Game[Any], normalizer: VecNormalize | None, real: Array
) -> None:
    """The agent must see what the model saw in training. `real` holds some observations of the game."""
    last = model._last_obs.get("observation") if isinstance(model._last_obs, dict) else model._last_obs
    if normalizer is not None and normalizer.norm_obs:
        moments = normalizer.obs_rms
        counts = [each.count for each in (moments.values() if isinstance(moments, dict) else [moments])]
        if model.num_timesteps and max(counts, default=1) < 1:
            raise InputError(
                "The model is trained, but its VecNormalize has seen no observation; "
                "give the one from training as vec_normalize, which VecNormalize.load reads."
            )
    elif last is not None and _is_rescaled(last, game, real):
        raise InputError(
            "The model was trained on rescaled observations; give its VecNormalize as vec_normalize, "
            "or save a torch module that rescales them itself."
        )
    # A model that is loaded onto an environment forgets its last observations.
    elif last is None and normalizer is None and _had_vec_normalize(model):
        raise InputError("The model was trained under a VecNormalize; give that as vec_normalize.")


def _had_vec_normalize(model: BaseAlgorithm) -> bool:
    return isinstance(model, OnPolicyAlgorithm) and model._last_original_obs is not None


def _is_rescaled(seen: Array, game: Game[Any], real: Array) -> bool:
    """Whether they are out of bounds, or mostly fractions where the game has whole amounts."""
    box, scales = observation_box(game), np.array([element.scale for element in game.elements])

    def are_whole(observations: Array) -> Array:
        amounts = observations * scales
        return np.asarray(np.isclose(amounts, amounts.round(), atol=1e-3))

    telling = (seen != 0) & are_whole(real).all(axis=0) & real.any(axis=0)
    fractions = np.count_nonzero(telling & ~are_whole(seen))
    return bool(((seen < box.low) | (seen > box.high)).any() or 4 * fractions > np.count_nonzero(telling))


def check_memory(model: BaseAlgorithm) -> None:
    """An agent's state moves only at its own decisions, so a recurrent model's must have done so too."""
    env = model.get_env()
    if env and isinstance(env.unwrapped, MaskedVecEnv) and isinstance(env.unwrapped.table, SelfPlay):
        raise InputError(
            "In self-play a recurrent model's state also moves while its seat waits, and an agent's does "
            "not; train it against opponents, or give model.policy if no seat of this game ever waits."
        )


def learned_payoffs(model: BaseAlgorithm, normalizer: VecNormalize | None, masks: Array) -> bool:
    """Whether its critic has learned the undiscounted result of one game, played as the agent will play.

    `masks` holds some masks of the game.
    """
    env = model.get_env()
    if not env or not model.num_timesteps or not env.unwrapped.has_attr("series") or meddlers(env):
        return False
    rescaled = normalizer.norm_reward if normalizer is not None else _had_vec_normalize(model)
    by_score = any(game.options.reward == "score" for game in set(env.unwrapped.get_attr("game")))
    lengths = {episode["l"] for episode in model.ep_info_buffer or ()}
    undiscounted = getattr(model, "gamma", None) == 1 or lengths == {1}
    never_forfeits = isinstance(model, MaskablePPO) or bool(masks.all())
    one_game = set(env.unwrapped.get_attr("series")) == {1}
    return one_game and undiscounted and never_forfeits and not rescaled and not by_score
