"""Self-play PPO in RLlib, through its PettingZoo wrapper. Every seat shares one network."""

import importlib

import local_ray  # before Ray, which reads its settings on import
import torch
from common import arguments, report
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.columns import Columns
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv
from ray.tune.registry import register_env


class MaskedPolicy(TorchRLModule, ValueFunctionAPI):
    def setup(self):
        size = self.observation_space["observation"].shape[0]
        self.actor, self.critic = (
            torch.nn.Sequential(torch.nn.Linear(size, 64), torch.nn.Tanh(), torch.nn.Linear(64, outputs))
            for outputs in (int(self.action_space.n), 1)
        )

    def logits(self, seen, masks):
        return self.actor(seen).masked_fill(masks == 0, -1e9)

    def _forward(self, batch, **_):
        seen = batch[Columns.OBS]
        return {Columns.ACTION_DIST_INPUTS: self.logits(seen["observation"], seen["action_mask"])}

    def compute_values(self, batch, embeddings=None):
        return self.critic(batch[Columns.OBS]["observation"]).squeeze(-1)


args = arguments(__doc__, steps=30_000)
game = importlib.import_module(f"bidzoo.envs.{args.game}_v0")

with local_ray.running():
    register_env(args.game, lambda _: PettingZooEnv(game.env(illegal="raise")))
    algorithm = (
        PPOConfig()
        .environment(args.game, disable_env_checking=True)  # its check plays a move without the mask
        .env_runners(num_env_runners=0, batch_mode="complete_episodes")
        .multi_agent(policies={"shared"}, policy_mapping_fn=lambda *_, **__: "shared")
        .rl_module(rl_module_spec=RLModuleSpec(MaskedPolicy))
        .training(gamma=1.0, lambda_=0.95, lr=1e-3, train_batch_size=1000, minibatch_size=250, num_epochs=10)
        .debugging(seed=0)
        .build_algo()
    )
    steps = 0
    while steps < args.steps:
        steps = int(algorithm.train()["num_env_steps_sampled_lifetime"])
    report(args.game, steps, algorithm.get_module("shared").logits)
    algorithm.stop()
