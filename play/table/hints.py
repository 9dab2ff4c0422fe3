"""What a strong agent would do in the person's place. It is given their view, and so no secret."""

from collections.abc import Callable, Mapping

import numpy as np

from bidzoo.agents import Agent
from bidzoo.envs import Position
from bidzoo.envs.positions import state_from
from bidzoo.play.table.stories import Json

_MOST_CHOICES = 4
_LEAST_CHANCE = 0.02


def hint(odds: Mapping[str, float], adviser: str, in_words: Callable[[str], str]) -> Json:
    best, *others = sorted(odds, key=odds.__getitem__, reverse=True)[:_MOST_CHOICES]
    shown = [best, *(action for action in others if odds[action] >= _LEAST_CHANCE)]
    text = f"The {adviser} would {in_words(best) + '.' if odds[best] > 0.9 else 'mix its play:'}"
    choices = [{"action": action, "words": in_words(action), "chance": odds[action]} for action in shown]
    return {"text": text, "choices": choices}


def chances(agent: Agent, view: Position, seat: int) -> dict[str, float]:
    game = agent.game
    state = state_from(game, view, seed=0)
    seen = game.observe(state, seat, asked=True)
    [row] = agent.probabilities(seen["observation"][np.newaxis], seen["action_mask"][np.newaxis])
    return {action: float(row[number]) for action, number in game.legal_actions(state, seat, True).items()}
