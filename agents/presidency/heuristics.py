"""Heuristic players of Presidency. Each says what a state is worth; `Campaigner` does the rest."""

from pathlib import Path
from typing import ClassVar

from bidzoo.agents.facts import Facts
from bidzoo.agents.heuristics.base import Ranges, Roster
from bidzoo.agents.presidency.campaigner import SHARED_PARAMETERS, Campaigner, Lot
from bidzoo.support.arrays import Array


class FixedPrice(Campaigner):
    """Pays up to a fixed price a vote."""

    label = "fixed_price"
    parameters: ClassVar[Ranges] = {
        "price": (0.8, 3.5),
        **SHARED_PARAMETERS,
    }

    def worth(self, facts: Facts, lot: Lot) -> Array:
        return lot.votes * facts.setting("price")


class Paced(Campaigner):
    """Sets its price a vote by the cash that it has and expects, and the votes that are left."""

    label = "paced"
    parameters: ClassVar[Ranges] = {
        "eagerness": (0.4, 2),
        "income": (0, 3),
        **SHARED_PARAMETERS,
    }

    def worth(self, facts: Facts, lot: Lot) -> Array:
        worth: Array = lot.votes * self.pace(facts) * facts.setting("eagerness")
        return worth


class Builder(Paced):
    """Builds clusters: pays more for states whose neighbours it can still win with border credits."""

    label = "builder"
    parameters: ClassVar[Ranges] = {
        "eagerness": (0.4, 2),
        "income": (0, 3),
        "neighbour": (0.3, 5),
        **SHARED_PARAMETERS,
    }

    def worth(self, facts: Facts, lot: Lot) -> Array:
        worth: Array = super().worth(facts, lot) + facts.setting("neighbour") * lot.unowned_neighbours
        return worth


class Raider(Paced):
    """Attacks borders: pays more for states next to a rival's, and for those that a rival holds."""

    label = "raider"
    parameters: ClassVar[Ranges] = {
        "eagerness": (0.4, 2),
        "income": (0, 3),
        "border": (0.1, 1),
        "capture": (0, 1.5),
        **SHARED_PARAMETERS,
    }

    def worth(self, facts: Facts, lot: Lot) -> Array:
        worth: Array = super().worth(facts, lot) * (1 + facts.setting("capture") * lot.taken)
        worth += facts.setting("border") * lot.rival_credit
        return worth


class Miser(Campaigner):
    """Lives on its credits, and spends real money only out of what it holds above a reserve."""

    label = "miser"
    parameters: ClassVar[Ranges] = {
        "price": (0, 1),
        "reserve": (0, 200),
        "splurge": (0.002, 0.1),
        **SHARED_PARAMETERS,
    }

    def worth(self, facts: Facts, lot: Lot) -> Array:
        reserve = facts.setting("reserve") * facts["unowned.votes"] / self.game.options.total_votes
        spare = (facts["me.cash"] - reserve).clip(min=0)
        worth: Array = lot.votes * (facts.setting("price") + facts.setting("splurge") * spare)
        return worth


class Bully(Paced):
    """Jumps straight to most of its limit, instead of raising step by step."""

    label = "bully"
    parameters: ClassVar[Ranges] = {
        "eagerness": (0.4, 2),
        "income": (0, 3),
        "jump": (0.5, 1),
        **SHARED_PARAMETERS,
    }

    def opening(self, facts: Facts, limit: Array) -> Array:
        return limit * facts.setting("jump")


class Whale(Campaigner):
    """Saves for the big states, and pays little for small ones."""

    label = "whale"
    parameters: ClassVar[Ranges] = {
        "price": (0.8, 3.5),
        "focus": (0.2, 1),
        **SHARED_PARAMETERS,
    }

    def worth(self, facts: Facts, lot: Lot) -> Array:
        options = self.game.options
        size = lot.votes * len(options.states) / options.total_votes
        worth: Array = lot.votes * facts.setting("price") * size ** facts.setting("focus")
        return worth


PLAYERS = (FixedPrice, Paced, Builder, Raider, Miser, Bully, Whale)
HELD_OUT = (Bully, Whale)
ROSTER = Roster.of(PLAYERS, HELD_OUT, Path(__file__).with_name("tuned.toml"))
