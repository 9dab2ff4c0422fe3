"""For people with their own Stable-Baselines3 code: `vec_env` and `save_agent`."""
