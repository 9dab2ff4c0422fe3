"""Presidency's scenes and review."""

from typing import Any

from bidzoo.envs import Position
from bidzoo.envs.events import Event
from bidzoo.envs.presidency_v0 import narration
from bidzoo.envs.presidency_v0.board import STATES
from bidzoo.envs.presidency_v0.text import PresidencyNarrator
from bidzoo.envs.presidency_v0.text.payments import lot_votes
from bidzoo.envs.presidency_v0.text.subjects import kind_in_words
from bidzoo.envs.presidency_v0.text.turns import EVENT_NOTES, TurnRecord
from bidzoo.play.table.stories.base import Json, Story
from bidzoo.play.table.stories.presidency import review
from bidzoo.support.text import counted


class PresidencyStory(PresidencyNarrator, Story):
    pages = "bidzoo.play.table.stories.presidency/static"
    screen = "bidzoo.play.terminal.presidency:PresidencyScreen"
    table = "bidzoo.play.table.stories.presidency.table:PresidencyTable"

    @staticmethod
    def board(options: Any) -> Json:
        states = {
            code: {"name": state.name, "votes": state.votes, "borders": sorted(state.neighbours)}
            for code, state in STATES.items()
            if code in options.states
        }
        return {"states": states, "majority": options.majority, "votes": options.total_votes}

    @staticmethod
    def own_levels(options: Any) -> dict[str, str]:
        return {"search": "Thinks ahead"}

    def on_pick(self, event: Event) -> None:
        if self._turn.event != "debate":
            for bidder in range(len(self.names)):
                self._turn.credits[bidder] = narration.credits(self.view, bidder, self.game.options)
        super().on_pick(event)

    def scene(self) -> Json:
        over = {"event": "standard", "row": [], "offers": []}  # nothing is up any more
        turn = TurnRecord(self._turn.begun | over) if self.result else self._turn
        return {
            "heading": turn.heading,
            "event": turn.event,
            "note": EVENT_NOTES.get(turn.event, ""),
            "initiator": turn.begun["seat"],
            "row": turn.begun["row"],
            "offers": [] if turn.lot else turn.begun["offers"],
            "lot": turn.lot,
            "lot_votes": lot_votes(turn.lot),
            "players": [self._player(turn, seat) for seat in range(len(self.names))],
            "ladder": list(turn.ladder),
            "settled": turn.settled,
            "outcome": self._outcome,
        }

    def _player(self, turn: TurnRecord, seat: int) -> Json:
        held = self._held[seat]
        is_model = seat in self.quizzed and seat != self.person
        skills = {} if is_model else self.view["players"][seat]["accuracy"]
        return {
            "votes": held.votes,
            "states": list(held.states),
            "hand": held.hand,
            "cards": held.cards,
            "accuracy": {self.labels.get(name, name): own for name, own in skills.items()},
            "bid": turn.top_bid(seat) or None,
            "passed": {"seat": seat, "bid": None} in turn.ladder,
            **dict(zip(("trivia", "border"), turn.credits.get(seat, (0, 0)), strict=True)),
        }

    def standings(self, view: Position) -> list[tuple[Any, str]]:
        held = [(narration.votes(player), len(player["states"])) for player in view["players"]]
        return [(votes, f"{votes} votes, {counted(states, 'state')}") for votes, states in held]

    def sections(self) -> list[Json]:
        ended = [turn for turn in self._turns if turn.settled]
        return [review.overpaid(self, ended), review.bidding(self, ended)]

    def action_in_words(self, action: str) -> str:
        return f"ask for {kind_in_words(action, self.labels)}" if action.startswith("ask ") else action
