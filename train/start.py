"""What a run begins with: an agent's weights, an agent to imitate, or nothing."""

import contextlib
from typing import NamedTuple

from bidzoo.agents import Agent, load_for
from bidzoo.agents.boundary import forgetful
from bidzoo.agents.general import GeneralNetwork
from bidzoo.agents.network import Network
from bidzoo.agents.onnx_agent import OnnxAgent
from bidzoo.envs import InputError
from bidzoo.train.settings import Config

SCRATCH = "scratch"


class Start(NamedTuple):
    teacher: Agent | None = None
    network: Network | GeneralNetwork | None = None


def read_start(config: Config, agent: Agent | None = None) -> Start:
    """`agent` takes the place of the one that the settings name."""
    if agent is None and config.settings.start == SCRATCH:
        return Start()
    agent = agent or load_for(config.settings.start, config.game)
    network = own_network(agent)
    if network is None or (config.settings.general and isinstance(network, Network)):
        return Start(teacher=forgetful(agent))
    return Start(network=network)


def own_network(agent: Agent | None) -> Network | GeneralNetwork | None:
    """The agent's weights, if training can go on from them."""
    if isinstance(agent, OnnxAgent):
        with contextlib.suppress(InputError):
            return GeneralNetwork.from_onnx(agent.model, agent.name) or agent.network()
    return None
