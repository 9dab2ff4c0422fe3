"""The critic of Presidency's shipped champions. It judges all seats at once, with or without their cash.

From an observation it has to guess the rivals' cash. A search knows the cash of the hands that it has dealt,
and shows them to the same weights.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from bidzoo.agents.base import Agent
from bidzoo.agents.networks.architecture import Groups, Layers, best_other, log_ratio, one_item
from bidzoo.agents.networks.compiled import translate
from bidzoo.agents.networks.general import stored_critic
from bidzoo.agents.networks.graph import BATCH, Tensor
from bidzoo.agents.networks.graph_facts import GraphFacts
from bidzoo.agents.networks.perceptron import Weights
from bidzoo.agents.onnx_agent import OnnxAgent
from bidzoo.agents.presidency.forecast import Forecast
from bidzoo.envs import Game, InputError
from bidzoo.envs.game import Element
from bidzoo.envs.presidency_v0.board import STATES
from bidzoo.envs.presidency_v0.money import STEP
from bidzoo.envs.presidency_v0.state import EVENTS, PHASES
from bidzoo.envs.seats import relative_names
from bidzoo.support.arrays import Array

LAST_LAYER = "standing"
"""Tells this critic's weights from those that `bidzoo train` writes."""
_WIDTHS = 64, 48


def shares(layers: Layers, seen: Groups) -> Any:
    """Each seat's expected share of the win, batch × seats × 1, with the seat's own first."""
    seats = seen["seats"]
    lead, _ = seats.split([1, seats.shape[-1] - 1], -1)
    each = _smooth(layers.dense("seat", seats, _WIDTHS[0]) + layers.dense("table", seen["table"], _WIDTHS[0]))
    field = each.sum(1, True) / seats.shape[1]
    each = _smooth(layers.dense("alone", each, _WIDTHS[1]) + layers.dense("field", field, _WIDTHS[1]))
    sharpness = (1.5 * layers.dense("sharpness", field, 1, 0.01).tanh()).exp()
    return (lead * sharpness + layers.dense(LAST_LAYER, each, 1, 0.1)).softmax(1)


def own_share(layers: Layers, facts: GraphFacts) -> Tensor:
    """Batch × 1."""
    every_share: Tensor = shares(layers, features(facts))
    return every_share.take(0, 1)


def weights_in(agent: Agent) -> Weights:
    weights = stored_critic(agent.model) if isinstance(agent, OnnxAgent) else {}
    if LAST_LAYER not in weights:
        raise InputError(
            f"{agent.name} has no critic like the champion's; "
            "`python -m bidzoo.train.critics.presidency` gives an agent file one."
        )
    return weights


def _smooth(sums: Any) -> Any:
    """A search compares positions that differ by one small card, so the slopes must have no kinks."""
    return sums * sums.sigmoid()


def features(facts: GraphFacts) -> dict[str, Tensor]:
    """The groups "table" and "seats", batch × items × features, with the hands shown if `facts` has them."""
    race = _Race(Forecast(facts), facts["hands_shown"] if "hands_shown" in facts else facts.constants([0]))
    table = one_item(facts.graph.cat([*race.of_the_rules(), *race.of_the_table()], 0))
    seats = facts.stack([*race.of_the_standing(), *race.of_the_map(), *race.of_the_turn()])
    return {"table": table.permute(2, 1, 0), "seats": seats.permute(2, 1, 0)}


class OpenHands:
    """Works out `output`, which is batch × anything, from observations and each seat's cash."""

    def __init__(self, game: Game[Any], output: Callable[[GraphFacts], Tensor]) -> None:
        worths = [Element(f"{seat}.hand_worth", STEP) for seat in relative_names(game.players)]
        facts = GraphFacts(game, [Element("hands_shown"), *worths])
        answer = output(facts)
        widths = game.observation_size + 1 + game.players, game.action_count, answer.shape[1]
        self._program = translate(facts.graph.model({"answer": answer}), "answer", widths)

    def __call__(self, observations: Array, cash: Array, seats: Array, shown: Array | bool = True) -> Array:
        """`observations` are those of `seats`, and `cash` is that field of their states."""
        (count, observed), (width, actions, outputs) = observations.shape, self._program.widths
        players, rows = width - observed - 1, np.arange(count)
        seen, answers = np.empty((count, width), np.float32), np.empty((count, outputs), np.float32)
        seen[:, :observed], seen[:, observed] = observations, shown
        seen[:, -players:] = cash[rows[:, None], (seats[:, None] + np.arange(players)) % players]
        self._program.run(seen, np.empty((count, actions), np.int8), rows, answers)
        return answers


class _Race:
    """Votes count against `vote_spread`, and money against what a state of the usual size costs."""

    def __init__(self, forecast: Forecast, shown: Tensor) -> None:
        self.forecast, self.shown, self.facts, self.options = (
            forecast,
            shown,
            forecast.facts,
            forecast.options,
        )
        facts, options = self.facts, self.options
        self.players, self.usual = options.players, options.total_votes / len(options.states)
        self.pace = forecast.pace.sum(0, True) / self.players
        self.price = self.pace * self.usual + STEP
        self.sizes = np.array([[STATES[code].votes] for code in options.states])
        names = (f"map.{code}.{seat}" for seat in forecast.seats for code in options.states)
        self.held = facts.several(names).reshape(self.players, len(options.states), BATCH)
        self.unowned = 1 - self.held.sum(0)
        self.offers = [f"offer_{index}" for index in range(options.most_offers)]
        self.offered = facts.several(f"{offer}.votes" for offer in self.offers) * facts["phase.pick"]

    def of_the_rules(self) -> list[Tensor]:
        options = self.options
        fixed = [*np.sqrt(self.forecast.events), math.log(self.players / 3.5), min(options.row_size, 5) / 5]
        amounts = [self.forecast.mean_card, max(options.trivia_credit), options.border_credit]
        return [self.facts.constants(fixed), log_ratio(self.facts.constants(amounts), self.price, 1) * 2]

    def of_the_table(self) -> list[Tensor]:
        facts, forecast, spread = self.facts, self.forecast, self.forecast.vote_spread
        left, states = facts["unowned.votes"], facts["unowned.states"]
        sizes = self.unowned * self.sizes
        return [
            self.shown,
            facts.several([*(f"phase.{name}" for name in PHASES), *(f"event.{name}" for name in EVENTS)]),
            log_ratio(forecast.turns, 12, 1) * 2,
            2 / (forecast.turns + 1),
            2 / (facts["turns_left"] + 1),
            states.eq(np.array([[1], [2]])),
            forecast.coming / left.maximum(1),
            2 * left / self.options.total_votes - 1,
            log_ratio(left / states.maximum(1), self.usual, 1) * 3,
            log_ratio(((sizes * sizes).sum(0, True) + 1).sqrt(), spread, 1) * 3,
            (sizes.amax(0, True) / spread).tanh(),
            2 * forecast.raids,
            (forecast.lot / spread).tanh(),
            facts["lot.unowned_neighbours"] * 0.25,
            (self.offered.amax(0, True) / spread).tanh(),
            (self.offered.sum(0, True) / (left + 1)).minimum(1),
            log_ratio(facts["lowest_bid"], self.pace * forecast.lot, 10) * facts["phase.bid"] * 2,
        ]

    def of_the_standing(self) -> list[Tensor]:
        """The first is the lead that `shares` begins from."""
        facts, forecast, price = self.facts, self.forecast, self.price
        votes, cash, spread, outlook = forecast.votes, forecast.cash, forecast.vote_spread, forecast.outlook
        lead, margin = (outlook - best_other(outlook)) / spread, votes - best_other(votes)
        richer, left = cash - best_other(cash), facts["unowned.votes"]
        short = self.options.majority - votes
        return [
            ((outlook - outlook.sum(0, True) / self.players) / spread * 0.15).tanh() * 10,
            lead.tanh(),
            (lead * 0.3).tanh() * 2,
            (margin / spread * 0.5).tanh() * 2,
            (margin / (left + 1)).clamp(-1.5, 1.5),
            ((margin - left) * 0.5).tanh(),
            ((margin + left) * 0.5).tanh(),
            3 * votes / self.options.majority - 1,
            (short / (forecast.wealth * forecast.coming + spread) * 0.5).tanh() * 2 - 1,
            (forecast.wealth * self.players - 1).minimum(3) * 2,
            2 * cash / forecast.means,
            (cash / price * 0.3).tanh() * 2 - 1,
            (cash / price * 1.5).tanh(),
            (richer / price * 0.5).tanh() * 1.5,
            (richer / (2 * forecast.mean_card)).tanh(),
            ((cash - cash.sum(0, True) / self.players) / (self.pace * spread + STEP)).tanh() * 2,
            (facts.seats("{}.cards") * 0.2).tanh() * 2 - 1,
            log_ratio(cash, facts.seats("{}.cards") * forecast.mean_card, forecast.mean_card) * 4,
            log_ratio(forecast.skill, forecast.skill.sum(0, True) / self.players, 1) * 4,
            (forecast.accuracy[1::2].amax(0)) * 2 - 1,
        ]

    def of_the_map(self) -> list[Tensor]:
        """What its border credits on the unowned states may be worth, and what a raid could take from it."""
        options, spread = self.options, self.forecast.vote_spread
        borders = [[other in STATES[code].neighbours for other in options.states] for code in options.states]
        credits = self.facts.graph.constant(np.array(borders) * options.border_credit) @ self.held
        credits = credits.minimum(self.unowned * options.most_border_credit)
        edges = credits - best_other(credits)
        used = credits.minimum(self.pace * self.sizes)
        unit = self.pace * spread + options.border_credit + STEP
        totals = [part.sum(1) / unit for part in (credits, used, edges.relu())]
        return [
            *((total * 0.5).tanh() for total in totals),
            *((total - total.sum(0, True) / self.players).tanh() * 2 for total in totals),
            ((self.held * self.sizes).amax(1) / spread * 0.5).tanh(),
        ]

    def of_the_turn(self) -> list[Tensor]:
        facts, forecast, players = self.facts, self.forecast, self.players
        spread, cash, credit = forecast.vote_spread, forecast.cash, forecast.credit
        initiator, leading = facts.seats("{}.initiator"), facts.seats("{}.leading")
        waits = (np.arange(players)[:, None] - np.arange(players)) % players
        wait = facts.graph.constant(waits) @ initiator
        credits, owns = (
            forecast.by_seat([offer + ".{}." + name for offer in self.offers]).permute(1, 0, 2)
            for name in ("border_credit", "owns")
        )
        edges = (credits - best_other(credits) + self.options.most_border_credit) * self.offered.sign()
        edge = (edges.amax(1) - self.options.most_border_credit) * facts["phase.pick"]
        in_auction = (1 - facts.seats("{}.passed")) * (1 - facts["phase.pick"])
        at_stake = forecast.lot.maximum(self.offered.amax(0, True))
        owned = (owns * self.offered).amax(1) + facts.seats("{}.owns_lot") * forecast.lot
        power = (cash + credit) * (in_auction + facts["phase.pick"])
        surplus = self.pace * forecast.lot + credit - facts["lowest_bid"]
        return [
            initiator,
            wait / players,
            (forecast.turns - wait - 0.5).tanh(),  # whether it will begin another turn
            (2 * edge / self.price).tanh(),
            (2 * edge / (self.pace * spread + STEP)).tanh() * initiator * 2,
            (owned / spread).tanh(),
            at_stake >= self.options.majority - forecast.votes,
            (
                (forecast.votes + at_stake - best_other(forecast.votes) - facts["unowned.votes"] + at_stake)
                / spread
            ).tanh(),
            in_auction,
            leading,
            (2 * (credit - best_other(credit * in_auction)) / (self.pace * spread + STEP)).tanh()
            * in_auction
            * 2,
            (surplus / (self.pace * spread + STEP)).tanh() * in_auction * facts["phase.bid"] * 2,
            ((power - best_other(power)) / (forecast.mean_card + STEP)).tanh(),
            ((power - self.pace * at_stake) / self.price).tanh(),
        ]
