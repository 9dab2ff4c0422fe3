"""A table for Presidency: real questions, bidding up to a limit, and joining late."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from bidzoo.envs import InputError
from bidzoo.envs.events import Event
from bidzoo.envs.presidency_v0.verdicts import Trivia
from bidzoo.envs.replay import Move, after_with_news
from bidzoo.play.table.hints import chances, hint
from bidzoo.play.table.stories.base import Json, amount_of, frame, line
from bidzoo.play.table.stories.presidency.hints import challenge_hint, question_hint
from bidzoo.play.table.stories.presidency.joining import close_race
from bidzoo.play.table.stories.presidency.payments import money
from bidzoo.play.table.stories.presidency.quiz import Quiz, Quizmaster, questions_put
from bidzoo.play.table.stories.presidency.subjects import first_alike, kind_in_words, labels_for, subject_of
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
        early_agent = house.adviser if self.level in house.own_levels else self._agent
        seed, early, latest = close_race(house, early_agent, PERSON) if late else (house.next_seed(), [], [])
        binary_percent = self.game.options.binary_percent
        self._quizmaster = Quizmaster(house.questions, subjects, seed, house.seconds, binary_percent)
        self._story.labels = labels_for(self._quizmaster.deck.subjects)
        self._deal(seed)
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
        binary = quiz.question.binary if self._phase() == "ask" else None
        self._called = None
        self._advance(move._replace(annotation=Trivia(PERSON, (*_verdicts(move), verdict["right"]), binary)))

    def _advance(self, chosen: Move | None = None) -> None:
        self._waiting = self._quiz = None
        super()._advance(chosen)
        if self._phase() == "call" and not (self.over or self._waiting):
            self._quiz = self._called = self._pose(self._view["auction"]["question"], missed=True)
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
        """Try the move on a copy, to learn whether it calls for one more answer from the person."""
        if self._phase() not in ("ask", "call"):
            return False
        _, news = after_with_news(self.game, self._state, move)
        if not (unanswered := questions_put(news.told_to(PERSON), PERSON)[len(_verdicts(move)) :]):
            return False
        self._quiz, self._waiting = self._question_for(unanswered[0]), move
        return True

    def _question_for(self, put: Event) -> Quiz:
        if put["type"] == "debate":
            if put["round"] == 1:
                subject = subject_of(put["question"], self._story.labels)
                self._say(f"Everyone answers hard {subject} questions, you too.", "turn")
            left = [seat for seat, answer in enumerate(put["answers"]) if answer is not None]
            quiz = self._pose(put["question"])
            purpose = f"Debate, round {put['round']}. Still in: {self._story.listed(left, inside=True)}"
        elif put["challenge"]:
            assert self._called
            quiz, purpose = self._called, "Your challenge"
        else:
            quiz, purpose = self._pose(put["question"], own_turn=True), "Your question"
        quiz.purpose, quiz.deadline, quiz.used = purpose, None, 0
        return quiz

    def _pose(self, kind: str, **how: bool) -> Quiz:
        quiz, wanted = self._quizmaster.pose(kind, **how), kind_in_words(kind, self._story.labels)
        if quiz.kind != wanted:
            self._say(
                f"No {wanted} question is left, so this one is {quiz.kind}, for the same stakes.", "turn"
            )
        if self._quizmaster.deck.is_repeat(quiz.question) and not self._came_round:
            self._came_round = True
            self._say("The questions have run out, so they come round again.", "turn")
        return quiz

    def _play(self, move: Move) -> None:
        told = len(self._frames)
        super()._play(move)
        if self._called and self._phase() != "call":
            solution = line(None, self._called.solution(), "aside")
            self._frames.insert(told, frame(self._frames[told - 1]["scene"], [solution], "still"))
            self._called = None


def _verdicts(move: Move) -> tuple[bool, ...]:
    return move.annotation.verdicts if isinstance(move.annotation, Trivia) else ()
