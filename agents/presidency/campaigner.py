"""How a heuristic Presidency player turns its valuation of a state into picks, questions, calls and bids."""

import functools
from abc import abstractmethod
from typing import NamedTuple

import numpy as np

from bidzoo.agents.facts import Facts
from bidzoo.agents.heuristics.base import Heuristic, Ranges
from bidzoo.envs.presidency_v0 import Presidency, trivia
from bidzoo.envs.presidency_v0.money import STEP
from bidzoo.envs.presidency_v0.state import CHALLENGE, FIRST_PICK, PASS, PHASES, QUESTIONS
from bidzoo.support.arrays import Array

_ACCURACIES = ["{}.accuracy." + question.replace(" ", ".") for question in QUESTIONS]
_HARD = np.array([[trivia.difficulty(question)] for question in range(len(QUESTIONS))])


class Lot(NamedTuple):
    """A state that is up or on offer."""

    votes: Array
    unowned_neighbours: Array
    my_credit: Array
    rival_credit: Array
    """The largest border credit among the rivals."""
    taken: Array
    """1 where a rival owns it."""


SHARED_PARAMETERS: Ranges = {
    "worth_pull": (-0.6, 0.6),  # how much a pick favours dear states,
    "credit_pull": (0, 2),  # its own border credit,
    "rival_push": (-1, 2),  # and avoids a rival's
    "sale_bonus": (-4, 12),  # what it is worth that its auction takes place at all
    "nerve": (0.1, 1.5),  # the share of a challenge's credit that it expects to use
    "blind": (0.4, 1.2),  # the share of its limit that it bids blind
}


class Campaigner(Heuristic):
    """A subclass says what a state is worth, and has the `SHARED_PARAMETERS` besides its own."""

    game: Presidency

    @abstractmethod
    def worth(self, facts: Facts, lot: Lot) -> Array:
        """The most cash that it would pay."""

    def choose(self, facts: Facts, masks: Array) -> Array:
        actions = np.zeros(len(masks), np.intp)
        for phase, decide in zip(PHASES, (self.pick, self.ask, self.call, self.bid, self.blind), strict=True):
            if len(rows := facts[f"phase.{phase}"].nonzero()[0]):
                actions[rows] = decide(facts.only(rows))
        rows = np.arange(len(masks))
        # It may have to open when it would rather pass, or wait when it is not asked.
        if len(forbidden := (masks[rows, actions] == 0).nonzero()[0]):
            actions[forbidden] = masks[forbidden].argmax(axis=1)
        chances = np.zeros(masks.shape, np.float32)
        chances[rows, actions] = 1
        return chances

    def pick(self, facts: Facts) -> Array:
        """The offer on which its credits give it the best edge."""

        def offered(fact: str) -> Array:
            return np.array(
                [facts[f"offer_{index}.{fact}"] for index in range(self.game.options.most_offers)]
            )

        lots = Lot(
            offered("votes"),
            offered("unowned_neighbours"),
            offered("me.border_credit"),
            functools.reduce(np.maximum, (offered(f"{rival}.border_credit") for rival in self.layout.rivals)),
            1 - offered("unowned"),
        )
        worths = np.array([self.worth(facts, Lot(*lot)) for lot in zip(*lots, strict=True)])
        edge = facts.setting("credit_pull") * lots.my_credit - facts.setting("rival_push") * lots.rival_credit
        appeal = np.where(facts["event.debate"], lots.votes, edge + facts.setting("worth_pull") * worths)
        picks: Array = FIRST_PICK + np.where(lots.votes > 0, appeal, -np.inf).argmax(axis=0)
        return picks

    def ask(self, facts: Facts) -> Array:
        """The question with the best expected credit; in a debate, the category where it leads most."""
        mine, debate = np.array([facts[name.format("me")] for name in _ACCURACIES]), facts["event.debate"]
        credit = np.array(self.game.options.trivia_credit, np.float32)[_HARD]
        appeal = mine * (credit + facts.setting("sale_bonus"))
        if debate.any():
            theirs = np.array([facts.rivals(name) for name in _ACCURACIES]).mean(axis=1)
            appeal = np.where(debate, np.where(_HARD, mine - theirs, -np.inf), appeal)
        asks: Array = self.game.options.first_ask + appeal.argmax(axis=0)
        return asks

    def call(self, facts: Facts) -> Array:
        """Challenge when the credit, weighted by its confidence, outweighs the penalty that it could pay."""
        hard = facts["question.hard"].astype(np.intp)
        gain = np.take(self.game.options.trivia_credit, hard) * facts.setting("nerve")
        loss = np.minimum(np.take(self.game.options.challenge_penalty, hard), facts["me.cash"])
        confidence = facts["me.confidence"]
        return np.where(confidence * gain > (100 - confidence) * loss, CHALLENGE, PASS)

    def bid(self, facts: Facts) -> Array:
        """Stay in while the cards that it would hand over are worth no more than the state."""
        limit = self.limit(facts)
        cost = facts["lowest_bid.owed"] + facts["lowest_bid.change_lost"]
        credit = facts["me.power"] - facts["me.cash"]
        # Credits and change that would be lost anyway make a higher bid free.
        return self._bid_action(facts, np.maximum(cost, self.opening(facts, limit)) + credit, cost <= limit)

    def opening(self, facts: Facts, limit: Array) -> Array | float:
        """The least cash that it puts into a bid."""
        return 0.0

    def blind(self, facts: Facts) -> Array:
        amount = facts.setting("blind") * self.limit(facts)
        return self._bid_action(facts, amount, amount >= facts["lowest_bid"])

    def limit(self, facts: Facts) -> Array:
        """What the lot is worth, or everything if it decides the game."""
        lot = Lot(
            facts["lot.votes"],
            facts["lot.unowned_neighbours"],
            facts["me.border_credit"],
            facts.rivals("{}.border_credit").max(axis=0),
            facts.rivals("{}.owns_lot").max(axis=0) + facts["me.owns_lot"],
        )
        most_votes = np.maximum(facts["me.votes"], facts.rivals("{}.votes").max(axis=0))
        decisive = (most_votes + lot.votes >= self.game.options.majority) | (facts["turns_left"] == 1)
        decisive |= (lot.taken == 0) & (lot.votes == facts["unowned.votes"])
        return np.where(decisive, facts["me.cash"], self.worth(facts, lot))

    def pace(self, facts: Facts) -> Array:
        """Cash a vote that would use up its money, present and expected, on its share of the votes left."""
        options = self.game.options
        needed = 1.5 * facts["unowned.states"]
        turns = np.minimum(facts["turns_left"], needed)
        income = facts.setting("income") * options.mean_card * turns / options.players
        for_sale = facts["unowned.votes"] * turns / np.maximum(needed, 1)
        pace: Array = (facts["me.cash"] + income) * options.players / np.maximum(for_sale, 1)
        return pace

    def _bid_action(self, facts: Facts, amount: Array, willing: Array) -> Array:
        options = self.game.options
        above = np.minimum(amount, facts["me.power"]) - facts["lowest_bid"]
        # In doubles this rounds down as `//` does, which is ten times slower.
        step = np.floor(np.divide(above, STEP, dtype=np.float64))
        bid = options.first_bid + np.minimum(np.maximum(step, 0), options.bid_steps - 1)
        return np.where(willing & (facts["me.power"] >= facts["lowest_bid"]), bid, PASS)
