"""One request to an agent that remembers. Its memory comes with the request, and leaves with the reply."""

import itertools
import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from bidzoo.agents import Agent
from bidzoo.agents.answers import BadPolicyError
from bidzoo.agents.seating import OUTSIDER, Seating
from bidzoo.envs import Game, InputError
from bidzoo.play.frontends.server.guard import MAX_BODY_BYTES
from bidzoo.play.frontends.short_views import Decision, ShortViews
from bidzoo.play.frontends.short_views.base import Chances, by_name
from bidzoo.support import fields
from bidzoo.support.arrays import Array

MAX_EVENTS = 300  # a seat that sits out the longest tie is told about 200
MAX_MEMORY_BYTES = MAX_BODY_BYTES * 3 // 4  # it has to come back, with a view and events
_PRACTICE_ROUNDS = 30


class Visit:
    def __init__(
        self, agent: Agent, views: ShortViews, seat: int, memory: object, events: Sequence[object]
    ) -> None:
        self._agent, self._views, self._seat, self._carried = agent, views, seat, memory
        listed = fields.listing(events, "events", 0, MAX_EVENTS)
        self._events = [views.read_event(event, f"events[{at}]") for at, event in enumerate(listed)]
        self.memory: dict[str, Any] | None = None
        """As it is after the decision."""

    def ask(self, decision: Decision) -> Chances:
        """Each call starts from the memory that came, so a decision that takes several counts once."""
        seat = self._seat
        seating = _seated(self._agent, self._views.game, seat)
        try:
            self._catch_up(seating)
            seen, mask = decision.observation, decision.mask
            chances = seating.probabilities(self._state_of(decision), seen[None], mask[None])[0]
            self.memory = seating.write_memory(0, seat)
        finally:
            seating.leave()
        if len(json.dumps(self.memory)) > MAX_MEMORY_BYTES:
            limit = f"the {MAX_MEMORY_BYTES:,} bytes that a caller can carry"
            raise BadPolicyError(f"The memory of {self._agent.name} is larger than {limit}.")
        return by_name(decision, chances)

    def _state_of(self, decision: Decision) -> Array:
        """With this seat next, as an agent that looks ahead needs. The choices before its own stay sealed."""
        game, state = self._views.game, self._views.state(decision.view)
        while (earlier := int(state["seat"][0])) != self._seat:
            game.act(state, min(game.legal_actions(state, earlier, asked=True).values()))
        return state

    def _catch_up(self, seating: Seating) -> None:
        if self._carried is not None:
            seating.read_memory(0, self._seat, self._carried)
        elif not self._events or self._events[0]["type"] != "start":
            seating.restart(0, self._seat)
        for at, event in enumerate(self._events):
            if event["type"] == "start":
                seating.restart(0, self._seat)
            try:
                seating.tell(0, self._seat, [event])
            except BadPolicyError as error:  # not every game checks all that an event holds
                raise InputError(f"events[{at}] could not be taken in. {error}") from None


def ask_once(agent: Agent) -> None:
    """For what it puts off until its first decision."""
    state = agent.game.deal(0)
    with _seated(agent, agent.game, int(state["seat"][0])) as seating:
        seating.begin(state)
        seating.act(state, np.random.default_rng(0))


def practise(agent: Agent) -> None:
    """Play a few games against rivals that are easy to read, to run what a blank memory does not reach."""
    game, rng, deals = agent.game, np.random.default_rng(0), map(agent.game.deal, itertools.count())
    with _seated(agent, game, 0) as seating:
        state = game.blank_states(1)
        for _ in range(_PRACTICE_ROUNDS * game.players):
            if not state["asked"][0]:
                seating.begin(state := next(deals))
            seat = int(state["seat"][0])
            lowest = sorted(game.legal_actions(state, seat, asked=True).values())[:2]
            action = int(rng.choice(lowest)) if seat else seating.act(state, rng)
            game.act(state, action)
            seating.inform(state, [action])


def _seated(agent: Agent, game: Game[Any], seat: int) -> Seating:
    return Seating(game, [agent], [[0 if other == seat else OUTSIDER for other in range(game.players)]])
