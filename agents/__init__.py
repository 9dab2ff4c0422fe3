"""What plays: heuristics, ONNX policies and the shipped champions."""

import os

from bidzoo.agents.base import Agent
from bidzoo.agents.gym import gym_env
from bidzoo.agents.loading import load, load_for

__all__ = ["Agent", "gym_env", "load", "load_for"]

# onnxruntime reports usage to its makers unless this is set first. Nothing above imports it yet.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
