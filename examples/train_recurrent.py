"""A small recurrent policy that learns to read its rivals over a series of Paper auctions.

It is trained by a plain actor-critic loop, because sb3-contrib's RecurrentPPO cannot mask actions.
"""

import argparse

import torch
from torch import nn

from bidzoo.agents import load_for
from bidzoo.eval import measure_series
from bidzoo.train import save_agent, vec_env

RIVALS = [f"crowd/{name}" for name in ("six", "double", "quadruple", "bargain", "early", "big_game")]
SERIES, TABLES, HORIZON, WIDTH, DISCOUNT, TRACE = 4, 256, 12, 64, 0.9, 0.9

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=2_000_000, help="steps to train for (default: %(default)s)")
parser.add_argument("--out", default="recurrent.onnx", help="the agent file (default: %(default)s)")
args = parser.parse_args()
torch.manual_seed(0)
torch.set_num_threads(1)

# An episode is a series. Each tuple in the pool is a whole table, so both rivals bid alike.
env = vec_env("paper_auction", TABLES, {(name, name): 1 for name in RIVALS}, series=SERIES, seed=0)
game = env.game


class Policy(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.read = nn.Sequential(nn.Linear(game.observation_size, WIDTH), nn.LayerNorm(WIDTH), nn.ReLU())
        self.remember = nn.GRUCell(WIDTH, WIDTH)
        self.decide = nn.Sequential(
            nn.Linear(2 * WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, game.action_count + 1)
        )

    def forward(self, observation: torch.Tensor, state: torch.Tensor) -> tuple[torch.Tensor, ...]:
        """The logits first and the state last, as `save_agent` expects."""
        features = self.read(observation)
        state = self.remember(features, state)
        scores = self.decide(torch.cat([features, state], dim=1))
        return scores[:, :-1], scores[:, -1], state


policy = Policy()
optimizer = torch.optim.Adam(policy.parameters(), lr=4e-3)
seen, state = torch.tensor(env.reset()), torch.zeros(TABLES, WIDTH)
updates = max(args.steps // (TABLES * HORIZON), 1)
for update in range(updates):
    rollout, state = [], state.detach()
    for _ in range(HORIZON):
        logits, value, state = policy(seen, state)
        choice = torch.distributions.Categorical(logits=logits.where(torch.tensor(env.action_masks()), -1e9))
        action = choice.sample()
        seen, reward, done = map(torch.tensor, env.step(action.numpy())[:3])
        state = state * ~done[:, None]  # wiped between series, as it is in a saved agent
        rollout.append((choice.log_prob(action), choice.entropy(), value, reward, ~done))

    later, advantage, loss = policy(seen, state)[1].detach(), 0, 0
    for log_chance, entropy, value, reward, going in reversed(rollout):
        advantage = reward + DISCOUNT * going * (later + TRACE * advantage) - value.detach()
        later = value.detach()
        bonus = 0.04 * (1 - update / updates) * entropy
        loss += (0.5 * (value - later - advantage) ** 2 - advantage * log_chance - bonus).mean()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    if update % 50 == 0:
        print(f"Update {update:,} of {updates:,}", flush=True)

agent = save_agent(policy, args.out, game, state_size=WIDTH)
print(f"Saved {args.out}. Its win share in each game of a series:")
results = {name: measure_series(game, agent, load_for(name, game), 6000, SERIES).by_game for name in RIVALS}
for name, shares in (results | {"mean": torch.tensor([*results.values()]).mean(dim=0)}).items():
    print(f"{name:16}", *(f"{share:.2f}" for share in shares))
