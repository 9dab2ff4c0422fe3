"""A check that a general network holds its own under the rules at hand, with the expert to fall back on.

Under a few rules a table of identical experts is a trap that training does not find the way out of.
"""

import functools
import json
import math
from pathlib import Path
from typing import Any

import numpy as np

from bidzoo.agents.base import Agent
from bidzoo.agents.heuristics import resolve_expert, roster_of
from bidzoo.agents.networks.general import GeneralNetwork, architecture_of
from bidzoo.agents.onnx_agent import OnnxAgent, describe
from bidzoo.agents.seating import Seating
from bidzoo.envs import Batch, Game
from bidzoo.envs.wins import scored_by_win, win_shares
from bidzoo.support.arrays import Array

GAMES = 1200  # a multiple of every number of players
_SEED = 77_077


def rehearsed(game: Game[Any], name: str, path: Path) -> OnnxAgent:
    """The agent in `path`, which plays as `expert` if its network loses to experts and that does better."""
    agent = OnnxAgent(game, name, path.read_bytes())
    network = GeneralNetwork.from_onnx(agent.model, name)
    if network is None or not architecture_of(game).knows_expert or network.outside(game):
        return agent
    needs_expert = _needs_expert(type(game), json.dumps(game.options.as_json()), path)
    return _as_expert(agent) if needs_expert else agent


@functools.lru_cache(1024)
def _needs_expert(kind: type[Game[Any]], rules: str, path: Path) -> bool:
    game = kind(**json.loads(rules))
    agent = OnnxAgent.open(game, path)
    shares = _shares(game, agent)
    if shares.mean() + shares.std() / math.sqrt(len(shares)) >= 1 / game.players - 1e-9:
        return False
    return bool(_shares(game, _as_expert(agent)).mean() > shares.mean())


def _as_expert(agent: OnnxAgent) -> OnnxAgent:
    network = GeneralNetwork.from_onnx(agent.model, agent.name)
    assert network is not None
    model = network.to_onnx(agent.game, as_expert=True)
    describe(model, agent.game)
    return OnnxAgent(agent.game, agent.name, model.SerializeToString())


def _shares(game: Game[Any], agent: Agent) -> Array:
    """Of each deal against a table of experts, as a mean over the seats."""
    expert = roster_of(game).players[resolve_expert("expert", game)](game)
    deals, seats = np.divmod(np.arange(GAMES), game.players)
    seating = Seating(game, [expert, agent], seats[:, None] == np.arange(game.players))
    batch, rng = Batch(scored_by_win(game), GAMES, autoreset=False), np.random.default_rng(_SEED)
    step, rewards = batch.reset(seeds=_SEED + deals), np.zeros((GAMES, game.players))
    while len(rows := np.flatnonzero(~step.done)):
        actions = np.zeros(GAMES, np.int64)
        actions[rows] = seating.sample(
            batch.states, step.observation[rows], step.action_mask[rows], rng, rows
        )
        step = batch.step(actions)
        rewards += step.rewards
    by_deal: Array = win_shares(rewards)[np.arange(GAMES), seats].reshape(-1, game.players).mean(axis=1)
    return by_deal
