"""Presidency's general network: one set of weights for each rival, offer, question and bid."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, ClassVar

from bidzoo.agents.networks.architecture import ITEM_WIDTH, Architecture, Groups, Layers, Ranges, summary
from bidzoo.agents.networks.graph import BATCH, Tensor
from bidzoo.agents.networks.graph_facts import GraphFacts
from bidzoo.agents.presidency import critic
from bidzoo.agents.presidency.features import Features
from bidzoo.envs.presidency_v0 import Presidency
from bidzoo.envs.presidency_v0.money import STEP
from bidzoo.envs.presidency_v0.options import by_question
from bidzoo.envs.presidency_v0.state import FIRST_PICK, QUESTION_COUNT

_BID_TERMS = 9
_LONG_GAME = 300  # turns; a later limit is hardly ever reached


class PresidencyArchitecture(Architecture):
    game: Presidency
    ranges: ClassVar[Ranges] = {
        "players": (2, 6),
        "starting_cards": (2, 80),
        "card_value": (2.5, 50),
        "row_size": (1, 5),
        "accuracy": (25, 95),
        "state_count": (12, 51),
        "easy_credit": (2.5, 10),
        "hard_credit": (7.5, 30),
        "easy_penalty": (2.5, 10),
        "hard_penalty": (5, 20),
        "border_credit": (2.5, 10),
        "most_border_credit": (7.5, 30),
        "binary_percent": (0, 100),
        "max_turns": (20, _LONG_GAME),
    }
    fixed_options = ("bid_steps",)

    def spans(self) -> Mapping[str, Sequence[float]]:
        options = self.game.options
        plain = ("players", "starting_cards", "row_size", "border_credit", "most_border_credit")
        return {
            **{name: [getattr(options, name)] for name in (*plain, "binary_percent")},
            "max_turns": [min(options.max_turns, _LONG_GAME)],
            "card_value": [value for value, weight in options.cash_cards.items() if weight],
            "accuracy": [percent for seat in options.accuracy if seat for percent in by_question(seat)],
            "state_count": [len(options.states)],
            "easy_credit": options.trivia_credit[:1],
            "hard_credit": options.trivia_credit[1:],
            "easy_penalty": options.challenge_penalty[:1],
            "hard_penalty": options.challenge_penalty[1:],
        }

    def sections(self) -> tuple[int, ...]:
        return FIRST_PICK, self.game.options.most_offers, QUESTION_COUNT, self.game.options.bid_steps

    def features(self, facts: GraphFacts) -> dict[str, Tensor]:
        return Features(facts).groups()

    def critic(self, layers: Layers, names: Collection[str], facts: GraphFacts, seen: Groups) -> Tensor:
        if critic.LAST_LAYER not in names:
            return super().critic(layers, names, facts, seen)
        return critic.own_share(layers, facts)

    @staticmethod
    def logits(layers: Layers, seen: Groups, sections: Sequence[int]) -> Any:
        state, offers = summary(layers, seen), seen["offers"]
        questions, head_start = seen["questions"].split([seen["questions"].shape[-1] - 1, 1], -1)
        sizes = [1, 1, 1, 1, _BID_TERMS, _BID_TERMS, questions.shape[-1], offers.shape[-1], ITEM_WIDTH, 1]
        chosen = layers.dense("choices", state, sum(sizes), 0.01).split(sizes, -1)
        stop, on_cost, call, on_odds, in_open, in_blind, on_question, on_offer, mood, eager = chosen
        cost, eager_cost, odds, blind, purse = seen["bid"].split([1, 1, 1, 1, 6], -1)
        appeal = layers.dense("pick", (layers.dense("offer", offers, ITEM_WIDTH) + mood).relu(), 1, 0.01)
        picks = appeal + (offers * on_offer).sum(2, True)
        return layers.cat(
            [
                2 * stop + (12 + 6 * on_cost) * cost + 6 * eager * (eager_cost - cost),
                2 * call + (6 + 3 * on_odds) * odds,
                2 * picks.reshape(BATCH, 1, sections[1]),
                (3 * _behind_best(questions, on_question) + head_start).reshape(BATCH, 1, sections[2]),
                _bids(layers.arange(sections[3]), purse, in_open + blind * (in_blind - in_open), blind),
            ]
        )


def _behind_best(questions: Any, weights: Any) -> Any:
    """Each question's score less the best one's. Whole scores are so large that float32 blurs near ties."""
    scores = (questions * weights).sum(2, True)
    is_best = (scores - scores.amax(1, True)).sign() + 1
    best = (questions * is_best).sum(1, True) / is_best.sum(1, True)
    return ((questions - best) * weights).sum(2, True)


def _bids(steps: Any, purse: Any, terms: Any, blind: Any) -> Any:
    """Raises that cost no more than the lowest stand apart. Jumps lie on a hill around a share of `par`."""
    owed_at_lowest, as_cheap, highest, par, smallest_card, enough = purse.split([1] * 6, -1)
    lowest, stretch, between, jump, centre, sharpness, all_in, on_waste, on_enough = terms.split(
        [1] * _BID_TERMS, -1
    )
    owed = (owed_at_lowest + STEP * steps).relu()
    away = ((owed + STEP) / (par + STEP)).log() - 0.5 * centre + 0.3
    dearer = (steps - as_cheap + blind).clamp(0, 1)
    cards = owed / smallest_card
    waste = -(0.001 - cards).floor() - cards
    hill = 2 * jump - 3 + 3 * blind - 3 * (1 + 3 * (2 * (0.5 * sharpness).tanh()).exp() * away * away).log()

    def at(step: Any) -> Any:
        return (1 - (steps - step).abs()).relu()

    marks = lowest * at(0) + stretch * at(as_cheap) + all_in * at(highest) + on_enough * at(enough)
    return dearer * (hill + 2 * on_waste * waste) + (1 - dearer) * 2 * between + 2 * marks
