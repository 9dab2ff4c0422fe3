"""Stock MaskablePPO on the Gymnasium environment: one learner against two opponents."""

from common import arguments, report
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env

from bidzoo.agents import gym_env

args = arguments(__doc__, steps=30_000)

# MaskablePPO finds the environment's action_masks() by itself.
envs = make_vec_env(lambda: gym_env(args.game, opponents=["random", "expert"], illegal="raise"), 8, seed=0)
model = MaskablePPO("MlpPolicy", envs, n_steps=128, batch_size=256, gamma=1.0, learning_rate=1e-3, seed=0)
model.learn(args.steps)

report(
    args.game,
    model.num_timesteps,
    lambda seen, masks: model.policy.get_distribution(seen, masks).distribution.logits,
)
