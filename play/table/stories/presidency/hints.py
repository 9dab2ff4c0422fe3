"""Hints where an agent goes by its dealt skill, and only the person knows their own."""

import copy

from bidzoo.agents import Agent
from bidzoo.envs import Position
from bidzoo.play.table.hints import chances
from bidzoo.play.table.stories.base import Json


def question_hint(usual: Json) -> Json:
    text = f"It cannot know your best subject. With this seat's dealt skills, t{usual['text'][1:]}"
    return usual | {"text": text}


def challenge_hint(agent: Agent, name: str, view: Position, seat: int) -> Json:
    view, least = copy.deepcopy(view), None
    for confidence in range(100, -1, -5):
        view["players"][seat]["confidence"] = confidence
        if chances(agent, view, seat)["challenge"] < 0.5:
            break
        least = confidence
    if least is None:
        rule = "would pass, even if sure of the answer"
    else:
        rule = f"would challenge if at least {least}% sure" if least else "would challenge, even on a guess"
    return {"text": f"The {name} {rule}.", "choices": []}
