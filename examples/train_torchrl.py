"""Self-play PPO in TorchRL, through its PettingZoo wrapper. Every seat shares one network."""

import importlib

import torch
from common import arguments, report
from tensordict.nn import TensorDictModule
from torchrl.envs import PettingZooWrapper
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

args = arguments(__doc__, steps=10_000)
torch.manual_seed(0)

table = importlib.import_module(f"bidzoo.envs.{args.game}_v0").parallel_env(illegal="raise")
env = PettingZooWrapper(table, categorical_actions=True, seed=0)

# The wrapper stacks the seats in the group "player". One that is not asked can only wait, so its
# steps train the critic and leave the policy alone.
SEEN, MASK = ("player", "observation", "observation"), ("player", "action_mask")
LOGITS, VALUE = ("player", "logits"), ("player", "value")
size = len(table.observation_names)
network = MLP(size, int(table.action_space("player_0").n), num_cells=[64, 64])
critic = TensorDictModule(MLP(size, 1, num_cells=[64, 64]), [SEEN], [VALUE])
policy = ProbabilisticActor(
    TensorDictModule(network, [SEEN], [LOGITS]),
    in_keys={"logits": LOGITS, "mask": MASK},
    out_keys=[env.action_key],
    distribution_class=MaskedCategorical,
    return_log_prob=True,
)

keys = {name: ("player", name) for name in ("reward", "done", "terminated")} | {"value": VALUE}
advantage = GAE(gamma=1.0, lmbda=0.95, value_network=critic)
advantage.set_keys(**keys)
objective = ClipPPOLoss(policy, critic)
objective.set_keys(action=env.action_key, **keys)
optimiser = torch.optim.Adam(objective.parameters(), lr=1e-3)

steps = 0
while steps < args.steps:
    with torch.no_grad():
        rollout = advantage(env.rollout(500, policy, break_when_any_done=False))
    steps += len(rollout)
    for _ in range(10):
        losses = objective(rollout)
        optimiser.zero_grad()
        (losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]).backward()
        optimiser.step()

report(args.game, steps, lambda seen, masks: network(seen).masked_fill(~masks, -torch.inf))
