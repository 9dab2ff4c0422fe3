"""Users' models as torch modules with the inputs and outputs of an agent file."""

import inspect
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.vec_env import VecNormalize
from torch import Tensor, nn
from torch.distributions import Categorical

from bidzoo.agents.networks.perceptron import MASKED_LOGIT
from bidzoo.envs import Game, InputError

OUTPUTS = ("logits", "probabilities", "values")
"""What a model's scores may be."""
_LEAST_CHANCE = 1e-30  # so that legal actions share evenly where a model gives them all nothing

Scored = tuple[Tensor, Tensor]
"""A score for each action, and the next state."""


class Actor(nn.Module):
    """Gives probabilities over the legal actions from the scores of `model`."""

    state_size = 0
    output = "logits"
    has_critic = False

    def __init__(self, model: Any, game: Game[Any], normalizer: VecNormalize | None) -> None:
        super().__init__()
        self.model, self.game = model, game
        self.normalizer = normalizer if normalizer is not None and normalizer.norm_obs else None
        weights = next((weights for weights in model.parameters() if weights.is_floating_point()), None)
        like = torch.zeros(0) if weights is None else weights
        self.dtype, self.device = like.dtype, like.device

    def score(self, seen: Tensor, mask: Tensor, state: Tensor) -> Scored:
        raise NotImplementedError

    def payoff(self, seen: Tensor) -> Tensor:
        """Batch × 1, if it `has_critic`."""
        raise NotImplementedError

    def examine(self, seen: Tensor, mask: Tensor, state: Tensor, scores: Tensor) -> None:
        """Refuse a model whose play is not what its `scores` for these decisions say."""

    def forward(self, observation: Tensor, action_mask: Tensor, state: Tensor) -> Scored:
        scores, after = self.score(observation, action_mask, state)
        scores = scores.float()
        if self.output == "probabilities":
            scores = scores.clamp(min=_LEAST_CHANCE).log()
        # A model may have masked its own scores, with anything down to minus infinity.
        scores = scores.clamp(min=MASKED_LOGIT) * action_mask + (1 - action_mask) * (2 * MASKED_LOGIT)
        if self.output != "values":
            return scores.softmax(dim=1) * action_mask, after.float()
        best = (scores == scores.amax(dim=1, keepdim=True)).float()
        return best / best.sum(dim=1, keepdim=True), after.float()

    def prepared(self, seen: Tensor, key: str | None = None) -> Tensor:
        """As the model saw it in training. `key` names a part of a Dict observation."""
        normalizer: Any = self.normalizer
        if normalizer is not None and (key is None or key in normalizer.obs_rms):
            moments = normalizer.obs_rms if key is None else normalizer.obs_rms[key]
            # A column that never varies is magnified 10,000 times, and so would be the rounding of its mean.
            rounded = moments.mean.astype(np.float32)
            parts = rounded, moments.mean - rounded, np.sqrt(moments.var + normalizer.epsilon)
            mean, rest, spread = (torch.tensor(part, dtype=seen.dtype, device=seen.device) for part in parts)
            limit = float(normalizer.clip_obs)
            seen = ((seen - mean - rest) / spread).clamp(-limit, limit)
        return seen.to(self.dtype)


class ModuleActor(Actor):
    """For `module(observation[, mask][, state])`, which gives scores, or scores first and its state last."""

    def __init__(
        self,
        model: Any,
        game: Game[Any],
        normalizer: VecNormalize | None,
        state_size: int,
        output: str | None,
    ) -> None:
        super().__init__(model, game, normalizer)
        self.state_size, self.stated_output = state_size, output
        if isinstance(model, torch.jit.ScriptModule):
            raise InputError(
                "torch cannot export a TorchScript module; give the module that it was made from."
            )
        _, *others = inspect.signature(model.forward).parameters.values()
        others = [each for each in others if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
        self.mask_name = next((each.name for each in others if "mask" in each.name), None)
        memory = next((each for each in others if each.name != self.mask_name), None)
        self.state_name = memory.name if memory else "state"
        if memory and memory.default is memory.empty and not state_size:
            raise InputError(
                f"The model also takes {memory.name!r}; if that is its memory, give state_size, "
                "and if it is the legal actions, call it mask."
            )

    def score(self, seen: Tensor, mask: Tensor, state: Tensor) -> Scored:
        more = {self.mask_name: mask > 0} if self.mask_name else {}
        if self.state_size:
            more[self.state_name] = state.to(self.dtype)
        answer = self.model(self.prepared(seen), **more)
        scores, *rest = answer if isinstance(answer, tuple | list) else [answer]
        if self.state_size:
            if not rest or not isinstance(rest[-1], Tensor) or rest[-1].shape != state.shape:
                raise InputError(
                    f"The model must give its logits, then a state of {self.state_size:,} numbers."
                )
            state = rest[-1]
        return scores.logits if isinstance(scores, Categorical) else scores, state

    def examine(self, seen: Tensor, mask: Tensor, state: Tensor, scores: Tensor) -> None:
        """Tells probabilities from logits."""
        self.output = self.stated_output or "logits"
        if self.output == "probabilities" and (scores < 0).any():
            raise InputError("The model gives negative numbers, so they are not probabilities.")
        if self.stated_output or (scores < 0).any() or (scores > 1.01).any():
            return
        if ((scores.sum(dim=1) - 1).abs() < 0.01).all():
            self.output = "probabilities"
        elif (scores != scores[:, :1]).any():
            raise InputError(
                "The model gives numbers from 0 to 1 that do not sum to 1; say what they are with "
                "output='logits', 'probabilities' or 'values'."
            )
