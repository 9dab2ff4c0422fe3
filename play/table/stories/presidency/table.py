"""A table for Presidency: real questions, bidding up to a limit, and joining late."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from bidzoo.envs import InputError
from bidzoo.envs.presidency_v0.quiz import PresidencyQuizmaster
from bidzoo.envs.presidency_v0.text.payments import money
from bidzoo.envs.presidency_v0.text.subjects import first_alike
from bidzoo.envs.replay import Move
from bidzoo.envs.text.choices import amount_of
from bidzoo.envs.text.narrator import line
from bidzoo.envs.text.quiz import Card
from bidzoo.play.table.hints import chances, hint
from bidzoo.play.table.stories.base import Json, frame
from bidzoo.play.table.stories.presidency.hints import challenge_hint, question_hint
from bidzoo.play.table.stories.presidency.joining import close_race
from bidzoo.play.table.stories.presidency.quiz import Quiz
from bidzoo.play.table.table import PERSON, Table
from bidzoo.support.errors import shown


class PresidencyTable(Table):
    """With `late`, an agent plays the person's seat until the home stretch."""

    moves = (*Table.moves, "bid_up_to", "reveal", "cover", "answer")
    flags = ("questions", "subjects", "late")

    def __init__(self, *arguments: Any, **settings: Any) -> None:
        self._waiting: Move | None = None  # a move that the person's answers will complete
        self._quiz: Quiz | None = None
        self._called: Quiz | None = None  # the question that a rival missed, until the calls are heard
        self._limit: tuple[int, float] | None = None  # a turn, and how high to raise for the person in it
        self._came_round = False
        super().__init__(*arguments, **settings)

    def bid_up_to(self, action: str) -> None:
        """Make the lowest raise each time, as far as this bid, and then pass."""
        self._require_choice()
        if self._phase() != "bid" or action not in self._legal() or action == "pass":
            raise InputError(f"A limit must be a legal bid in an open auction, not {shown(action)}.")
        self._begin()
        self._limit = self._view["turn"], amount_of(action)
        self._advance()

    def reveal(self) -> None:
        """Turn the question over and start its clock."""
        if self._quiz is None or self._quiz.deadline is not None:
            raise InputError("No question is waiting to be shown.")
        self._begin()
        self._quiz.start()

    def cover(self) -> None:
        """Turn the question face down and stop its clock, as while the rules lie over it."""
        if self._quiz is None or self._quiz.deadline is None:
            raise InputError("No question is showing.")
        self._begin()
        self._quiz.stop()

    def answer(self, given: str) -> None:
        if self._quiz is None or self._quiz.deadline is None or self._waiting is None:
            raise InputError("No question is waiting for an answer.")
        self._judge(self._quiz, self._waiting, given if self._quiz.seconds_left() else None)

    def check_clock(self) -> None:
        """Running out of time is a wrong answer, or a challenge that was not made."""
        if self._quiz is None or self._quiz.seconds_left():
            return
        if self._waiting:
            self._judge(self._quiz, self._waiting, None)
        else:
            self._begin()
            self._say("Out of time: you did not challenge.")
            self._advance(Move(PERSON, "pass"))

    def _advice(self) -> Json:
        house, odds = self.house, defaultdict[str, float](float)
        if self._phase() == "call":
            return challenge_hint(house.adviser, house.adviser_name, self._view, PERSON)
        for action, chance in chances(house.adviser, self._view, PERSON).items():
            odds[first_alike(action, self._story.labels)] += chance
        usual = hint(odds, house.adviser_name, self._story.action_in_words)
        return question_hint(usual) if self._phase() == "ask" else usual

    def _set_up(self, late: bool, subjects: Sequence[str]) -> None:
        house = self.house
        # Several whole games are tried, for which a level that thinks ahead would be too slow.
        early_agent = house.adviser if self.level in house.own_levels else self._stand_in
        seed, early, latest = close_race(house, early_agent, PERSON) if late else (house.next_seed(), [], [])
        quizzed = range(self.game.players) if self._against_model else [PERSON]
        self._quizmaster = PresidencyQuizmaster(self.game, seed, quizzed, house.questions, subjects)
        self._story.labels, self._story.quizzed = self._quizmaster.labels, quizzed
        self._deal(seed, self._quizmaster)
        if early:
            with self._standing_in():
                for move in early:
                    self._play(move)
        for move in latest:
            self._play(move)

    def _leave(self) -> None:
        if self._waiting:
            self._play(self._waiting)
        self._waiting = self._quiz = self._called = None
        super()._leave()

    def _require_choice(self) -> None:
        if self._waiting or (self._quiz and self._quiz.deadline is None):
            raise InputError("A question comes first.")
        super()._require_choice()

    def _legal(self) -> dict[str, int]:
        legal = super()._legal()
        return {
            action: legal[action] for action in legal if first_alike(action, self._story.labels) == action
        }

    def _phase(self) -> str | None:
        phase: str | None = self._view.get("auction", {}).get("phase")
        return phase

    def _prompt(self) -> Json:
        if self._quiz and self._quiz.deadline is None:
            return {"kind": "ready"}
        if self._quiz and self._waiting:
            return {"kind": "answer", "title": self._quiz.purpose, "question": self._quiz.face()}
        return super()._prompt() | ({"question": self._quiz.face()} if self._quiz else {})

    def _judge(self, quiz: Quiz, move: Move, given: str | None) -> None:
        verdict = quiz.verdict(given)
        self._begin()
        self._say(verdict["told"], "verdict", verdict=verdict, must_see=True)
        self._called = None
        self._advance(self._quizmaster.judge(self._state, move, quiz.card, given)[0])

    def _advance(self, chosen: Move | None = None) -> None:
        self._waiting = self._quiz = None
        super()._advance(chosen)
        if not (self.over or self._waiting) and (card := self._quizmaster.shown(self._state)):
            self._quiz = self._called = self._pose(card)
        if self._quiz:  # a prompt's own frame gets no pause, and what led to a question deserves one
            self._frames.append(frame(self._frames[-1]["scene"], [], "still"))

    def _own_move(self) -> Move | None:
        if (forced := super()._own_move()) or not self._limit or self._limit[0] != self._view["turn"]:
            return forced
        lowest = next(action for action in self._legal() if action != "pass")
        if amount_of(lowest) <= self._limit[1]:
            return Move(PERSON, lowest)
        self._say(f"The next bid was above your limit of {money(self._limit[1])}.")
        return Move(PERSON, "pass")

    def _holds_back(self, move: Move) -> bool:
        if card := self._quizmaster.due(self._state, move):
            self._quiz, self._waiting = self._question_for(card), move
        return bool(card)

    def _question_for(self, card: Card) -> Quiz:
        if card.round == 1:
            self._say(f"Everyone answers {card.asked_for} questions, you too.", "turn")
        quiz = self._called if card.challenge and self._called else self._pose(card)
        quiz.purpose = "Your challenge" if card.challenge else "Your question"
        if card.round:
            quiz.purpose = (
                f"Debate, round {card.round}. Still in: {self._story.listed(card.left, inside=True)}"
            )
        quiz.deadline, quiz.used = None, 0
        return quiz

    def _pose(self, card: Card) -> Quiz:
        question = self._quizmaster.question_on(self._state, card)
        if card.kind != card.asked_for:
            self._say(
                f"No {card.asked_for} question is left, so this one is {card.kind}, for the same stakes.",
                "turn",
            )
        if self._quizmaster.deck.is_repeat(question) and not self._came_round:
            self._came_round = True
            self._say("The questions have run out, so they come round again.", "turn")
        return Quiz(question, card, self.house.seconds)

    def _play(self, move: Move) -> None:
        told = len(self._frames)
        super()._play(move)
        if self._called and self._phase() != "call":
            solution = line(None, self._called.solution(), "aside")
            self._frames.insert(told, frame(self._frames[told - 1]["scene"], [solution], "still"))
            self._called = None
