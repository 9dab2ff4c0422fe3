"""From a Stable-Baselines3 model or a torch module to an agent file."""

import contextlib
import os
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.on_policy_algorithm import OnPolicyAlgorithm
from stable_baselines3.common.vec_env import VecNormalize

from bidzoo.agents.base import RandomAgent
from bidzoo.agents.onnx_agent import MAX_STATE_SIZE, OnnxAgent, describe
from bidzoo.agents.stamp import MAX_BYTES, check_stamp, stamp_of
from bidzoo.envs import Batch, Game, InputError, make_game
from bidzoo.envs.adapters.single import observation_box
from bidzoo.support import fields
from bidzoo.support.arrays import Array
from bidzoo.support.files import write_atomically
from bidzoo.support.outputs import check_outputs
from bidzoo.train.sb3.actors import Actor, actor_for
from bidzoo.train.sb3.tracing import trace

_TRIAL_GAMES, _TRIAL_STEPS = 16, 40
_TOLERANCE = 1e-3  # rounding stays far below it, and a graph that takes another path lies far above


def save_agent(
    model: BaseAlgorithm | torch.nn.Module,
    path: str | os.PathLike[str],
    game: str | Game[Any],
    *,
    vec_normalize: VecNormalize | None = None,
    state_size: int = 0,
    **rules: Any,
) -> OnnxAgent:
    """Write a model as an agent file, once the file is seen to play as the model does, and return the agent.

    Args:
        model: A Stable-Baselines3 or sb3-contrib model, or a torch module from observations to logits.
        path: The .onnx file to write.
        game: A name that `make_game` takes, or the game itself.
        vec_normalize: The one that the model was trained with, if the model no longer holds it.
        state_size: For a module with a memory, called as `logits, state = module(observations, state)`.
        rules: The game's options.
    """
    made = (
        type(game)(**game.options.as_json() | rules) if isinstance(game, Game) else make_game(game, **rules)
    )
    path = Path(path)
    if path.suffix.lower() not in ("", ".onnx"):
        raise InputError(f"An agent is an ONNX file, so its name should end in .onnx, unlike {path}.")
    if not isinstance(vec_normalize, VecNormalize | None):
        raise fields.wrong("vec_normalize", "a VecNormalize, as VecNormalize.load gives", vec_normalize)
    if isinstance(model, BaseAlgorithm):
        module, vec_normalize = model.policy, vec_normalize or model.get_vec_normalize_env()
    elif isinstance(model, torch.nn.Module):
        module = model  # type: ignore[assignment]
    else:
        raise fields.wrong("The model", "a torch module, or a model such as MaskablePPO.load gives", model)
    actor = actor_for(module, made, vec_normalize, fields.whole(state_size, "state_size", 0, MAX_STATE_SIZE))
    if isinstance(model, BaseAlgorithm):
        _check_training(model, actor)
    path.parent.mkdir(parents=True, exist_ok=True)
    check_outputs({"save_agent": path}, replaces="agent")
    with _evaluating(actor):
        agent = _convert(actor, str(path))
    write_atomically(path, agent.content)
    return agent


def _check_training(model: BaseAlgorithm, actor: Actor) -> None:
    """What the model shows of how it was trained must agree with what is being saved."""
    last = model._last_obs
    last = last.get("observation") if isinstance(last, dict) else last
    box = observation_box(actor.game)
    if actor.normalizer is None and last is not None and ((last < box.low) | (last > box.high)).any():
        raise InputError(
            "The model was trained on rescaled observations; give its VecNormalize as vec_normalize, "
            "or save a torch module that rescales them itself."
        )
    # A model that is loaded onto another environment forgets its last observations.
    normalized = isinstance(model, OnPolicyAlgorithm) and model._last_original_obs is not None
    if normalized and last is None and actor.normalizer is None:
        warnings.warn("The model was trained under a VecNormalize, but none is saved.", stacklevel=3)
    env: Any = model.get_env() and model.get_env().unwrapped  # type: ignore[union-attr]
    env = env.envs[0].unwrapped if hasattr(env, "envs") else env
    if isinstance(trained_on := getattr(env, "game", None), Game):
        try:
            check_stamp(stamp_of(trained_on), actor.game, "The model")
        except InputError as difference:
            warnings.warn(f"{difference} It is saved for the latter.", stacklevel=3)


@contextlib.contextmanager
def _evaluating(actor: Actor) -> Iterator[None]:
    """Training may go on afterwards, so each layer gets its mode back."""
    modes = {layer: layer.training for layer in actor.modules()}
    try:
        actor.eval()
        with torch.no_grad():
            yield
    finally:
        for layer, mode in modes.items():
            layer.training = mode


def _convert(actor: Actor, name: str) -> OnnxAgent:
    seen, masks = _trial_decisions(actor.game)
    states = np.random.default_rng(0).uniform(-0.5, 0.5, (len(seen), actor.state_size)).astype(np.float32)
    inputs = [torch.tensor(part, device=actor.like.device) for part in (seen, masks, states)]
    try:
        own, own_states = (part.cpu().numpy() for part in actor.own_answer(*map(torch.clone, inputs)))
        graph = trace(actor, (inputs[0][:2], inputs[1][:2], inputs[2][:2]))
    except InputError:
        raise
    except Exception as error:
        reason = str(error).strip().partition("\n")[0].rstrip(".")
        raise InputError(
            f"The model cannot be saved for batches of {seen.shape[1]} observed values: {reason}."
        ) from error
    if not np.isfinite(own).all():
        raise InputError("The model gives NaN or infinite logits, so it cannot be saved.")
    describe(graph, actor.game)
    if graph.ByteSize() > MAX_BYTES:
        raise InputError(f"The model is larger than the limit for an agent, {MAX_BYTES // 2**20} MiB.")
    agent = OnnxAgent(actor.game, name, graph.SerializeToString())
    saved, saved_states = map(np.asarray, agent.run_with_state(seen, masks, states))
    misshapen = (saved.shape, saved_states.shape) != (own.shape, own_states.shape)
    strays = misshapen or ~(np.abs(np.c_[saved - own, saved_states - own_states]) <= _TOLERANCE).all(axis=1)
    if np.mean(strays) > (0.02 if actor.greedy else 0):  # rounding can decide between near ties
        raise InputError(
            "The saved graph would not play as the model does, which happens when it branches on its inputs, "
            "draws random numbers or overrides get_distribution; save a torch module that only gives logits."
        )
    return agent


def _trial_decisions(game: Game[Any]) -> tuple[Array, Array]:
    """The observations and masks of a few random games."""
    batch, player, rng = Batch(game, _TRIAL_GAMES), RandomAgent(game, "random"), np.random.default_rng(0)
    steps = [batch.reset(0)]
    while len(steps) < _TRIAL_STEPS:
        steps.append(batch.step(player.sample(steps[-1].observation, steps[-1].action_mask, rng)))
    masks = np.concatenate([step.action_mask for step in steps], dtype=np.float32)
    return np.concatenate([step.observation for step in steps]), masks
