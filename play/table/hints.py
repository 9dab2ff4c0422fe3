"""What a strong agent would do in the person's place. It is given their view, and so no secret."""

import numpy as np

from bidzoo.agents import Agent
from bidzoo.envs import Position
from bidzoo.envs.positions import state_from
from bidzoo.play.table.stories import Json

_MOST_CHOICES = 4
_LEAST_CHANCE = 0.02


def hint(agent: Agent, name: str, view: Position, seat: int) -> Json:
    if name == "random":
        return {
            "text": f"No agent that comes with {agent.game.id} plays well enough to advise.",
            "choices": [],
        }
    odds = chances(agent, view, seat)
    best, *others = sorted(odds, key=odds.__getitem__, reverse=True)[:_MOST_CHOICES]
    shown = [best, *(action for action in others if odds[action] >= _LEAST_CHANCE)]
    text = f"The {name} would {best}." if odds[best] > 0.9 else f"The {name} would mix its play:"
    return {"text": text, "choices": [{"action": action, "chance": odds[action]} for action in shown]}


def chances(agent: Agent, view: Position, seat: int) -> dict[str, float]:
    game = agent.game
    state = state_from(game, view, seed=0)
    seen = game.observe(state, seat, asked=True)
    [row] = agent.probabilities(seen["observation"][np.newaxis], seen["action_mask"][np.newaxis])
    return {action: float(row[number]) for action, number in game.legal_actions(state, seat, True).items()}
