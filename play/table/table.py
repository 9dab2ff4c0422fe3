"""One game between a person, in seat 0, and agents. Nothing that it gives out holds a secret."""

import contextlib
import inspect
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

import numpy as np

from bidzoo.agents.language import LanguageModel
from bidzoo.agents.language.talks import Talk
from bidzoo.agents.seating import OUTSIDER, Seating
from bidzoo.envs import Game, InputError
from bidzoo.envs.engine.records import NOBODY
from bidzoo.envs.events import News, opening
from bidzoo.envs.parts import resolve
from bidzoo.envs.positions import view_of
from bidzoo.envs.replay import Move, Replay, asked_seat
from bidzoo.envs.text.narrator import YOU, line
from bidzoo.envs.text.quiz import Quizmaster
from bidzoo.play.table.hints import chances, hint
from bidzoo.play.table.house import House
from bidzoo.play.table.rivals import agent_move, announce, noticed, play_on
from bidzoo.play.table.stories import Json, story_of, story_type
from bidzoo.play.table.stories.base import frame
from bidzoo.support import fields
from bidzoo.support.errors import shown

PERSON = 0
NAMES = (YOU, "Fox", "Owl", "Bear", "Hawk", "Elk")
_LOG_LINES = 120


def table_type(game: Game[Any] | type[Game[Any]]) -> type["Table"]:
    found: type[Table] = resolve(story_type(game).table)
    return found


class Table:
    """Between the person's moves it plays the agents', and any move of the person's that is forced.

    Making one gives the subclass that the game's story names, which may have further moves.

    Args:
        house: The rules, opponents and questions.
        level: One of the house's opponents, who fills every other seat.
        late: Whether to join a game that is under way, if its table offers that.
        after: The same person's last table, which is played no more. Its opponents keep their memories.
        subjects: Those of the house's questions that this game must take, if its table puts questions.
    """

    moves: ClassVar[tuple[str, ...]] = ("act", "finish")
    """The methods that `make` calls."""
    flags: ClassVar[tuple[str, ...]] = ()
    """The optional flags of `bidzoo play` that it heeds."""

    def __new__(cls, house: House | None = None, *_: Any, **__: Any) -> "Table":
        return super().__new__(table_type(house.game) if house and cls is Table else cls)

    def __init__(
        self,
        house: House,
        level: str,
        late: bool = False,
        after: "Table | None" = None,
        subjects: Sequence[str] = (),
    ) -> None:
        self.house, self.game = house, house.game
        self.level = fields.one_of(level, "level", house.opponents)
        self.step = 0
        """Rises whenever the prompt changes, so that a move made twice, or too late, can be told."""
        self._agent = house.opponent(self.level)
        self._stand_in = house.stand_in(self.level)
        self._against_model = isinstance(self._agent, LanguageModel)
        self._talk: Talk | None = None
        self._unplayed: Move | None = None  # a move that is made, but for which a model has failed to answer
        self._met: dict[str, Seating] = after._met if after and after.house is house else {}
        if self.level not in self._met:
            lineup = [[OUTSIDER, *[0] * (self.game.players - 1)]]
            self._met[self.level] = Seating(self.game, [self._agent], lineup)
        self._rivals = self._met[self.level]
        self._story = story_of(self.game, NAMES[: self.game.players], PERSON)
        self._moves: list[Move] = []
        self._log: list[Json] = []
        self._frames: list[Json] = []
        self._stood_in = self._left = self._stalled = False
        self._set_up(late, subjects)
        self._advance()

    @property
    def over(self) -> bool:
        return asked_seat(self._state) == NOBODY

    def show(self) -> Json:
        """What has happened since the person last moved, as frames, and what they are asked now."""
        self.check_clock()
        if self._stalled:
            self._advance()  # an agent failed on its move, so it is asked again
        return {
            "step": self.step,
            "level": self.level,
            "names": self._story.names,
            "captions": ["", *[self.level] * (self.game.players - 1)],
            "log": self._log[-_LOG_LINES:],
            "frames": self._frames,
            "prompt": None if self.over else self._prompt(),
            "review": self._review() if self.over else None,
        }

    def make(self, kind: str, value: str = "") -> None:
        """One of the person's moves, by the name of its method."""
        method = getattr(self, fields.one_of(kind, "kind", self.moves))
        method(*[value][: len(inspect.signature(method).parameters)])

    def act(self, action: str) -> None:
        self._require_choice()
        if action not in self._legal():
            raise InputError(f"{shown(action)} is not a legal move now.")
        self._begin()
        self._advance(Move(PERSON, action))

    def check_clock(self) -> None:
        """Move on if the person's time has run out. Only some games' tables have a clock."""

    def finish(self) -> None:
        """Let an agent play the person's seat to the end."""
        if self.over:
            raise InputError("The game is over.")
        self._stalled = True  # the agent may fail at a rival's move, whose prompt must not be shown
        with self._standing_in():
            self._leave()
        self._advance()

    def hint(self) -> Json:
        self._require_choice()
        if self.house.adviser_name == "random":
            return {
                "text": f"No agent that comes with {self.game.id} plays well enough to advise.",
                "choices": [],
            }
        return self._advice()

    def replay(self) -> Replay:
        """It holds the seed, so it is not for the person's eyes before the end."""
        seats = ["Person", *(f"{name} ({self.level})" for name in self._story.names[1:])]
        agent, taken = (
            (self._stand_in.name, "every seat") if self._against_model else (self.level, "the person's seat")
        )
        note = f"The agent {agent} played {taken} for a part of the game." * self._stood_in
        return Replay(self.game, self._seed, tuple(seats), tuple(self._moves), note, self._story.labels)

    def _set_up(self, late: bool, subjects: Sequence[str]) -> None:
        self._deal(self.house.next_seed())

    def _deal(self, seed: int, quizmaster: Quizmaster | None = None) -> None:
        if isinstance(self._agent, LanguageModel):
            models = dict.fromkeys(range(PERSON + 1, self.game.players), self._agent)
            self._talk = Talk(self.game, models, quizmaster, seed)
        self._seed, self._rng, self._state = seed, np.random.default_rng(seed), self.game.deal(seed)
        self._rivals.begin(self._state)
        self._narrate(opening(self.game, self._state))

    def _require_choice(self) -> None:
        if self.over:
            raise InputError("The game is over.")
        if asked_seat(self._state) != PERSON:
            raise InputError("It is not your move.")

    def _legal(self) -> dict[str, int]:
        return self.game.legal_actions(self._state, asked_seat(self._state), asked=True)

    def _advice(self) -> Json:
        odds = chances(self.house.adviser, self._view, PERSON)
        return hint(odds, self.house.adviser_name, self._story.action_in_words)

    def _prompt(self) -> Json:
        return self._story.prompt(self._view, list(self._legal()))

    def _review(self) -> Json:
        review = self._story.review(self._view)
        review["sections"][:0] = noticed(self._agent, self._rivals, self._story, self._left)
        return review

    def _begin(self) -> None:
        """The frames so far have been seen."""
        self.step += 1
        self._log += [told for seen in self._frames for told in seen["lines"]]
        self._frames = [frame(self._frames[-1]["scene"], [], "still")]

    def _say(self, text: str, beat: str = "still", **extra: Any) -> None:
        self._frames.append(frame(self._frames[-1]["scene"], [line(None, text, "aside")], beat) | extra)

    def _advance(self, chosen: Move | None = None) -> None:
        """Play on, from a move that is already chosen if any, until the person has something to do."""
        self._stalled, self._unplayed = True, chosen or self._unplayed
        while not self.over and (move := self._unplayed or self._next_move()):
            if self._talk:
                self._unplayed = move
                move = self._talk.complete(self._state, move)
            self._unplayed = None
            if self._holds_back(move):
                break
            self._play(move)
        self._stalled = False
        if self.over and self.house.keep:
            self.house.keep(self.replay())

    def _next_move(self) -> Move | None:
        if asked_seat(self._state) == PERSON:
            return self._own_move()
        if self._talk:
            return self._talk.complete(self._state)
        return agent_move(self._rivals, self._state, self._rng)

    def _own_move(self) -> Move | None:
        """One that the person need not be asked for."""
        only, *others = self._legal()
        return None if others else Move(PERSON, only)

    def _holds_back(self, move: Move) -> bool:
        """Whether the move must wait for something more from the person."""
        return False

    def _play(self, move: Move) -> None:
        # Rivals must not take a stand-in's play for the person's, so they hear nothing after the person left.
        self._state, news = announce(self.game, None if self._left else self._rivals, self._state, move)
        self._moves.append(move)
        self._narrate(news)

    def _narrate(self, news: News) -> None:
        self._view = view_of(self.game, self._state, PERSON)
        if self._talk:
            self._talk.follow(news)
        self._frames += self._story.narrate(news.told_to(PERSON), self._view)

    def _leave(self) -> None:
        self._left, self._unplayed = True, None
        for move, _ in play_on(self.game, self._stand_in, self._seed, list(self._moves), self._rng):
            self._play(move)

    @contextlib.contextmanager
    def _standing_in(self) -> Iterator[None]:
        self._stood_in, self._story.attended = True, False
        try:
            yield
        finally:
            self._story.attended = True
            self._begin()
