"""When is Easy the better question in Presidency, and does the champion ask it then?

Under each set of rules, a champion that may ask only Easy, or only Hard, meets two that are free to choose.
"""

import argparse

import numpy as np
from champions import SEED
from results import plus_minus, table, write_section

from bidzoo.agents import Agent, load_for
from bidzoo.envs import make_game
from bidzoo.envs.presidency_v0.state import QUESTION_COUNT
from bidzoo.eval.benchmark import measure
from bidzoo.support.arrays import Array

RULES = {
    "standard": {},
    "`trivia_credit=10,10`": {"trivia_credit": (10, 10)},
    "`trivia_credit=10,7.5`, cards of 2.5 only": {"trivia_credit": (10, 7.5), "cash_cards": {2.5: 1}},
    "`trivia_credit=10,10`, cards of 2.5 only": {"trivia_credit": (10, 10), "cash_cards": {2.5: 1}},
}


class Asker(Agent):
    """The agent, without the questions of one difficulty if `barred` is 0 or 1. It counts what it asks."""

    def __init__(self, agent: Agent, barred: int | None) -> None:
        super().__init__(agent.game, agent.name)
        self.agent, self.barred, self.asked = agent, barred, np.zeros(2)

    def probabilities(self, observations: Array, masks: Array) -> Array:
        first = self.game.options.first_ask
        free, masks = np.flatnonzero(masks[:, first]), masks.copy()  # a debate has no Easy question
        if self.barred is not None:
            masks[free, first + self.barred : first + QUESTION_COUNT : 2] = 0
        chances = self.agent.probabilities(observations, masks)
        self.asked += chances[free, first : first + QUESTION_COUNT].reshape(-1, 2).sum(axis=0)
        return chances


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=900, help="for each cell")
    games = parser.parse_args().games
    rows = []
    for title, rules in RULES.items():
        game = make_game("presidency", **rules)
        free = Asker(load_for("champion", game), None)
        shares = [
            plus_minus(measure(game, Asker(free.agent, barred), free, games, SEED)) for barred in (1, 0)
        ]
        rows.append([title, *shares, f"{free.asked[0] / free.asked.sum():.1%}"])
    write_section(
        "When Easy is the better question",
        "With Presidency's published amounts, Hard is nearly always right. A wrong answer has a worth of its "
        "own: it draws a card, and may collect a challenger's penalty. So Easy is better only when its "
        "credit is about as large as Hard's and cards are small. Here a champion that may ask only one "
        f"difficulty plays {games:,} games against two that are free.",
        table(["Rules", "Win share with Easy only", "With Hard only", "The champion asks Easy"], rows),
    )


if __name__ == "__main__":
    main()
