"""From a view to a decision, and from an agent's answer to chances by name."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np

from bidzoo.agents import Agent, vetted
from bidzoo.envs import Game, InputError, Position
from bidzoo.envs.engine import sets
from bidzoo.envs.positions import state_from, view_of
from bidzoo.envs.seats import named
from bidzoo.support import fields
from bidzoo.support.arrays import Array
from bidzoo.support.errors import shown

NO_CHANCE = 1e-30  # near where float32 ends
_OTHER_DEALS = 12

Chances = dict[str, float]


class Decision(NamedTuple):
    """What one seat faces."""

    view: Position
    """As it was completed."""
    observation: Array
    """(elements,)"""
    mask: Array
    """(actions,)"""
    legal: dict[str, int]
    """The legal actions' ids, by name."""


Asker = Callable[[Decision], Chances]
"""Gives an agent's answer to one observation."""


class ShortViews:
    """A game's `short_views` part is a subclass. A game with none gets this class, for whole views."""

    schema: ClassVar[Any] = dict[str, Any]
    """A view, as the OpenAPI page describes it."""
    examples: ClassVar[Mapping[str, Mapping[str, Any]]] = {}
    """For that page, by name: a `summary`, and the request's `value` without its `game`."""

    def __init__(self, game: Game[Any]) -> None:
        self.game = game

    def complete(self, view: Mapping[str, Any], seat: int) -> Position:
        """`view`, with all that `seat` observes filled in."""
        return dict(view)

    def state(self, completed: Position) -> Array:
        return state_from(self.game, completed, seed=0)  # all that it deals is hidden from the asked seat

    def check_defaults(self, completed: Position, seat: int, state: Array) -> None:
        """Refuse a view with a gap that must not be filled: here, in anything that `seat` observes."""
        if view_of(self.game, state, seat) == completed:
            return
        seen = self.game.observe(state, seat, asked=True)["observation"]
        for seed in range(1, _OTHER_DEALS + 1):
            other = self.game.observe(state_from(self.game, completed, seed), seat, asked=True)["observation"]
            if len(differing := np.flatnonzero(other != seen)):
                fact = self.game.observation_names[differing[0]]
                raise InputError(f"The view leaves out something that player_{seat} knows: {fact}.")

    def decision(self, view: Mapping[str, Any], seat: int) -> Decision:
        seat = fields.whole(seat, "seat", 0, self.game.players - 1)
        view = self.complete(view, seat)
        state = self.state(view)
        asked = int(state["asked"][0])
        if not asked:
            raise InputError("The game in this view is over, so nobody is asked.")
        if not sets.has(asked, seat):
            raise InputError(f"This view asks {named(sets.listed(asked))}, not player_{seat}.")
        self.check_defaults(view, seat, state)
        seen = self.game.observe(state, seat, asked=True)
        actions = np.flatnonzero(seen["action_mask"]).tolist()
        legal = dict(zip(self.game.name_actions(state, actions), actions, strict=True))
        return Decision(view, seen["observation"], seen["action_mask"], legal)

    def chances(self, decision: Decision, ask: Asker, only: Sequence[str] | None = None) -> Chances:
        """The chance of each action that the view allows, or of `only` these."""
        chances = self.weigh(decision, ask)
        return chances if only is None else self.narrowed(chances, only)

    def weigh(self, decision: Decision, ask: Asker) -> Chances:
        """A game whose views can hold more choices than one observation asks several times."""
        return ask(decision)

    def read_event(self, event: object, field: str) -> dict[str, Any]:
        """An event from a caller, as an agent that listens may be told it."""
        if not isinstance(event, dict) or not isinstance(event.get("type"), str):
            raise fields.wrong(field, "an event, which is a mapping with a type", event)
        return event

    def meanings(self, name: str) -> list[str]:
        """The game's actions that a frontend's own name may stand for."""
        return []

    def narrowed(self, chances: Chances, only: Sequence[str]) -> Chances:
        """The chances of `only` these names.

        A ruled-out action's chance goes to the names that stand for it, or a bid's to the nearest bid. Any
        other lost chance is shared in proportion.
        """
        if not only:
            raise InputError("legal must name at least one action.")
        names, wanted = list(chances), dict.fromkeys(only)
        loose = {name: chances.keys() & self.meanings(name) for name in wanted if name not in chances}
        if strangers := [name for name, meant in loose.items() if not meant]:
            listed = ", ".join(names if len(names) <= 6 else [*names[:3], "…", names[-1]])
            raise InputError(f"legal names {shown(strangers[0])}, but this view allows only {listed}.")
        kept = {name: chances[name] for name in names if name in wanted} | dict.fromkeys(loose, 0.0)
        for name in (name for name in names if name not in wanted) if loose else ():
            heirs = [heir for heir, meant in loose.items() if name in meant]
            for heir in heirs:
                kept[heir] += chances[name] / len(heirs)
        bids = [name for name in names if name.startswith("bid ")]  # rising in even steps
        allowed = np.flatnonzero([name in kept for name in bids])
        for place, name in enumerate(bids):
            if name not in kept and len(allowed):
                kept[bids[allowed[np.abs(allowed - place).argmin()]]] += chances[name]
        total = sum(kept.values())
        return {name: chance / total if total > NO_CHANCE else 1 / len(kept) for name, chance in kept.items()}


def asker(agent: Agent) -> Asker:
    """For an agent with no memory, or a blank one."""
    probabilities = vetted(agent).probabilities
    return lambda asked: by_name(asked, probabilities(asked.observation[None], asked.mask[None])[0])


def by_name(decision: Decision, probabilities: Array) -> Chances:
    by_id = probabilities.tolist()
    return {name: by_id[action] for name, action in decision.legal.items()}


def views_type(game: Game[Any] | type[Game[Any]]) -> type[ShortViews]:
    return game.part("short_views") or ShortViews


def views_of(game: Game[Any]) -> ShortViews:
    return views_type(game)(game)


def stated(value: object, field: str) -> dict[str, Any]:
    """A copy of a mapping without its nulls, which many serialisers write for what is not known."""
    if not isinstance(value, Mapping):
        raise fields.wrong(field, "a mapping of names to values", value)
    return {name: entry for name, entry in value.items() if entry is not None}


def stated_players(players: object, seats: int) -> list[dict[str, Any]]:
    listed = fields.listing(players, "players", seats, seats)
    return [stated(player, f"players[{seat}]") for seat, player in enumerate(listed)]
