"""Short views of Presidency. They may hold a real game's own cards and categories, and a longer row."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from bidzoo.envs import InputError, Position
from bidzoo.envs.presidency_v0.board import STATES
from bidzoo.envs.presidency_v0.observation import LOT_VOTES
from bidzoo.envs.presidency_v0.state import CATEGORIES
from bidzoo.play.frontends.short_views.base import Asker, Chances, Decision, ShortViews
from bidzoo.play.frontends.short_views.presidency.completion import Completion
from bidzoo.play.frontends.short_views.presidency.schema import EXAMPLES, PresidencyView
from bidzoo.play.frontends.short_views.presidency.trivia import split_question
from bidzoo.support.arrays import Array


class PresidencyViews(ShortViews):
    schema = PresidencyView
    examples = EXAMPLES

    def complete(self, view: Mapping[str, Any], seat: int) -> Position:
        return Completion(self.game.options, view, seat).completed()

    def state(self, completed: Position) -> Array:
        return super().state(completed | {"row": completed["row"][: self.game.options.row_size]})

    def check_defaults(self, completed: Position, seat: int, state: Array) -> None:
        """`complete` has refused what it cannot fill."""

    def decision(self, view: Mapping[str, Any], seat: int) -> Decision:
        """The offers are the first of a longer row, but a blind bid is for all of it."""
        decision = super().decision(view, seat)
        if decision.view["event"] == "super_tuesday":
            lot = self.game.observation_names.index("lot.votes")
            for code in self._unseen(decision):
                decision.observation[lot] += np.float32(STATES[code].votes) * np.float32(1 / LOT_VOTES)
        return decision

    def weigh(self, decision: Decision, ask: Asker) -> Chances:
        """A pick from a longer row is weighed in heats: the favourite so far meets the next states."""
        weights, size, view = ask(decision), self.game.options.row_size, decision.view
        unseen = self._unseen(decision) if f"pick {view['row'][0]}" in weights else []
        if not unseen:
            return weights
        if size == 1:
            raise InputError("row must hold 1 state to pick from, since the rules have row_size=1.")
        for first in range(0, len(unseen), size - 1):
            favourite = max(weights, key=weights.__getitem__)
            row = [favourite.removeprefix("pick "), *unseen[first : first + size - 1]]
            heat = ask(self._with_row(decision, row))
            stays, before = heat.pop(favourite), weights[favourite]
            weights = {name: weight * stays for name, weight in weights.items()}
            weights |= {name: chance * before for name, chance in heat.items()}
        total = sum(weights.values())
        return {name: weight / total for name, weight in weights.items()}

    def meanings(self, name: str) -> list[str]:
        """`ask hard`, and `ask sports hard`, stand for a hard question of any category."""
        question = split_question(name.removeprefix("ask ")) if name.startswith("ask ") else None
        if question is None:
            return []
        category, difficulty = question
        return [f"ask {ours} {difficulty}" for ours in ([category] if category in CATEGORIES else CATEGORIES)]

    def _unseen(self, decision: Decision) -> list[str]:
        row: list[str] = decision.view["row"]
        return row[self.game.options.row_size :]

    def _with_row(self, decision: Decision, row: list[str]) -> Decision:
        view: Position = {**decision.view, "row": row}
        state, seat = self.state(view), int(view["initiator"])
        seen = self.game.observe(state, seat, asked=True)
        return Decision(
            view, seen["observation"], seen["action_mask"], self.game.legal_actions(state, seat, True)
        )
