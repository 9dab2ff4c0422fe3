"""From an actor to an agent that has been seen to play as the actor does."""

import contextlib
import os
import traceback
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.fx.experimental.symbolic_shapes import GuardOnDataDependentSymNode

from bidzoo.agents.base import RandomAgent
from bidzoo.agents.onnx_agent import OnnxAgent, describe
from bidzoo.agents.stamp import MAX_BYTES
from bidzoo.envs import Batch, Game, InputError
from bidzoo.support.arrays import Array
from bidzoo.train.sb3.actors import Actor
from bidzoo.train.sb3.tracing import trace

_TRIAL_GAMES, _TRIAL_STEPS, _LONE_ROWS = 16, 40, 16
_TOLERANCE = 1e-3  # rounding stays far below it, and a graph that takes another path lies far above
_NEAR_TIES = 0.02  # the share of a greedy model's decisions that rounding may change


def trial_decisions(game: Game[Any]) -> tuple[Array, Array]:
    """The observations and masks of a few random games."""
    batch, player, rng = Batch(game, _TRIAL_GAMES), RandomAgent(game, "random"), np.random.default_rng(0)
    steps = [batch.reset(0)]
    while len(steps) < _TRIAL_STEPS:
        steps.append(batch.step(player.sample(steps[-1].observation, steps[-1].action_mask, rng)))
    masks = np.concatenate([step.action_mask for step in steps], dtype=np.float32)
    return np.concatenate([step.observation for step in steps]), masks


def convert(actor: Actor, name: str, seen: Array, masks: Array) -> OnnxAgent:
    states = np.random.default_rng(0).uniform(-0.5, 0.5, (len(seen), actor.state_size)).astype(np.float32)

    def given(rows: slice = slice(None)) -> list[Tensor]:  # anew, since a model may write to its inputs
        return [torch.tensor(part[rows], device=actor.device) for part in (seen, masks, states)]

    with _evaluating(actor):
        with _blaming(actor, f"The model fails on a batch of {seen.shape[1]} observed values"):
            _examine(actor, given(), given(), given(slice(len(seen) // 2)))
            own = np.hstack([part.cpu().numpy() for part in actor(*given())])
        if not np.isfinite(own).all():
            raise InputError("The model gives NaN or infinite logits, so it cannot be saved.")
        try:
            with _blaming(actor, "torch cannot export the model"):
                graph = trace(actor, given(slice(3)))
        finally:
            actor(*given())  # a policy keeps its last distribution, which must not be the exporter's
    describe(graph, actor.game)
    if graph.ByteSize() > MAX_BYTES:
        raise InputError(f"The model is larger than the limit for an agent, {MAX_BYTES // 2**20} MiB.")
    agent = OnnxAgent(actor.game, name, graph.SerializeToString())

    def saved(rows: slice) -> Array:
        return np.hstack(agent.run_with_state(seen[rows], masks[rows], states[rows]))  # type: ignore[arg-type]

    answers = np.vstack([*(saved(slice(row, row + 1)) for row in range(_LONE_ROWS)), saved(slice(None))])
    strays = ~(np.abs(answers - np.vstack([own[:_LONE_ROWS], own])) <= _TOLERANCE).all(axis=1)
    if strays.mean() > (_NEAR_TIES if actor.output == "values" else 0):
        raise InputError("The graph that torch exports from this model does not play as the model does.")
    return agent


def _examine(actor: Actor, inputs: list[Tensor], same: list[Tensor], fewer: list[Tensor]) -> None:
    scores, wanted = actor.score(*map(torch.clone, inputs))[0], tuple(inputs[1].shape)
    if not isinstance(scores, Tensor) or scores.shape != wanted:
        found = f"shape {tuple(scores.shape)}" if isinstance(scores, Tensor) else type(scores).__name__
        raise InputError(f"The model must give logits of shape {wanted}, not {found}.")

    def is_repeated(again: Tensor) -> bool:
        return torch.allclose(again, scores[: len(again)], _TOLERANCE, _TOLERANCE, equal_nan=True)

    if not is_repeated(actor.score(*same)[0]):
        raise InputError(
            "The model answers the same observations differently each time: it draws random numbers, or "
            "keeps a memory in itself, which it should take as an argument, with state_size."
        )
    if not is_repeated(actor.score(*fewer)[0]):
        raise InputError(
            "The model's answer for one observation depends on the rest of its batch, as when a softmax, "
            "a norm or attention runs over the first axis."
        )
    if not scores.isnan().any():
        actor.examine(inputs[0], inputs[1], inputs[2], scores)


@contextlib.contextmanager
def _evaluating(actor: Actor) -> Iterator[None]:
    """Training may go on afterwards, so each layer gets its mode back."""
    modes = {layer: layer.training for layer in actor.modules()}
    try:
        actor.eval()
        with torch.no_grad(), torch.compiler.set_stance("force_eager"):
            yield
    finally:
        for layer, mode in modes.items():
            layer.training = mode


@contextlib.contextmanager
def _blaming(actor: Actor, what: str) -> Iterator[None]:
    """Turns torch's errors, which can hold a whole graph, into one sentence."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        cause: BaseException = error
        while cause.__cause__:
            cause = cause.__cause__
        reason = str(cause).strip().partition("\n")[0].partition(". ")[0].rstrip(".")[:200]
        if isinstance(cause, GuardOnDataDependentSymNode):
            reason = "it branches on the values of its inputs, where a graph needs torch.where"
        elif reason.startswith("Constraints violated"):
            reason = "it works for one size of batch only"
        elif any(isinstance(layer, torch.jit.ScriptModule) for layer in actor.modules()):
            reason = "it has a part in TorchScript"
        raise InputError(f"{what}: {reason}{_place(cause)}.") from error


def _place(error: BaseException) -> str:
    """The last line of the user's own code that it came through."""
    libraries = os.path.dirname(os.path.dirname(torch.__file__)), os.path.dirname(__file__), "<"
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if not frame.filename.startswith((*libraries, contextlib.__file__))]
    return f" ({os.path.basename(own[-1].filename)}, line {own[-1].lineno})" if own else ""
