"""From a Stable-Baselines3 model or a torch module to an agent file."""

import copy
import os
from pathlib import Path
from typing import Any

import torch
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.vec_env import VecNormalize

from bidzoo.agents.onnx_agent import MAX_STATE_SIZE, OnnxAgent
from bidzoo.envs import Game, InputError
from bidzoo.support import fields
from bidzoo.support.files import write_atomically
from bidzoo.support.outputs import check_outputs
from bidzoo.train.sb3.actors import OUTPUTS, Actor, ModuleActor
from bidzoo.train.sb3.conversion import convert, trial_decisions
from bidzoo.train.sb3.policy_actors import ActorCritic, actor_for
from bidzoo.train.sb3.provenance import check_memory, check_observations, game_of, learned_payoffs
from bidzoo.train.sb3.wrappers import check_wrappers


def save_agent(
    model: BaseAlgorithm | torch.nn.Module,
    path: str | os.PathLike[str],
    game: str | Game[Any] | None = None,
    *,
    vec_normalize: VecNormalize | None = None,
    state_size: int = 0,
    output: str | None = None,
    **rules: Any,
) -> OnnxAgent:
    """Write a model as an agent file, once the file is seen to play as the model does, and return the agent.

    Args:
        model: A Stable-Baselines3 or sb3-contrib model, or a torch module from observations to logits.
        path: The .onnx file to write.
        game: A name that `make_game` takes, or the game itself. A Stable-Baselines3 model knows its own.
        vec_normalize: The one that the model was trained with, if the model no longer holds it.
        state_size: For a module with a memory, called as `logits, state = module(observations, state)`.
        output: What a module gives: "logits", "probabilities", or "values", of which the best is played.
            By default it is one of the first two, whichever its numbers are.
        rules: The game's options. For a Stable-Baselines3 model they default to those of its training.
    """
    path = Path(path)
    if path.suffix.lower() not in ("", ".onnx"):
        raise InputError(f"An agent is an ONNX file, so its name should end in .onnx, unlike {path}.")
    if not isinstance(model, BaseAlgorithm | torch.nn.Module):
        raise fields.wrong("The model", "a torch module, or a model such as MaskablePPO.load gives", model)
    if not isinstance(vec_normalize, VecNormalize | None):
        raise fields.wrong("vec_normalize", "a VecNormalize, as VecNormalize.load gives", vec_normalize)
    state_size = fields.whole(state_size, "state_size", 0, MAX_STATE_SIZE)
    output = output and fields.one_of(output, "output", OUTPUTS)
    module = _plain(model.policy if isinstance(model, BaseAlgorithm) else model)
    made = game_of(model, game, rules)
    seen, masks = trial_decisions(made)
    if isinstance(model, BaseAlgorithm):
        vec_normalize = vec_normalize or model.get_vec_normalize_env()
        if env := model.get_env():
            check_wrappers(env, made)
    actor: Actor
    if not isinstance(module, BasePolicy):
        actor = ModuleActor(module, made, vec_normalize, state_size, output)
    elif output:
        raise InputError("output is for a torch module, since a Stable-Baselines3 policy says what it gives.")
    else:
        actor = actor_for(module, made, vec_normalize)
    if isinstance(model, BaseAlgorithm):
        check_observations(model, made, vec_normalize)
        if actor.state_size:
            check_memory(model, made)
        if isinstance(actor, ActorCritic) and "action_mask" not in actor.keys:
            actor.has_critic = learned_payoffs(model, vec_normalize, masks)
    path.parent.mkdir(parents=True, exist_ok=True)
    check_outputs({"save_agent": path}, replaces="agent")
    agent = convert(actor, str(path), seen, masks)
    write_atomically(path, agent.content)
    return agent


def _plain(module: torch.nn.Module) -> torch.nn.Module:
    """Without `torch.compile` or `DataParallel` around it, and in a precision that onnxruntime has."""
    if isinstance(module, torch.nn.DataParallel | torch.nn.parallel.DistributedDataParallel):
        return _plain(module.module)
    if hasattr(module, "_orig_mod"):
        return _plain(module.get_submodule("_orig_mod"))
    halved = any(weights.dtype in (torch.float16, torch.bfloat16) for weights in module.parameters())
    return copy.deepcopy(module).float() if halved else module
