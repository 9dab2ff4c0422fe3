"""A rough forecast of the rest of a game of Presidency, in whose light the networks see a position."""

import numpy as np

from bidzoo.agents.networks.graph import BATCH, Tensor
from bidzoo.agents.networks.graph_facts import GraphFacts
from bidzoo.envs.presidency_v0.money import STEP
from bidzoo.envs.presidency_v0.options import Options
from bidzoo.envs.presidency_v0.state import QUESTIONS
from bidzoo.envs.seats import relative_names

IS_HARD = np.array([[0.0], [1.0]] * (len(QUESTIONS) // 2))
_SOLD = 0.8  # about the share of auctions that take place


class Forecast:
    """Money is in millions. A change to any of it changes what stored weights mean."""

    # 1 × batch
    lot: Tensor
    """The votes that are up."""
    knows_hand_sizes: Tensor
    """0 in a short view, which makes them up."""
    cost: Tensor
    """Of the lowest bid, with the `change` that would be lost."""
    turns: Tensor
    """How many are still to come."""
    coming: Tensor
    """The unowned votes that will be taken in them."""
    vote_spread: Tensor
    """How far a seat's votes may stray from its `outlook`."""
    raids: Tensor
    """The share of the votes still to be sold that have an owner."""

    # seats × batch, with the seat's own first
    votes: Tensor
    credit: Tensor
    """For the lot."""
    cash: Tensor
    """The rivals' is guessed."""
    skill: Tensor
    """The credit that its best question earns on average."""
    frontier: Tensor
    """The unowned states beside its own."""
    means: Tensor
    """Its cash, with the cards and credits that it can expect."""
    wealth: Tensor
    """Its share of everyone's `means`."""
    outlook: Tensor
    """The votes that it would end with."""
    pace: Tensor
    """What it can pay for a vote."""
    par: Tensor
    """The lot's price at that pace."""
    eager_par: Tensor
    """The same for a player who expects no raids, and so spends all on the unowned states."""

    accuracy: Tensor
    """Questions × seats × batch, from 0 to 1."""

    def __init__(self, facts: GraphFacts) -> None:
        self.facts = facts
        self.options: Options = facts.game.options
        self.seats = relative_names(self.options.players)
        self.mean_card = self.options.mean_card
        self.events = np.array(list(self.options.events.values())) / sum(self.options.events.values())
        self.votes, self.lot = facts.seats("{}.votes"), facts["lot.votes"]
        self.credit = facts.seats("{}.trivia_credit") + facts.seats("{}.border_credit")
        self._read_money()
        self._forecast()

    def by_seat(self, names: list[str]) -> Tensor:
        """Patterns × seats × batch."""
        facts = self.facts.several(name.format(seat) for name in names for seat in self.seats)
        return facts.reshape(len(names), len(self.seats), BATCH)

    def _read_money(self) -> None:
        facts, cards, own = self.facts, self.facts.seats("{}.cards"), self.facts["me.cash"]
        # A short view gives every hand the same size, and makes up the seat's own cards from its cash.
        self.knows_hand_sizes = (cards - cards[:1]).abs().sum(0, True).sign()
        uncounted = 0.1 * own + 0.9 * self.mean_card * self._usual_cards()
        guess = uncounted + self.knows_hand_sizes * (cards * self.mean_card - uncounted)
        self.cash = facts.graph.cat([own, guess.maximum(facts.seats("{}.bid") - self.credit)[1:]], 0)
        if "hands_shown" in facts:
            self.cash += facts["hands_shown"] * (facts.seats("{}.hand_worth") - self.cash)
        self.change = facts["lowest_bid.change_lost"] * self.knows_hand_sizes
        self.cost = facts["lowest_bid.owed"] + self.change
        self.accuracy = self.by_seat(["{}.accuracy." + name.replace(" ", ".") for name in QUESTIONS]) * 0.01
        self.earns = np.take(self.options.trivia_credit, IS_HARD.astype(int))

    def _usual_cards(self) -> Tensor:
        """The opening hand goes as the board is sold, some draws are saved, and a seat's votes cost cards."""
        options, players = self.options, self.options.players
        unsold = self.facts["unowned.votes"] / options.total_votes
        drawn = (options.max_turns - self.facts["turns_left"]) * (1.2 / players)
        fair_votes = self.votes.sum(0, True) / players
        cards_a_vote = (options.starting_cards + 0.4 * drawn) * players / options.total_votes
        saved = (0.45 * drawn).minimum(6)
        return (
            options.starting_cards * unsold + saved - 0.4 * cards_a_vote * (self.votes - fair_votes)
        ).relu()

    def _forecast(self) -> None:
        facts, options, players = self.facts, self.options, self.options.players
        standard, surprise, recount, blind, debate = self.events
        states, unowned = facts["unowned.states"].maximum(1), facts["unowned.votes"]
        usual = options.total_votes / len(options.states)
        rate = max(_SOLD * standard + blind * options.row_size + debate, 0.02)  # states taken a turn
        self.turns = facts["turns_left"].minimum(states / rate)
        self.coming = unowned * self.turns * rate / states
        raided = self.turns * ((1.5 * surprise + recount) * _SOLD * usual)
        self.for_sale = (
            (self.coming * (1 - debate / rate) + 0.3 * raided).maximum(self.lot).maximum(usual / 2)
        )
        self.skill = (self.accuracy * self.earns[:, :, None]).amax(0)
        self.frontier = facts.seats("{}.unowned_neighbours")
        credits = self.skill * self.turns * ((1 - blind - debate) / players)
        credits += self.frontier * (0.4 * options.border_credit * standard)
        self.means = self.cash + self.turns * (1.2 * self.mean_card / players) + 0.7 * credits + STEP
        self.wealth = self.means / self.means.sum(0, True)
        self.pace = self.means * players / self.for_sale
        self.par = self.pace * self.lot
        self.vote_spread = ((0.5 * self.coming + raided) * usual + 4).sqrt()
        self.outlook = self.votes + self.wealth * self.coming
        self.raids = raided / (raided + self.coming + 1)
        soon = facts["turns_left"].minimum(1.5 * states)
        spent_on = (unowned * soon / (1.5 * states)).maximum(1)
        self.eager_par = (
            (self.cash + soon * (self.mean_card / players)) * (_SOLD * players) * self.lot / spent_on
        )
