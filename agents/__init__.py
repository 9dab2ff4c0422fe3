"""What plays: heuristics, ONNX policies and the shipped champions."""

import os

from bidzoo.agents.answers import BadPolicyError
from bidzoo.agents.base import Agent
from bidzoo.agents.loading import load, load_for
from bidzoo.agents.outside.checks import forgetful, vetted
from bidzoo.agents.seated import Decisions, SeatedAgent
from bidzoo.agents.seating import OUTSIDER, Seating
from bidzoo.agents.versus.gym import gym_env

__all__ = [
    "OUTSIDER",
    "Agent",
    "BadPolicyError",
    "Decisions",
    "SeatedAgent",
    "Seating",
    "forgetful",
    "gym_env",
    "load",
    "load_for",
    "vetted",
]

# onnxruntime reports usage to its makers unless this is set first. Nothing above imports it yet.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
