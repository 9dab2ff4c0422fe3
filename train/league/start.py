"""What a run begins with: an agent's weights, an agent to imitate, or nothing."""

import contextlib
from typing import NamedTuple

from bidzoo.agents import Agent, load_for
from bidzoo.agents.networks.general import GeneralNetwork
from bidzoo.agents.networks.perceptron import Network
from bidzoo.agents.onnx_agent import OnnxAgent
from bidzoo.agents.outside.checks import forgetful
from bidzoo.envs import InputError
from bidzoo.support.arrays import Array
from bidzoo.train.league.config import Config
from bidzoo.train.league.networks.design import Design
from bidzoo.train.league.networks.general import General
from bidzoo.train.league.networks.perceptron import Perceptron, Ramps
from bidzoo.train.league.settings import SCRATCH, Settings


class Start(NamedTuple):
    teacher: Agent | None = None
    network: Network | GeneralNetwork | None = None

    def design(self, config: Config, sample: Array) -> Design:
        """`sample` holds observations from the run's games."""
        if isinstance(self.network, Network):
            return Perceptron(config, Ramps.of_network(self.network, sample))
        if self.network or config.settings.general:
            return General(config)
        return Perceptron(config, Ramps.for_game(config.game, sample))


def read_start(config: Config, agent: Agent | None = None) -> Start:
    """`agent` takes the place of the one that the settings name."""
    if agent is None and config.settings.start == SCRATCH:
        return Start()
    agent = agent or load_for(config.settings.start, config.game)
    network = own_network(agent)
    return Start(network=network) if network and _fits(network, config.settings) else Start(forgetful(agent))


def own_network(agent: Agent | None) -> Network | GeneralNetwork | None:
    """The agent's weights, if bidzoo trained it."""
    if isinstance(agent, OnnxAgent):
        with contextlib.suppress(InputError):
            return GeneralNetwork.from_onnx(agent.model, agent.name) or agent.network()
    return None


def _fits(network: Network | GeneralNetwork, settings: Settings) -> bool:
    """Whether a run with these settings can go on from it. A general network stays one."""
    if isinstance(network, GeneralNetwork):
        return not settings.spread
    wanted = settings.lowest_bid if settings.spread else None
    same_head = (network.hill.lowest if network.hill else None) == wanted
    return same_head and not settings.general and len(network.layers) > 1
