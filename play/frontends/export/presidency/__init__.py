"""Presidency in the exports."""

from pathlib import Path
from typing import Any

from bidzoo.envs.presidency_v0.board import STATES
from bidzoo.envs.presidency_v0.money import millions
from bidzoo.envs.presidency_v0.state import QUESTIONS
from bidzoo.play.frontends.export.base import GameExport
from bidzoo.play.frontends.short_views.presidency.completion import LONGEST_ROW, TURNS_A_STATE
from bidzoo.play.frontends.short_views.presidency.purses import MAX_CARDS, MAX_MONEY
from bidzoo.play.frontends.short_views.presidency.trivia import USUAL_ACCURACY


class PresidencyExport(GameExport):
    sources = Path(__file__).parent
    phase_facts = ("phase.", "event.")

    def action_names(self) -> list[str]:
        return [
            "pass",
            "challenge",
            *(f"pick offer_{offer}" for offer in range(self.game.options.most_offers)),
            *(f"ask {question}" for question in QUESTIONS),
            *(f"bid lowest_bid+{millions(steps)}" for steps in range(self.game.options.bid_steps)),
        ]

    def components(self) -> dict[str, Any]:
        codes = self.game.options.states
        board = {
            code: {
                "name": STATES[code].name,
                "votes": STATES[code].votes,
                "neighbours": sorted(STATES[code].neighbours.intersection(codes)),
            }
            for code in codes
        }
        return {"board": board}

    def module_settings(self) -> dict[str, Any]:
        short_views = {
            "maxCards": MAX_CARDS,
            "maxMoney": MAX_MONEY,
            "longestRow": LONGEST_ROW,
            "turnsAState": TURNS_A_STATE,
            "usualAccuracy": USUAL_ACCURACY,
        }
        return {"shortViews": short_views}
