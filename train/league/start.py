"""What a run begins with: an agent's weights, an agent to imitate, or nothing."""

import contextlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from torch import Tensor

from bidzoo.agents import Agent, load_for
from bidzoo.agents.networks.general import GeneralNetwork
from bidzoo.agents.networks.perceptron import Network
from bidzoo.agents.onnx_agent import OnnxAgent
from bidzoo.agents.outside.checks import forgetful
from bidzoo.envs import InputError
from bidzoo.train.league.settings import Config
from bidzoo.train.runs.checkpoint import read_checkpoint
from bidzoo.train.runs.folder import RunFolder

SCRATCH = "scratch"


class Start(NamedTuple):
    teacher: Agent | None = None
    network: Network | GeneralNetwork | None = None
    critic: Mapping[str, Tensor] | None = None
    """A general network's, if the start is a run's folder. No agent file holds one."""


def read_start(config: Config, agent: Agent | None = None) -> Start:
    """`agent` takes the place of the one that the settings name."""
    if agent is None and config.settings.start == SCRATCH:
        return Start()
    checkpoint = None if agent else RunFolder(Path(config.settings.start)).checkpoint
    agent = agent or load_for(config.settings.start, config.game)
    network = own_network(agent)
    if network is None or (config.settings.general and isinstance(network, Network)):
        return Start(teacher=forgetful(agent))
    if isinstance(network, GeneralNetwork) and checkpoint and os.path.isfile(checkpoint):
        policy = read_checkpoint(checkpoint)["trainer"]["learners"][0]["policy"]
        return Start(
            None, network, {name: value for name, value in policy.items() if name.startswith("critic.")}
        )
    return Start(network=network)


def own_network(agent: Agent | None) -> Network | GeneralNetwork | None:
    """The agent's weights, if training can go on from them."""
    if isinstance(agent, OnnxAgent):
        with contextlib.suppress(InputError):
            return GeneralNetwork.from_onnx(agent.model, agent.name) or agent.network()
    return None
