"""Real decisions from every phase of a game, with an agent's answers: test vectors for a port."""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from bidzoo.agents.base import Agent, RandomAgent
from bidzoo.agents.networks.outputs import CRITIC
from bidzoo.agents.onnx_agent import OnnxAgent
from bidzoo.agents.outside.checks import forgetful
from bidzoo.envs import Batch, Game
from bidzoo.envs.positions import view_of
from bidzoo.play.frontends.export.base import export_of
from bidzoo.support.arrays import Array

_GAMES = 64
_STRAY_SHARE = 0.2  # of random moves, which reach positions that a sharp agent never does


def sample_decisions(agent: Agent, count: int, seed: int = 0) -> list[dict[str, Any]]:
    """`count` decisions, shared as evenly as play allows among the phases and events that occur."""
    game, rng = agent.game, np.random.default_rng(seed)
    by_phase = defaultdict(list)
    for states, observations, masks in itertools.islice(_play(forgetful(agent), rng), max(200, count // 16)):
        for row, phase in enumerate(phases_of(game, observations)):
            by_phase[phase].append((states[row : row + 1], observations[row], masks[row]))
    shuffled = [[met[at] for at in rng.permutation(len(met))] for _, met in sorted(by_phase.items())]
    in_turn = filter(None, itertools.chain.from_iterable(itertools.zip_longest(*shuffled)))
    cases = [_described(forgetful(agent), *decision) for decision in itertools.islice(in_turn, count)]
    if isinstance(agent, OnnxAgent) and agent.seated:
        _carry_state(agent, cases)
    elif isinstance(agent, OnnxAgent) and agent.has_critic:
        values = agent.values(np.array([case["observation"] for case in cases], np.float32))
        for case, value in zip(cases, _shortest(values), strict=True):
            case[CRITIC] = value
    return cases


def phases_of(game: Game[Any], observations: Array) -> list[str]:
    """A label for each observation, such as "phase.bid event.recount", or ""."""
    names, prefixes = np.array(game.observation_names), export_of(game).phase_facts
    telling = np.array([name.startswith(prefixes) for name in names])
    return [" ".join(names[telling & (seen != 0)]) for seen in observations]


def _play(agent: Agent, rng: np.random.Generator) -> Iterator[tuple[Array, Array, Array]]:
    batch, stray = Batch(agent.game, _GAMES, illegal="raise"), RandomAgent(agent.game, "random")
    seen, masks, *_ = batch.reset(seed=int(rng.integers(2**32)))
    while True:
        yield batch.states.copy(), seen, masks
        actions = np.where(
            rng.random(_GAMES) < _STRAY_SHARE, stray.sample(seen, masks, rng), agent.sample(seen, masks, rng)
        )
        seen, masks, *_ = batch.step(actions)


def _described(agent: Agent, state: Array, observation: Array, mask: Array) -> dict[str, Any]:
    seat = int(state["seat"][0])
    return {
        "seat": seat,
        "view": view_of(agent.game, state, seat),
        "legal": agent.game.legal_actions(state, seat, asked=True),
        "observation": _shortest(observation),
        "action_mask": mask.tolist(),
        "probabilities": _shortest(agent.probabilities(observation[None], mask[None])[0]),
    }


def _carry_state(agent: OnnxAgent, cases: list[dict[str, Any]]) -> None:
    """Answer the cases again as one seat's run of decisions, so that a port meets states other than zeros."""
    state = np.zeros((1, agent.state_size), np.float32)
    for case in cases:
        seen, mask = (np.array([case[name]], np.float32) for name in ("observation", "action_mask"))
        case["state"] = _shortest(state[0])
        chances, state = agent.run_with_state(seen, mask, state)
        case["probabilities"], case["next_state"] = _shortest(np.asarray(chances)[0]), _shortest(state[0])


def _shortest(values: Array) -> list[float]:
    """The shortest decimals that read back as the same float32."""
    return [float(str(value)) if value % 1 else int(value) for value in values.astype(np.float32)]
