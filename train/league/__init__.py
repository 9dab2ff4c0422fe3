"""The trainer: masked PPO at tables of itself, opponents, past snapshots and an exploiter."""
