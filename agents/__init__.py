"""What plays: heuristics, ONNX policies and the shipped champions."""

from bidzoo.agents.base import Agent
from bidzoo.agents.gym import gym_env
from bidzoo.agents.loading import load, load_for

__all__ = ["Agent", "gym_env", "load", "load_for"]
