"""The Paper auction's general network: it bids near two amounts, or where one token decides."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from bidzoo.agents.heuristics import resolve_expert
from bidzoo.agents.networks.architecture import (
    Architecture,
    Groups,
    Layers,
    Ranges,
    best_other,
    log_ratio,
    one_item,
    summary,
    table_and_rivals,
)
from bidzoo.agents.networks.graph import BATCH, Tensor
from bidzoo.agents.networks.graph_facts import GraphFacts
from bidzoo.agents.paper_auction.heuristics import ROSTER
from bidzoo.envs.paper_auction_v0 import PaperAuction

_ANCHORS = 3  # the amounts that `landmarks` lets a hill lean toward


class PaperArchitecture(Architecture):
    game: PaperAuction
    ranges: ClassVar[Ranges] = {
        "players": (2, 6),
        "tokens": (10, 100),
        "prize_count": (3, 10),
        "prize": (1, 10),
        "max_rebids": (0, 3),
    }
    fixed_options = ("payment",)

    def spans(self) -> Mapping[str, Sequence[float]]:
        options = self.game.options
        return {
            "players": [options.players],
            "tokens": options.tokens,
            "prize_count": [len(options.prizes)],
            "prize": options.prizes,
            "max_rebids": [options.max_rebids],
        }

    def sections(self) -> tuple[int, ...]:
        return (self.game.action_count,)

    def features(self, facts: GraphFacts) -> dict[str, Tensor]:
        sale = _Sale(facts)
        groups = table_and_rivals(facts, [*sale.of_the_bag(), *sale.of_the_money()], sale.of_each_seat())
        return groups | sale.landmarks()

    def allowed(self, facts: GraphFacts) -> Tensor:
        """One token more than any rival has wins for certain, so a higher bid only wastes tokens."""
        richest = (facts.rivals("{}.tokens") * facts.rivals("{}.bidding")).amax(0, True)
        return super().allowed(facts) * (richest + 1 >= np.arange(self.game.action_count)[:, None])

    @staticmethod
    def logits(layers: Layers, seen: Groups, sections: Sequence[int]) -> Any:
        bids, exact, beyond = layers.arange(sections[0]), seen["exact"], seen["beyond"]
        sizes = [3 + _ANCHORS, 3 + _ANCHORS, exact.shape[1], beyond.shape[1]]
        chosen = layers.dense("choices", summary(layers, seen), sum(sizes), 0.01)
        low, high, on_exact, on_beyond = chosen.split(sizes, -1)
        par, most, anchors = seen["scale"].split([1, 1, _ANCHORS], -1)

        def hill(shape: Any, usual: float) -> Any:
            height, centre, width, on_anchors = shape.split([1, 1, 1, _ANCHORS], -1)
            pull = (anchors * (0.2 + (0.4 * on_anchors).tanh())).sum(2, True)
            # A least width keeps the probabilities from turning on rounding errors.
            spread = 0.35 + most * (0.003 + 0.06 * (3.5 * (width * 0.5).tanh()).exp())
            away = (bids - par * (usual + pull + 2 * (centre * 0.3).tanh()).exp()) / spread
            return 2 * height - 5 * (1 + away * away * 0.2).log()

        marks = on_exact @ (1 - (bids - exact).abs()).relu() + on_beyond @ (bids - beyond).clamp(0, 1)
        return hill(low, -0.8).maximum(hill(high, 0)) + 2 * marks


class _EverySeat:
    """Stands in for a heuristic's `Facts`, with a row for each seat."""

    def __init__(self, facts: GraphFacts, settings: Mapping[str, float]) -> None:
        self._facts, self.setting = facts, settings.__getitem__

    def __getitem__(self, name: str) -> Tensor:
        return self._facts.of_each_seat(name)


def _advised_bids(facts: GraphFacts) -> Tensor:
    """What `expert` would bid in each seat, which a network cannot learn to the token under all rules.

    It is the expert of first price under any payment, since stored weights were trained on those bids.
    """
    game = type(facts.game)(**facts.game.options.as_json() | {"payment": "first"})
    expert: Any = ROSTER.players[resolve_expert("expert", game)](game)
    tokens = facts.seats("{}.tokens")
    ceiling = tokens.minimum(best_other(tokens * facts.seats("{}.bidding")) + 1)
    wish: Tensor = expert.wish(_EverySeat(facts, expert.settings))
    return wish.maximum(ceiling * facts["bag.prizes"].eq(0)).minimum(ceiling)


class _Sale:
    """One round of bids. Tokens count against the richest seat's, and points against those still on offer."""

    def __init__(self, facts: GraphFacts) -> None:
        self.facts, self.options = facts, facts.game.options
        self.tokens, self.points, self.bidding = (
            facts.seats("{}." + name) for name in ("tokens", "points", "bidding")
        )
        self.prize, self.bag = facts["prize"], facts["bag.points"]
        self.left = (self.prize + self.bag).maximum(1)
        self.mine, self.unit = self.tokens[:1], self.tokens.amax(0, True) + 1
        self.behind = best_other(self.points) - self.points
        self.alive = self.behind <= self.left
        # The points that would make a seat's win certain, and those that will more likely do.
        self.needed = ((self.left + self.behind + 1) * 0.5).maximum(0)
        self.wealth = (self.tokens + 0.5) / (self.tokens + 0.5).sum(0, True)
        self.outlook = self.points + self.wealth * self.left
        target = self.outlook.amax(0, True) + 0.15 * self.left
        short = (target - self.points).minimum(self.left).maximum(self.prize).maximum(1)
        self.paced = self.tokens * self.prize / short
        self.advised = _advised_bids(facts)
        self.opening_price = self.prize * (sum(self.options.tokens) / sum(self.options.prizes))
        self.priced = self.tokens.minimum(0.6 * self.opening_price)
        self.values = np.array(self.options.values[::-1])[:, None]
        self.copies = facts.several(f"bag.holds_{value}" for value in self.options.values[::-1])

    def highest(self, bids: Tensor) -> Tensor:
        """Of the rivals who are bidding."""
        return (bids * self.bidding)[1:].amax(0, True)

    def richest(self, among: Tensor) -> Tensor:
        """The most tokens that one of these rivals has."""
        return (self.tokens * among)[1:].amax(0, True)

    def best_in_bag(self, count: Tensor) -> Tensor:
        """The points of the bag's `count` largest prizes, for each row of `count`."""
        kinds = len(self.values)
        larger = self.facts.graph.constant(np.tri(kinds, k=-1)) @ self.copies
        taken = (count.reshape(count.shape[0], 1, BATCH) - larger).relu().minimum(self.copies)
        return (taken * self.values).sum(1)

    def of_the_bag(self) -> list[Tensor]:
        facts, prizes, prize, left = self.facts, self.options.prizes, self.prize, self.left
        count, best = facts["bag.prizes"], self.best_in_bag(facts.constants([1, 2, 3]))
        return [
            count.eq(np.arange(3)[:, None]),
            (count + 1).log() - 1,
            2 * prize / left,
            log_ratio(prize, left, 0.01),
            log_ratio(prize * (count + 1), left, 0.01) * 2,
            log_ratio(prize, sum(prizes) / len(prizes), 0.01) * 2,
            (self.copies * (prize < self.values)).sum(0, True) / (count + 1),
            best / left,
            (prize - best[:1]).sign(),
            left / sum(prizes),
            facts["rebids"].sign(),
            facts["rebids"].eq(self.options.max_rebids),
            facts.constants([*(np.arange(2, 7) == self.options.players), math.log(len(prizes) / 5)]),
        ]

    def of_the_money(self) -> list[Tensor]:
        options, mine, unit = self.options, self.mine, self.unit
        likely = self.facts.graph.cat([self.highest(self.advised), self.highest(self.priced)], 0)
        largest = self.best_in_bag(self.facts.constants([1]))
        rivals = self.facts.graph.cat([self.richest(among) for among in (self.bidding, self.alive)], 0)
        return [
            log_ratio(unit, 30, 0) * 2,
            unit / (max(options.tokens) + 1),
            log_ratio(self.opening_price, self.paced[:1], 1) * 2,
            log_ratio(self.opening_price, unit, 1) * 3,
            log_ratio(largest * (sum(options.tokens) / sum(options.prizes)), unit, 1) * 3,
            log_ratio(likely, self.paced[:1], 1) * 3,
            (4 * (mine - likely) / unit).tanh(),
            ((mine - likely) * 0.5).tanh(),
            (self.tokens + 1).eq(unit).sum(0, True) * 0.3,
            log_ratio(self.tokens.sum(0, True) * self.prize / self.left, self.paced[:1], 1) * 2,
            log_ratio(self.highest(self.paced), self.paced[:1], 1) * 3,
            log_ratio(rivals, self.paced[:1], 1) * 2,
            log_ratio(mine, rivals, 1) * 3,
            (mine - rivals).sign(),
            ((mine - rivals) * 0.25).tanh(),
            mine >= (rivals + 1) * 2,
            self.alive.sum(0, True) * 0.3,
            self.bidding.sum(0, True) * 0.3,
        ]

    def of_each_seat(self) -> list[Tensor]:
        tokens, points, prize, bag, left = self.tokens, self.points, self.prize, self.bag, self.left
        ahead, richer = points - points[:1], tokens - self.mine
        # How many prizes it can take for certain, by outbidding the richest of the others each time.
        outbids = ((tokens + 0.5) / (best_other(tokens) + 1)).floor()
        certain = (prize * outbids.sign() + self.best_in_bag(outbids - 1)) - self.needed
        largest = self.best_in_bag(self.facts.constants([1]))
        return [
            self.bidding,
            self.alive,
            2 * tokens / self.unit - 1,
            2 * self.wealth,
            tokens.sign(),
            log_ratio(tokens, self.mine, 1) * 3,
            richer.sign(),
            (richer * 0.25).tanh(),
            log_ratio(self.paced, self.paced[:1], 1) * 3,
            log_ratio(self.paced, tokens, 1) * 2,
            2 * self.advised / (tokens + 0.5) - 1,
            # Whether it would lead whoever takes the largest prize left, without this one and with it.
            *((points + gain - largest).sign() for gain in (0, prize)),
            ((points + prize - largest.maximum(best_other(points))) * (8 / sum(self.options.prizes))).tanh(),
            3 * points / sum(self.options.prizes),
            (2 * self.behind / left).clamp(-2, 2),
            (2 * ahead / left).clamp(-2, 2),
            (4 * (self.outlook - best_other(self.outlook)) / left).tanh(),
            (prize / self.needed.maximum(0.5)).minimum(1.5),
            certain >= -0.5,
            self.best_in_bag(outbids) - self.needed >= -0.5,
            (prize - bag - self.behind).sign(),  # this prize would settle it
            (bag - prize - self.behind).sign(),  # it could do without
            (prize + 2 * largest - bag - self.behind).sign(),
            *((ahead + swing).sign() for swing in (0, prize, -prize, prize - bag, bag - prize, left, -left)),
        ]

    def landmarks(self) -> dict[str, Tensor]:
        """Bids at which one token more changes who is outbid now, or who is the richer afterwards."""
        facts, mine = self.facts, self.mine
        bidder, contender = self.richest(self.bidding), self.richest(self.alive)
        anyone = self.tokens[1:].amax(0, True)
        second = self.richest(self.bidding * (self.tokens < bidder))
        leader = self.richest(self.points.eq(self.points[1:].amax(0, True)))
        most = mine.minimum(bidder + 1)
        advised = self.highest(self.advised)
        exact = [
            self.advised[:1],
            advised + 1,
            advised + 2,
            0 * mine,
            most,
            bidder,
            second + 1,
            leader + 1,
            contender + 1,
            mine - anyone - 1,
            contender - mine,
        ]
        beyond = [
            mine - anyone - 1,
            mine - anyone,
            mine - contender - 1,
            mine - 2 * anyone - 2,
            leader,
            second,
        ]
        beyond += [contender - mine - 1, advised - 1, advised + 0.5]
        par = self.paced[:1].minimum(most) + 0.5
        anchors = [
            (self.highest(self.advised) + 1).minimum(most),
            (self.highest(self.priced) + 1).minimum(most),
            most,
        ]
        ratios = ((facts.graph.cat(anchors, 0) + 0.5) / par).log()
        return {
            "exact": facts.stack([facts.graph.cat(exact, 0)]),
            "beyond": facts.stack([facts.graph.cat(beyond, 0)]),
            "scale": one_item(facts.graph.cat([par, most, ratios], 0)),
        }
