"""What a strong agent would do in the person's place. It is given their view, and so no secret."""

import copy

import numpy as np

from bidzoo.agents import Agent
from bidzoo.envs import Position
from bidzoo.envs.positions import state_from
from bidzoo.play.table.stories import Json

_MOST_CHOICES = 4
_LEAST_CHANCE = 0.02


def hint(agent: Agent, name: str, view: Position, seat: int) -> Json:
    phase = view.get("auction", {}).get("phase")
    if phase == "call":
        return {"text": f"The {name} {_challenge_rule(agent, view, seat)}.", "choices": []}
    chances = _chances(agent, view, seat)
    best, *others = sorted(chances, key=chances.__getitem__, reverse=True)[:_MOST_CHOICES]
    shown = [best, *(action for action in others if chances[action] >= _LEAST_CHANCE)]
    text = f"The {name} would {best}." if chances[best] > 0.9 else f"The {name} would mix its play:"
    if phase == "ask":
        text = f"It cannot know your best subject. With this seat's dealt skills, t{text[1:]}"
    return {"text": text, "choices": [{"action": action, "chance": chances[action]} for action in shown]}


def _chances(agent: Agent, view: Position, seat: int) -> dict[str, float]:
    game = agent.game
    state = state_from(game, view, seed=0)
    seen = game.observe(state, seat, asked=True)
    [row] = agent.probabilities(seen["observation"][np.newaxis], seen["action_mask"][np.newaxis])
    return {action: float(row[number]) for action, number in game.legal_actions(state, seat, True).items()}


def _challenge_rule(agent: Agent, view: Position, seat: int) -> str:
    """An agent calls by its confidence, and only the person knows theirs."""
    view, least = copy.deepcopy(view), None
    for confidence in range(100, -1, -5):
        view["players"][seat]["confidence"] = confidence
        if _chances(agent, view, seat)["challenge"] < 0.5:
            break
        least = confidence
    if least is None:
        return "would pass, even if sure of the answer"
    return f"would challenge if at least {least}% sure" if least else "would challenge, even on a guess"
