"""Presidency's real questions, for people and language models."""

import dataclasses
import random
import string
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

from bidzoo.envs.game import Event, Game
from bidzoo.envs.presidency_v0.questions import Deck, Question, read_questions, shipped_questions
from bidzoo.envs.presidency_v0.state import ASK, CALL, QUESTIONS
from bidzoo.envs.presidency_v0.text.subjects import POOL, kind_in_words, labels_for
from bidzoo.envs.presidency_v0.verdicts import Trivia
from bidzoo.envs.replay import GIVE_UP, Move, after_with_news, asked_seat
from bidzoo.envs.text.quiz import Card, Quizmaster
from bidzoo.support.arrays import Array


class PresidencyQuizmaster(Quizmaster):
    """Everyone gets the same question in one turn, or in one round of a debate."""

    def __init__(
        self,
        game: Game[Any],
        seed: int,
        seats: Collection[int],
        questions: Sequence[Question] | None = None,
        subjects: Sequence[str] = (),
    ) -> None:
        super().__init__(game, seed, seats)
        self._rng = random.Random(seed)
        self.deck = Deck(shipped_questions() if questions is None else questions, self._rng, subjects)
        self.labels = labels_for(self.deck.subjects)
        self._dealt: dict[tuple[int, int], tuple[Question, Card]] = {}  # by turn and round

    @staticmethod
    def read(path: Any) -> Any:
        return read_questions(Path(path))

    def question_on(self, state: Array, card: Card) -> Question:
        return self._dealt[_turn(state), card.round][0]

    def shown(self, state: Array) -> Card | None:
        if state["phase"][0] != CALL or (seat := asked_seat(state)) not in self.seats:
            return None
        return self._card(state, QUESTIONS[state["now"]["question"][0]], seat, challenge=True)

    def due(self, state: Array, move: Move) -> Card | None:
        """The move is tried on a copy, to learn whose answers it calls for."""
        if state["phase"][0] not in (ASK, CALL) or move.action == GIVE_UP:
            return None
        trivia = move.annotation
        given = {seat: len(trivia.of(seat)) if isinstance(trivia, Trivia) else 0 for seat in self.seats}
        for seat, event in _answers(after_with_news(self.game, state, move)[1].told_to(None)):
            if seat in given and event.get("round", 1) > given[seat]:
                if event["type"] == "answer":
                    return self._card(state, event["question"], seat, challenge=event["challenge"])
                left = [other for other, answer in enumerate(event["answers"]) if answer is not None]
                card = self._card(state, event["question"], seat, round=event["round"])
                return dataclasses.replace(card, left=left)
        return None

    def judge(self, state: Array, move: Move, card: Card, given: str | None) -> tuple[Move, bool]:
        question = self.question_on(state, card)
        right, binary = given is not None and question.accepts(given), None
        if not (card.challenge or card.round):
            binary, missed = question.binary, given if given in question.wrong else None
            self._dealt[_turn(state), 0] = question, dataclasses.replace(card, missed=missed)
        trivia = move.annotation if isinstance(move.annotation, Trivia) else Trivia(card.seat, (), binary)
        return move._replace(annotation=trivia.adding(card.seat, right)), right

    def _card(self, state: Array, kind: str, seat: int, challenge: bool = False, round: int = 0) -> Card:
        if (place := (_turn(state), round)) not in self._dealt:
            self._dealt[place] = self._deal(kind, seat, challenge, own_turn=not (challenge or round))
        return dataclasses.replace(self._dealt[place][1], seat=seat, challenge=challenge, round=round)

    def _deal(self, kind: str, seat: int, missed: bool, own_turn: bool) -> tuple[Question, Card]:
        """A question of the engine's kind, such as "history hard", or the nearest that is left.

        Only the initiator's question should be binary. If a simulated rival has `missed` one all the same,
        its wrong choice would give the answer away.
        """
        category, difficulty = kind.split()
        binary = own_turn and self._rng.randrange(100) < self.game.options.binary_percent
        question = self.deck.draw(category, difficulty, binary=binary, allow_binary=own_turn)
        listed = question.choices(self._rng)
        letters = string.ascii_uppercase if len(listed) <= 26 else map(str, range(1, len(listed) + 1))
        choices = dict(question.lettered or zip(letters, listed, strict=False))
        tried = self._rng.choice(question.wrong) if missed and question.wrong[1:] else None
        dealt = f"{question.difficulty or difficulty} {question.subject or POOL}"
        wanted = kind_in_words(kind, self.labels)
        return question, Card(seat, question.text, dealt, wanted, choices, question.answer, tried)


def _turn(state: Array) -> int:
    return int(state["turn"][0])


def _answers(events: list[Event]) -> Iterator[tuple[int, Event]]:
    """Each seat that answered a question, in order, with the event that tells it."""
    for event in events:
        if event["type"] == "answer":
            yield event["seat"], event
        elif event["type"] == "debate":
            yield from ((seat, event) for seat, right in enumerate(event["answers"]) if right is not None)
