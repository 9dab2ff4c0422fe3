"""One game between a person, in seat 0, and agents. Nothing that it gives out holds a secret."""

from collections.abc import Iterable

import numpy as np

from bidzoo.envs import InputError, Position
from bidzoo.envs.engine.records import NOBODY
from bidzoo.envs.positions import view_of
from bidzoo.envs.presidency_v0.verdicts import Trivia
from bidzoo.envs.replay import Move, Replay, after, asked_seat, winners_of
from bidzoo.play.table.hints import hint
from bidzoo.play.table.house import House
from bidzoo.play.table.joining import agent_move, close_race
from bidzoo.play.table.quiz import Quiz, Quizmaster, answers_needed
from bidzoo.play.table.stories import Json, story_of
from bidzoo.play.table.stories.base import YOU, amount_of, frame, line
from bidzoo.support import fields
from bidzoo.support.errors import shown

PERSON = 0
NAMES = (YOU, "Fox", "Owl", "Bear", "Hawk", "Elk")
_LOG_LINES = 120


class Table:
    """Between the person's moves it plays the agents', and any move of the person's that is forced.

    Args:
        house: The rules, opponents and questions.
        level: One of the house's opponents, who fills every other seat.
        late: Whether that agent also plays the person's seat until Presidency's home stretch.
    """

    def __init__(self, house: House, level: str, late: bool = False) -> None:
        self.house, self.game = house, house.game
        self.level = fields.one_of(level, "level", house.opponents)
        self._agent = house.opponents[self.level]
        self.step = 0
        """Rises whenever the prompt changes, so that a move made twice, or too late, can be told."""
        late = late and self.game.name == "presidency"
        self._seed, early = close_race(house, self._agent, PERSON) if late else (house.next_seed(), [])
        self._rng = np.random.default_rng(self._seed)
        binary_percent = getattr(self.game.options, "binary_percent", 0)
        self._quizmaster = Quizmaster(house.questions, self._seed, house.seconds, binary_percent)
        self._story = story_of(self.game, NAMES[: self.game.players], PERSON)
        self._state = self.game.deal(self._seed)
        self._view = view_of(self.game, self._state, PERSON)
        self._moves: list[Move] = []
        self._log: list[Json] = []
        self._frames = [self._story.opening(self._view)]
        self._waiting: Move | None = None  # a move that the person's answers will complete
        self._quiz: Quiz | None = None
        self._called: Quiz | None = None  # the question that a rival missed, until the calls are heard
        self._limit: tuple[int, float] | None = None  # a turn, and how high to raise for the person in it
        self._stood_in = False
        if late:
            self._stand_in(early)
        self._advance()

    @property
    def over(self) -> bool:
        return asked_seat(self._state) == NOBODY

    def show(self) -> Json:
        """What has happened since the person last moved, as frames, and what they are asked now."""
        self.check_clock()
        if self._quiz is None and asked_seat(self._state) not in (PERSON, NOBODY):
            self._advance()  # an agent failed on its move, so it is asked again
        return {
            "step": self.step,
            "names": self._story.names,
            "captions": ["", *[self.level] * (self.game.players - 1)],
            "log": self._log[-_LOG_LINES:],
            "frames": self._frames,
            "prompt": self._prompt(),
            "review": self._story.review(self._view, winners_of(self.game, self._state))
            if self.over
            else None,
        }

    def make(self, kind: str, value: str = "") -> None:
        """One of the person's moves, by the name of its method."""
        if kind in ("reveal", "finish"):
            {"reveal": self.reveal, "finish": self.finish}[kind]()
        else:
            {"act": self.act, "bid_up_to": self.bid_up_to, "answer": self.answer}[kind](value)

    def act(self, action: str) -> None:
        self._require_choice()
        if action not in self._legal():
            raise InputError(f"{shown(action)} is not a legal move now.")
        self._begin()
        self._choose(action)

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
            self._choose("pass")

    def finish(self) -> None:
        """Let the opponents' agent play the person's seat to the end."""
        if self.over:
            raise InputError("The game is over.")
        self._begin()
        if self._waiting:
            self._play(self._waiting)
        self._waiting = self._quiz = None
        self._stand_in(iter(lambda: None if self.over else self._agent_move(), None))
        self._advance()

    def hint(self) -> Json:
        self._require_choice()
        return hint(self.house.adviser, self.house.adviser_name, self._view, PERSON)

    def replay(self) -> Replay:
        """It holds the seed, so it is not for the person's eyes before the end."""
        seats = ["Person", *(f"{name} ({self.level})" for name in self._story.names[1:])]
        note = f"The agent {self.level} played the person's seat for a part of the game." * self._stood_in
        return Replay(self.game, self._seed, tuple(seats), tuple(self._moves), note)

    def _require_choice(self) -> None:
        if self.over:
            raise InputError("The game is over.")
        if self._waiting or (self._quiz and self._quiz.deadline is None):
            raise InputError("A question comes first.")
        if asked_seat(self._state) != PERSON:
            raise InputError("It is not your move.")

    def _phase(self) -> str | None:
        phase: str | None = self._view.get("auction", {}).get("phase")
        return phase

    def _legal(self) -> dict[str, int]:
        return self.game.legal_actions(self._state, asked_seat(self._state), asked=True)

    def _prompt(self) -> Json | None:
        if self.over:
            return None
        if self._quiz and self._quiz.deadline is None:
            return {"kind": "ready"}
        if self._quiz and self._waiting:
            return {"kind": "answer", "title": self._purpose(self._waiting), "question": self._quiz.face()}
        prompt = self._story.prompt(self._view, list(self._legal()))
        return prompt | {"question": self._quiz.face()} if self._quiz else prompt

    def _purpose(self, move: Move) -> str:
        if self._view["event"] == "debate":
            return f"Debate, round {len(_verdicts(move)) + 1}"
        return "Your challenge" if self._phase() == "call" else "Your question"

    def _begin(self) -> None:
        """The frames so far have been seen."""
        self.step += 1
        self._log += [told for seen in self._frames for told in seen["lines"]]
        self._frames = [frame(self._frames[-1]["scene"], [], "still")]

    def _say(self, text: str, beat: str = "still", **extra: Json) -> None:
        self._frames.append(frame(self._frames[-1]["scene"], [line(None, text, "trivia")], beat) | extra)

    def _choose(self, action: str) -> None:
        self._waiting, self._quiz = Move(PERSON, action), None
        self._advance()

    def _judge(self, quiz: Quiz, move: Move, given: str | None) -> None:
        verdict = quiz.verdict(given)
        self._begin()
        self._say(verdict["told"], "verdict", verdict=verdict)
        binary = quiz.question.binary if self._phase() == "ask" else None
        self._waiting = move._replace(annotation=Trivia(PERSON, (*_verdicts(move), verdict["right"]), binary))
        self._quiz = self._called = None
        self._advance()

    def _advance(self) -> None:
        """Play on until the person has something to decide or to answer."""
        while not self.over:
            move, self._waiting = self._waiting or self._next_move(), None
            if move is None:
                if self._phase() == "call":
                    kind = self._view["auction"]["question"]
                    self._quiz = self._called = self._quizmaster.pose(kind, missed=True)
                return
            self._quiz = self._question_for(move)
            if self._quiz:
                self._waiting = move
                return
            self._play(move)
        if self.house.keep:
            self.house.keep(self.replay())

    def _next_move(self) -> Move | None:
        """An agent's move, or one that the person need not be asked for."""
        if asked_seat(self._state) != PERSON:
            return self._agent_move()
        legal = list(self._legal())
        if len(legal) == 1:
            return Move(PERSON, legal[0])
        if self._limit and self._limit[0] == self._view["turn"]:
            lowest = next(action for action in legal if action != "pass")
            return Move(PERSON, lowest if amount_of(lowest) <= self._limit[1] else "pass")
        return None

    def _agent_move(self) -> Move:
        return agent_move(self.game, self._agent, self._state, self._rng)[0]

    def _question_for(self, move: Move) -> Quiz | None:
        """Try the move on a copy, to learn whether it calls for one more answer from the person."""
        if self._phase() not in ("ask", "call"):
            return None
        trial = view_of(self.game, after(self.game, self._state, move), PERSON)
        if answers_needed(self._view, trial, PERSON) <= len(_verdicts(move)):
            return None
        if self._phase() == "call":
            quiz = self._called
            if quiz:
                quiz.deadline = None
        else:
            own_turn = self._view["event"] != "debate"
            quiz = self._quizmaster.pose(move.action.removeprefix("ask "), own_turn=own_turn)
        if quiz is None:
            self._say("No question is left, so a draw by your seat's skill answers for you.")
        elif self._view["event"] == "debate" and not move.annotation:
            self._say(f"Everyone answers {quiz.face()['kind']} questions, you too.", "turn")
        return quiz

    def _play(self, move: Move) -> None:
        before: Position = self._view
        self._state = after(self.game, self._state, move)
        self._view = view_of(self.game, self._state, PERSON)
        self._moves.append(move)
        if self._called and self._phase() != "call":
            self._say(self._called.solution())
            self._called = None
        self._frames += self._story.tell(before, move, self._view)

    def _stand_in(self, moves: Iterable[Move]) -> None:
        self._story.attended = False
        for move in moves:
            self._stood_in = True
            self._play(move)
        self._story.attended = True
        self._begin()


def _verdicts(move: Move) -> tuple[bool, ...]:
    return move.annotation.verdicts if isinstance(move.annotation, Trivia) else ()
