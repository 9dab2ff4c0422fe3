"""What Presidency's general network sees. Money counts against what votes cost at this table."""

import math

import numpy as np

from bidzoo.agents.networks.architecture import best_other, log_ratio, one_item, table_and_rivals
from bidzoo.agents.networks.graph import BATCH, Tensor
from bidzoo.agents.presidency.forecast import IS_HARD, Forecast
from bidzoo.envs.presidency_v0.campaign import SKILL_PAIRS
from bidzoo.envs.presidency_v0.money import STEP
from bidzoo.envs.presidency_v0.state import EVENTS, PHASES


class Features(Forecast):
    """Each seat, offer and question, in the light of the forecast."""

    def groups(self) -> dict[str, Tensor]:
        table = [*self._of_the_rules(), *self._of_the_turn()]
        offers = self._of_each_offer()
        return table_and_rivals(self.facts, [*table, offers.amax(1)], self._of_each_seat()) | {
            "offers": offers,
            "questions": self._of_each_question(),
            "bid": self._of_the_bid(),
        }

    def _of_the_rules(self) -> list[Tensor]:
        options = self.options
        fixed = [
            *np.sqrt(self.events),
            options.players == 2,
            math.log(options.players / 3.5),
            min(options.row_size, 5) / 5,
        ]
        amounts = [
            self.mean_card,
            options.trivia_credit[1],
            options.border_credit,
            options.most_border_credit,
        ]
        usual_price = self.pace[:1] * (options.total_votes / len(options.states))
        return [self.facts.constants(fixed), log_ratio(self.facts.constants(amounts), usual_price, 1) * 1.5]

    def _of_the_turn(self) -> list[Tensor]:
        facts, lot, par, cash = self.facts, self.lot, self.par[:1], self.cash[:1]
        unowned, usual = facts["unowned.votes"], self.options.total_votes / len(self.options.states)
        bidding = facts["phase.bid"] + facts["phase.blind"]
        still_in = (1 - facts.rivals("{}.passed")).sum(0, True)
        return [
            facts.several([*(f"phase.{name}" for name in PHASES), *(f"event.{name}" for name in EVENTS)]),
            self.knows_hand_sizes,
            log_ratio(self.turns, 12, 1) * 1.5,
            2 / (self.turns + 1),
            facts["turns_left"].eq(1),
            self.coming / unowned.maximum(1),
            2 * unowned / self.options.total_votes - 1,
            facts["unowned.states"].eq(np.array([[1], [2]])),
            log_ratio(unowned / facts["unowned.states"].maximum(1), usual, 1) * 3,
            log_ratio(lot, usual, 1) * 2 * lot.sign(),
            (lot / self.vote_spread).tanh(),
            lot / self.for_sale,
            lot.eq(unowned),
            facts["lot.unowned_neighbours"] * 0.25,
            log_ratio(facts["lot.unowned_neighbours"] * self.options.border_credit + par, par, STEP) * 3,
            log_ratio(self.cost, par, STEP) * 3 * bidding,
            (2 * (self.cost - par) / (par + 5)).tanh() * bidding,
            self.cost / (cash + STEP).maximum(self.cost),
            self.cost.sign(),
            self.change / (self.cost + STEP),
            log_ratio(par, 20, STEP) * lot.sign(),
            still_in.eq(1),
            still_in / (self.options.players - 1),
            self._odds() * 2,
            (facts["me.confidence"] * 0.02 - 1) * facts["phase.call"],
            facts["question.hard"],
            *self._of_the_raids(),
        ]

    def _of_the_raids(self) -> list[Tensor]:
        owned, rate = self.facts.seats("{}.owns_lot").sum(0, True), self.events[1:3].sum()
        kept = (self.turns * (-rate / self.options.players)).exp()  # the chance that a state is never raided
        return [
            2 * self.raids,
            owned,
            2 * owned * self.raids,
            2 * kept - 1,
            log_ratio(self.eager_par[:1], self.par[:1], STEP) * 3,
        ]

    def _odds(self) -> Tensor:
        """What a challenge may gain against what it may lose."""
        facts, hard = self.facts, self.facts["question.hard"]
        gain, loss = (
            easy + hard * (dear - easy)
            for easy, dear in (self.options.trivia_credit, self.options.challenge_penalty)
        )
        sure = facts["me.confidence"] * 0.01
        return log_ratio(sure * gain, (1 - sure) * loss.minimum(self.cash[:1]), 0.5) * facts["phase.call"]

    def _of_each_seat(self) -> list[Tensor]:
        facts, votes, lot, spread, players = (
            self.facts,
            self.votes,
            self.lot,
            self.vote_spread,
            self.options.players,
        )
        lead, short = self.outlook - best_other(self.outlook), self.options.majority - votes
        still_in, owns = 1 - facts.seats("{}.passed"), facts.seats("{}.owns_lot")
        bidding = facts["phase.bid"] * still_in
        margin, gain = votes - best_other(votes), lot * (1 - owns)
        rest = facts["unowned.votes"] - lot * (1 - owns.sum(0, True))
        power = self.cash + self.credit
        headroom = self.eager_par.minimum(self.cash) + self.credit - facts["lowest_bid"]
        return [
            facts.constants(np.arange(players) / players),
            still_in,
            owns,
            facts.seats("{}.initiator"),
            facts.seats("{}.leading"),
            2 * votes / self.options.majority,
            (lead / spread).tanh(),
            (lead / spread * 0.3).tanh() * 2,
            ((self.outlook - self.outlook[:1]) / spread * 0.5).tanh() * 1.5,
            (margin / spread * 0.5).tanh() * 1.5,
            (margin + gain).sign(),
            (margin + gain - rest).sign(),  # the lot would put it out of reach
            ((margin + rest) / spread).tanh(),  # it could do without
            gain >= short,
            (gain / short.maximum(1)).minimum(1),
            (short / (self.wealth * self.coming + spread) * 0.5).tanh(),
            log_ratio(self.wealth * players, 1, 0.05) * 4,
            log_ratio(self.cash, self.cash[:1], 5) * 2,
            self.cash / self.means,
            log_ratio(self.cash, self.par, 5) * lot.sign(),
            (2 * self.credit / (self.par[:1] + 10)).tanh(),
            (2 * (self.credit - self.credit[:1]) / (self.par[:1] + 10)).tanh(),
            log_ratio((facts["lowest_bid"] - self.credit).relu(), self.par, STEP) * 2 * bidding,
            ((power - facts["lowest_bid"]) / (self.par[:1] + 10)).tanh() * bidding,
            ((power - best_other(power * still_in)) / (self.cash[:1] * 0.3 + 5)).tanh(),
            self.frontier / (facts["unowned.states"] + 2) * 2,
            log_ratio(self.skill, self.skill.sum(0, True) / players, 1) * 4,
            (self.accuracy * IS_HARD[:, :, None]).amax(0) * 2 - 1,
            (headroom * 0.15).tanh() * bidding,
            (headroom / (self.eager_par + 10)).tanh() * 2 * bidding,
        ]

    def _of_each_offer(self) -> Tensor:
        facts, options = self.facts, self.options
        offers = [f"offer_{index}" for index in range(options.most_offers)]
        votes, neighbours, unowned = (
            facts.several(f"{offer}.{name}" for offer in offers)
            for name in ("votes", "unowned_neighbours", "unowned")
        )
        credits, owns = (
            self.by_seat([offer + ".{}." + name for offer in offers]) for name in ("border_credit", "owns")
        )
        rivals = np.arange(options.players)[:, None] > 0
        own, best = credits.take(0, 1), (credits * rivals).amax(1)
        par, unit = votes * self.pace[:1], options.border_credit + options.trivia_credit[1] * 0.5 + STEP
        threat = ((self.outlook - best_other(self.outlook)) / self.vote_spread).tanh() * 0.5 + 0.5
        by_seat = votes.reshape(len(offers), 1, BATCH)
        wins = by_seat * (1 - owns) >= options.majority - self.votes
        reach = self.cash.minimum(by_seat * self.pace) + credits
        features = [
            log_ratio(votes, options.total_votes / len(options.states), 1) * 2,
            (votes / self.vote_spread).tanh(),
            votes / votes.amax(0, True).maximum(1),
            neighbours * 0.25,
            unowned,
            own / unit,
            best / unit,
            (credits * rivals).sum(1) / (unit * (options.players - 1)),
            (credits * (threat * rivals)).amax(1) / unit,
            (owns * threat).sum(1),
            (2 * (own - best) / (par + 10)).tanh(),
            log_ratio(par, unit, STEP),
            log_ratio(self.cash[:1] + own, par, 5),
            ((reach.take(0, 1) + self.skill[:1] - (reach * rivals).amax(1)) / (unit + 0.3 * par)).tanh(),
            wins.take(0, 1),
            (wins * rivals).amax(1),
        ]
        # A short view makes up the row, so it counts only when there is a pick to make.
        return facts.stack(features) * (votes.sign() * facts["phase.pick"])

    def _rivals_accuracy(self) -> Tensor:
        """A short view makes up the category that a rival knows least, which must not guide a question."""
        given = self.accuracy.take(range(1, self.options.players), 1)
        usual = np.ravel(SKILL_PAIRS)[:, None, None] / 100
        level = np.tile(np.mean(SKILL_PAIRS, axis=0), len(SKILL_PAIRS))[:, None, None] / 100
        alike = (given - usual).abs().sum(0, True) < 0.005
        # One rival is dealt these skills too often for that alone to give a short view away.
        everyone = alike.sum(1, True) >= max(self.options.players - 1, 2)
        made_up = alike * everyone.maximum(1 - self.knows_hand_sizes)
        known: Tensor = given + made_up * (level - usual)
        return known

    def _of_each_question(self) -> Tensor:
        facts, players = self.facts, self.options.players
        own, others = self.accuracy.take(0, 1), self._rivals_accuracy()
        hard, debate, binary = (
            facts.constants(IS_HARD),
            facts["event.debate"],
            self.options.binary_percent / 100,
        )
        right = own + (1 - own) * (binary / 2)
        unit = max(*self.options.trivia_credit, STEP)
        expected, best, mean = right * self.earns / unit, others.amax(1), others.sum(1) / (players - 1)
        worth = right * self.earns + (1 - right) * self.mean_card + 0.1  # a miss draws a card
        in_auction = [
            hard,
            2 * right,
            3 * expected,
            (6 * (worth - worth.amax(0, True)) / worth.amax(0, True)).tanh() * 2,
            (20 * (expected - expected.amax(0, True))).exp(),
            (right * (self.earns / (self.par[:1] + 5)).tanh()) * 2,
            3 * (1 - right) * best * self.earns / unit,
            2 * (1 - right) * mean,
        ]
        in_debate = [3 * own, 3 * mean, 3 * best]
        # Hard is nearly always better, and a network stops trying Easy. So Easy leads where it earns more.
        edge = (1 - (worth * hard).amax(0, True) / worth.amax(0, True)) * (1 - hard) * (1 - debate)
        groups = [facts.stack(in_auction) * (1 - debate), facts.stack(in_debate) * debate]
        return facts.graph.cat([*groups, facts.stack([(100 * edge).minimum(30)])], 0)

    def _of_the_bid(self) -> Tensor:
        """What `logits` needs besides the network's own opinion."""
        facts, values = self.facts, np.array(list(self.options.cash_cards))[:, None]
        lowest, bidding = facts["lowest_bid"], facts["phase.bid"] + facts["phase.blind"]
        owed = lowest - self.credit[:1]
        highest = facts.mask[self.options.first_bid :].sum(0, True) - 1
        held = facts.several(f"me.hand.{value}" for value in self.options.cash_cards).sign()
        smallest = values.max() - (held * (values.max() - values)).amax(0, True)
        rival_power = ((self.cash + self.credit) * (1 - facts.seats("{}.passed")))[1:].amax(0, True)
        parts = [
            log_ratio(self.cost, self.par[:1], STEP) * bidding,
            log_ratio(self.cost, self.eager_par[:1], STEP) * bidding,
            self._odds(),
            facts["phase.blind"],
            owed,
            ((-owed).relu() + self.change) / STEP,
            highest,
            self.par[:1].minimum((owed + STEP * highest).relu()),
            STEP + self.knows_hand_sizes * (smallest - STEP),
            (rival_power - lowest) / STEP,
        ]
        return one_item(facts.graph.cat(parts, 0))
