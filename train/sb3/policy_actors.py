"""Stable-Baselines3's policies as actors."""

from typing import Any

import torch
from gymnasium import spaces
from sb3_contrib.ars.policies import ARSPolicy
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from sb3_contrib.common.recurrent.policies import RecurrentActorCriticPolicy
from sb3_contrib.qrdqn.policies import QRDQNPolicy
from stable_baselines3.common.policies import ActorCriticPolicy, BasePolicy
from stable_baselines3.common.vec_env import VecNormalize
from stable_baselines3.dqn.policies import DQNPolicy
from torch import Tensor

from bidzoo.envs import Game, InputError
from bidzoo.support.errors import shown
from bidzoo.train.sb3.actors import Actor, Scored

_CLOSE = 1e-3


class PolicyActor(Actor):
    def __init__(self, model: BasePolicy, game: Game[Any], normalizer: VecNormalize | None) -> None:
        super().__init__(model, game, normalizer)
        space, actions = model.observation_space, model.action_space
        self.keys = list(space) if isinstance(space, spaces.Dict) else []
        shapes = {key: space[key].shape for key in self.keys} or {"observation": space.shape}  # type: ignore[index]
        given = {"observation": (game.observation_size,), "action_mask": (game.action_count,)}
        if strangers := shapes.keys() - given.keys():
            raise InputError(
                f"The model takes a Dict with the key {shown(min(strangers))}, "
                "but an agent is given only 'observation' and 'action_mask'."
            )
        if actions != spaces.Discrete(game.action_count) or not shapes.items() <= given.items():
            raise InputError(
                f"The model takes observations of shape {shapes if self.keys else space.shape} and gives "
                f"{actions}, but {game.id} has {given['observation']} and Discrete({game.action_count}) "
                "under these rules. Either it was trained under other rules, or under a wrapper that "
                "stacks frames or changes the spaces, which cannot be saved."
            )

    def inputs(self, seen: Tensor, mask: Tensor) -> Any:
        parts = {"observation": seen, "action_mask": mask}
        return {key: self.prepared(parts[key], key) for key in self.keys} or self.prepared(seen)

    def examine(self, seen: Tensor, mask: Tensor, state: Tensor, scores: Tensor) -> None:
        chosen = self.model._predict(self.inputs(seen, mask), deterministic=True).reshape(-1, 1)
        self._agree("_predict", scores.gather(1, chosen), scores.amax(1, keepdim=True))

    def _agree(self, method: str, own: Tensor, saved: Tensor) -> None:
        if not torch.allclose(own, saved, atol=_CLOSE):
            raise InputError(
                f"{type(self.model).__name__}.{method} plays otherwise than the policy's network says; "
                "save a torch module that gives the logits that it plays by."
            )


class ActorCritic(PolicyActor):
    def score(self, seen: Tensor, mask: Tensor, state: Tensor) -> Scored:
        policy, inputs = self.model, self.inputs(seen, mask)
        if not type(policy).__module__.startswith(("stable_baselines3.", "sb3_contrib.")):
            return policy.get_distribution(inputs).distribution.logits, state
        # Without the distribution's own arithmetic, the graph needs no opset that game engines lack.
        return policy.action_net(
            policy.mlp_extractor.forward_actor(policy.pi_features_extractor(inputs))
        ), state

    def payoff(self, seen: Tensor) -> Tensor:
        kind, reward = self.game.result_kind, self.model.predict_values(self.inputs(seen, seen)).float()
        payoff: Tensor = (kind.zero + kind.unit * reward).clamp(kind.low, kind.high)
        return payoff

    def examine(self, seen: Tensor, mask: Tensor, state: Tensor, scores: Tensor) -> None:
        super().examine(seen, mask, state, scores)
        log_chances = self.model(self.inputs(seen, mask), deterministic=True)[2]
        self._agree("forward", log_chances, scores.log_softmax(1).amax(1))


class RecurrentActorCritic(PolicyActor):
    """The state is each layer's hidden values, then each layer's cells."""

    def __init__(self, model: BasePolicy, game: Game[Any], normalizer: VecNormalize | None) -> None:
        super().__init__(model, game, normalizer)
        self.layers, self.width = self.model.lstm_actor.num_layers, self.model.lstm_actor.hidden_size
        self.state_size = 2 * self.layers * self.width

    def score(self, seen: Tensor, mask: Tensor, state: Tensor) -> Scored:
        """Its own `get_distribution` branches on its inputs, so it cannot be exported."""
        policy = self.model
        features = policy.pi_features_extractor(self.inputs(seen, mask))
        latent, after = policy.lstm_actor(features[None], self._unpacked(state))
        logits = policy.action_net(policy.mlp_extractor.forward_actor(latent[0]))
        return logits, torch.cat(after).transpose(0, 1).reshape(-1, self.state_size)

    def examine(self, seen: Tensor, mask: Tensor, state: Tensor, scores: Tensor) -> None:
        starts = seen.new_zeros(len(seen))
        own, _ = self.model.get_distribution(self.inputs(seen, mask), self._unpacked(state), starts)
        self._agree("get_distribution", own.distribution.logits, scores.log_softmax(1))

    def _unpacked(self, state: Tensor) -> tuple[Tensor, Tensor]:
        stacked = state.reshape(-1, 2 * self.layers, self.width).transpose(0, 1).contiguous()
        return stacked[: self.layers], stacked[self.layers :]


class Greedy(PolicyActor):
    output = "values"

    def score(self, seen: Tensor, mask: Tensor, state: Tensor) -> Scored:
        policy, inputs = self.model, self.inputs(seen, mask)
        if isinstance(policy, DQNPolicy):
            return policy.q_net(inputs), state
        if isinstance(policy, QRDQNPolicy):
            return policy.quantile_net(inputs).mean(dim=1), state
        return policy.action_net(policy.features_extractor(inputs)), state


def actor_for(policy: BasePolicy, game: Game[Any], normalizer: VecNormalize | None) -> PolicyActor:
    if isinstance(policy, RecurrentActorCriticPolicy):
        return RecurrentActorCritic(policy, game, normalizer)
    if isinstance(policy, ActorCriticPolicy | MaskableActorCriticPolicy):
        return ActorCritic(policy, game, normalizer)
    if isinstance(policy, DQNPolicy | QRDQNPolicy | ARSPolicy):
        return Greedy(policy, game, normalizer)
    raise InputError(f"A {type(policy).__name__} cannot be saved; give a torch module that gives its logits.")
