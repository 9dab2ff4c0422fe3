"""Users' models as torch modules with the inputs and outputs of an agent file."""

import inspect
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib.ars.policies import ARSPolicy
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from sb3_contrib.common.recurrent.policies import RecurrentActorCriticPolicy
from sb3_contrib.qrdqn.policies import QRDQNPolicy
from stable_baselines3.common.policies import ActorCriticPolicy, BasePolicy
from stable_baselines3.common.vec_env import VecNormalize
from stable_baselines3.dqn.policies import DQNPolicy
from torch import Tensor, nn

from bidzoo.agents.networks.perceptron import MASKED_LOGIT
from bidzoo.envs import Game, InputError

Scored = tuple[Tensor, Tensor]
"""A score for each action, and the next state."""


class Actor(nn.Module):
    """Gives probabilities over the legal actions from the scores of `model`."""

    state_size = 0
    greedy = False  # the scores are values, not logits

    def __init__(self, model: Any, game: Game[Any], normalizer: VecNormalize | None) -> None:
        super().__init__()
        self.model, self.game = model, game
        self.normalizer = normalizer if normalizer is not None and normalizer.norm_obs else None
        weights = next((weights for weights in model.parameters() if weights.is_floating_point()), None)
        self.like = torch.zeros(0) if weights is None else weights.new_zeros(0)

    def score(self, seen: Tensor, mask: Tensor, state: Tensor) -> Scored:
        raise NotImplementedError

    def own_score(self, seen: Tensor, mask: Tensor, state: Tensor) -> Scored:
        """The same by the model's own methods, which a subclass of its policy may have changed."""
        return self.score(seen, mask, state)

    def forward(self, observation: Tensor, action_mask: Tensor, state: Tensor) -> Scored:
        return self._chances(*self.score(observation, action_mask, state), action_mask)

    def own_answer(self, observation: Tensor, action_mask: Tensor, state: Tensor) -> Scored:
        scores, after = self.own_score(observation, action_mask, state)
        if not isinstance(scores, Tensor) or scores.shape != action_mask.shape:
            found = f"shape {tuple(scores.shape)}" if isinstance(scores, Tensor) else type(scores).__name__
            raise InputError(f"The model must give logits of shape {tuple(action_mask.shape)}, not {found}.")
        return self._chances(scores, after, action_mask)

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
        return seen.to(self.like.dtype)

    def _chances(self, scores: Tensor, after: Tensor, mask: Tensor) -> Scored:
        scores = scores.float() + (1 - mask) * MASKED_LOGIT
        if not self.greedy:
            return scores.softmax(dim=1) * mask, after.float()
        best = 1 - (scores < scores.amax(dim=1, keepdim=True)).float()
        return best / best.sum(dim=1, keepdim=True), after.float()


class ModuleActor(Actor):
    """For `module(observation[, mask][, state])`, which gives logits, or logits first and its state last."""

    def __init__(self, model: Any, game: Game[Any], normalizer: VecNormalize | None, state_size: int) -> None:
        super().__init__(model, game, normalizer)
        self.state_size = state_size
        scripted = isinstance(model, torch.jit.ScriptModule)
        parameters = {} if scripted else inspect.signature(model.forward).parameters
        names = [name for name, parameter in parameters.items() if parameter.default is parameter.empty]
        self.mask_name = next((name for name in list(parameters)[1:] if "mask" in name), None)
        self.state_name = next((name for name in list(parameters)[1:] if name != self.mask_name), None)
        needs_state = self.state_name in names and "args" not in str(self.state_name)
        if needs_state and not state_size:
            raise InputError(
                f"The model also takes {self.state_name!r}; if that is its memory, give state_size, "
                "and if it is the legal actions, call it mask."
            )

    def score(self, seen: Tensor, mask: Tensor, state: Tensor) -> Scored:
        more = {self.mask_name: mask > 0} if self.mask_name else {}
        if not self.state_size:
            answer = self.model(self.prepared(seen), **more)
            return answer[0] if isinstance(answer, tuple | list) else answer, state
        answer = self.model(self.prepared(seen), **more, **{self.state_name or "state": state.to(self.like)})
        after = answer[-1] if isinstance(answer, tuple | list) else None
        if not isinstance(after, Tensor) or after.shape != state.shape:
            raise InputError(f"The model must give its logits, then a state of {self.state_size:,} numbers.")
        return answer[0], after


class PolicyActor(Actor):
    """For a Stable-Baselines3 policy."""

    def __init__(self, model: BasePolicy, game: Game[Any], normalizer: VecNormalize | None) -> None:
        super().__init__(model, game, normalizer)
        space, actions = model.observation_space, model.action_space
        self.keys = list(space) if isinstance(space, spaces.Dict) else []
        shapes = {key: space[key].shape for key in self.keys} or {"observation": space.shape}  # type: ignore[index]
        given = {"observation": (game.observation_size,), "action_mask": (game.action_count,)}
        if actions != spaces.Discrete(game.action_count) or not shapes.items() <= given.items():
            raise InputError(
                f"The model takes observations of shape {shapes if self.keys else space.shape} and gives "
                f"{actions}, but {game.id} has {given['observation']} and Discrete({game.action_count}) "
                "under these rules; give the rules that it was trained under."
            )

    def inputs(self, seen: Tensor, mask: Tensor) -> Any:
        parts = {"observation": seen, "action_mask": mask}
        return {key: self.prepared(parts[key], key) for key in self.keys} or self.prepared(seen)


class ActorCritic(PolicyActor):
    def score(self, seen: Tensor, mask: Tensor, state: Tensor) -> Scored:
        policy = self.model
        latent, state = self.remember(policy.pi_features_extractor(self.inputs(seen, mask)), state)
        return policy.action_net(policy.mlp_extractor.forward_actor(latent)), state

    def remember(self, features: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        return features, state

    def own_score(self, seen: Tensor, mask: Tensor, state: Tensor) -> Scored:
        return self.model.get_distribution(self.inputs(seen, mask)).distribution.logits, state


class RecurrentActorCritic(ActorCritic):
    """The state is each layer's hidden values, then each layer's cells."""

    def __init__(self, model: BasePolicy, game: Game[Any], normalizer: VecNormalize | None) -> None:
        super().__init__(model, game, normalizer)
        self.layers, self.width = self.model.lstm_actor.num_layers, self.model.lstm_actor.hidden_size
        self.state_size = 2 * self.layers * self.width

    def remember(self, features: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        latent, after = self.model.lstm_actor(features[None], self._unpacked(state))
        return latent[0], self._packed(after)

    def own_score(self, seen: Tensor, mask: Tensor, state: Tensor) -> Scored:
        starts = seen.new_zeros(len(seen))
        chosen, after = self.model.get_distribution(self.inputs(seen, mask), self._unpacked(state), starts)
        return chosen.distribution.logits, self._packed(after)

    def _unpacked(self, state: Tensor) -> tuple[Tensor, Tensor]:
        stacked = state.reshape(-1, 2 * self.layers, self.width).transpose(0, 1).contiguous()
        return stacked[: self.layers], stacked[self.layers :]

    def _packed(self, state: tuple[Tensor, Tensor]) -> Tensor:
        return torch.cat(state).transpose(0, 1).reshape(-1, self.state_size)


class Greedy(PolicyActor):
    greedy = True

    def score(self, seen: Tensor, mask: Tensor, state: Tensor) -> Scored:
        policy, inputs = self.model, self.inputs(seen, mask)
        if isinstance(policy, DQNPolicy):
            return policy.q_net(inputs), state
        if isinstance(policy, QRDQNPolicy):
            return policy.quantile_net(inputs).sum(dim=1) / policy.n_quantiles, state
        return policy.action_net(policy.features_extractor(inputs)), state


def actor_for(model: nn.Module, game: Game[Any], normalizer: VecNormalize | None, state_size: int) -> Actor:
    if not isinstance(model, BasePolicy):
        return ModuleActor(model, game, normalizer, state_size)
    if isinstance(model, RecurrentActorCriticPolicy):
        return RecurrentActorCritic(model, game, normalizer)
    if isinstance(model, ActorCriticPolicy | MaskableActorCriticPolicy):
        return ActorCritic(model, game, normalizer)
    if isinstance(model, DQNPolicy | QRDQNPolicy | ARSPolicy):
        return Greedy(model, game, normalizer)
    raise InputError(f"A {type(model).__name__} cannot be saved; give a torch module that gives its logits.")
