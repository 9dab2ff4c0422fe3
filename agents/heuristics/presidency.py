"""Heuristic players of Presidency. Each says what a state is worth; `Campaigner` does the rest."""

from typing import ClassVar

from bidzoo.agents.facts import Facts
from bidzoo.agents.heuristics.base import Parameter
from bidzoo.agents.heuristics.presidency_base import Campaigner, Lot, habits
from bidzoo.envs.engine.records import Array

Parameters = dict[str, Parameter]


class FixedPrice(Campaigner):
    """Pays up to a fixed price a vote."""

    label = "fixed_price"
    parameters: ClassVar[Parameters] = {
        "price": Parameter(2, 0.8, 3.5),
        **habits(worth_pull=0, credit_pull=1, rival_push=0.5, sale_bonus=0, nerve=0.7, blind=0.9),
    }

    def worth(self, facts: Facts, lot: Lot) -> Array:
        return lot.votes * self.settings["price"]


class Paced(Campaigner):
    """Sets its price a vote by the cash that it has and expects, and the votes that are left."""

    label = "paced"
    parameters: ClassVar[Parameters] = {
        "eagerness": Parameter(1, 0.4, 2),
        "income": Parameter(1, 0, 3),
        **habits(worth_pull=0, credit_pull=1, rival_push=0.5, sale_bonus=0, nerve=0.7, blind=0.9),
    }

    def worth(self, facts: Facts, lot: Lot) -> Array:
        worth: Array = lot.votes * self.pace(facts) * self.settings["eagerness"]
        return worth


class Builder(Paced):
    """Builds clusters: pays more for states whose neighbours it can still win with border credits."""

    label = "builder"
    parameters: ClassVar[Parameters] = {
        "eagerness": Parameter(0.9, 0.4, 2),
        "income": Parameter(1, 0, 3),
        "neighbour": Parameter(1.5, 0.3, 5),
        **habits(worth_pull=0, credit_pull=1, rival_push=0.5, sale_bonus=0, nerve=0.7, blind=0.9),
    }

    def worth(self, facts: Facts, lot: Lot) -> Array:
        return super().worth(facts, lot) + self.settings["neighbour"] * lot.unowned_neighbours


class Raider(Paced):
    """Attacks borders: pays more for states next to a rival's, and for those that a rival holds."""

    label = "raider"
    parameters: ClassVar[Parameters] = {
        "eagerness": Parameter(0.9, 0.4, 2),
        "income": Parameter(1, 0, 3),
        "border": Parameter(0.3, 0.1, 1),
        "capture": Parameter(0.3, 0, 1.5),
        **habits(worth_pull=0, credit_pull=1, rival_push=0, sale_bonus=0, nerve=0.7, blind=0.9),
    }

    def worth(self, facts: Facts, lot: Lot) -> Array:
        worth: Array = super().worth(facts, lot) * (1 + self.settings["capture"] * lot.taken)
        return worth + self.settings["border"] * lot.rival_credit


class Miser(Campaigner):
    """Lives on its credits, and spends real money only out of what it holds above a reserve."""

    label = "miser"
    parameters: ClassVar[Parameters] = {
        "price": Parameter(0.5, 0, 1),
        "reserve": Parameter(60, 0, 200),
        "splurge": Parameter(0.03, 0.002, 0.1),
        **habits(worth_pull=0, credit_pull=1, rival_push=0.5, sale_bonus=0, nerve=0.7, blind=0.9),
    }

    def worth(self, facts: Facts, lot: Lot) -> Array:
        reserve = self.settings["reserve"] * facts["unowned.votes"] / self.game.options.total_votes
        spare = (facts["me.cash"] - reserve).clip(min=0)
        worth: Array = lot.votes * (self.settings["price"] + self.settings["splurge"] * spare)
        return worth


class Bully(Paced):
    """Jumps straight to most of its limit, instead of raising step by step."""

    label = "bully"
    parameters: ClassVar[Parameters] = {
        "eagerness": Parameter(1, 0.4, 2),
        "income": Parameter(1, 0, 3),
        "jump": Parameter(0.6, 0.5, 1),
        **habits(worth_pull=0, credit_pull=1, rival_push=0.5, sale_bonus=0, nerve=0.7, blind=0.9),
    }

    def opening(self, limit: Array) -> Array:
        return limit * self.settings["jump"]


class Whale(Campaigner):
    """Saves for the big states, and pays little for small ones."""

    label = "whale"
    parameters: ClassVar[Parameters] = {
        "price": Parameter(1.8, 0.8, 3.5),
        "focus": Parameter(0.3, 0.2, 1),
        **habits(worth_pull=0, credit_pull=1, rival_push=0.5, sale_bonus=0, nerve=0.7, blind=0.9),
    }

    def worth(self, facts: Facts, lot: Lot) -> Array:
        options = self.game.options
        size = lot.votes * len(options.states) / options.total_votes
        worth: Array = lot.votes * self.settings["price"] * size ** self.settings["focus"]
        return worth


PLAYERS = (FixedPrice, Paced, Builder, Raider, Miser, Bully, Whale)
EXPERT = Builder
HELD_OUT = (Bully, Whale)
