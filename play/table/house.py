"""What all the tables of one `bidzoo play` share: the rules, the opponents and the questions."""

import functools
import itertools
import secrets
import warnings
from collections.abc import Callable, Sequence
from pathlib import PurePath
from typing import Any

import numpy as np

from bidzoo.agents import Agent, load_for, shipped
from bidzoo.agents.heuristics import resolve_expert
from bidzoo.agents.language import LanguageModel, Service
from bidzoo.agents.networks.general import OutsideRangesWarning
from bidzoo.agents.specs import read_spec
from bidzoo.envs import Game
from bidzoo.envs.engine import chance
from bidzoo.envs.positions import state_from
from bidzoo.envs.presidency_v0.questions import Question, shipped_questions, subjects_of
from bidzoo.envs.presidency_v0.state import CATEGORIES
from bidzoo.envs.replay import Replay
from bidzoo.play.table.rivals import play_on
from bidzoo.play.table.stories import story_type
from bidzoo.support import fields

ANSWER_SECONDS = 30
_WARM_UP_MOVES = 30
_TRAINED = {"easy": "A beginner", "medium": "A fair match", "hard": "The champion"}
_UNTRAINED = {"random": "Plays blindly", "expert": "The best rule of thumb"}  # in their place


class House:
    """Loads the opponents once, for every table.

    Args:
        game: The game and its rules.
        level: The opponents that are chosen at first: a level, or anything else that `load` takes.
        questions: For a table that puts questions; by default the shipped ones.
        seconds: The time for an answer.
        seed: The first game's. By default every game's seed is unguessable.
        keep: Called with the replay of each finished game.
        service: For a `level` that is a language model.
    """

    def __init__(
        self,
        game: Game[Any],
        level: str | None = None,
        *,
        questions: Sequence[Question] | None = None,
        seconds: float = ANSWER_SECONDS,
        seed: int | None = None,
        keep: Callable[[Replay], None] | None = None,
        service: Service | None = None,
    ) -> None:
        self.game = game
        self.choosable_subjects: list[str] = []
        """Those of the questions, if there are more than a game takes."""
        if questions is not None:
            self.questions = questions
            if len(subjects := subjects_of(questions)) > len(CATEGORIES):
                self.choosable_subjects = sorted(subjects, key=str.casefold)
        self.seconds = seconds
        self.keep = keep
        self._seed = seed
        trained = all(shipped.shipped_file(name, game) for name in _TRAINED)
        usual = list(_TRAINED if trained else _UNTRAINED)
        if not trained and resolve_expert("expert", game) == "random":
            usual.remove("expert")
        self.own_levels = story_type(game).own_levels(game.options)
        self.about = _TRAINED | _UNTRAINED | self.own_levels
        """A few words on each level."""
        self.adviser = load_for(usual[-1], game)
        self.adviser_name = "champion" if trained else usual[-1]
        self.opponents: dict[str, Agent | None] = dict.fromkeys([*usual, *self.own_levels])
        """By level. Each is loaded when it is first met, since one may have a game to solve."""
        self.opponents[usual[-1]] = self.adviser
        level = usual[len(usual) // 2] if level is None else level
        self.level = level if read_spec(level).kind == "model" else PurePath(level).name or level
        if level not in self.opponents:
            self.opponents[self.level] = load_for(level, game, service=service)
        self.opponent(self.level)

    def opponent(self, level: str) -> Agent:
        if (agent := self.opponents[fields.one_of(level, "level", self.opponents)]) is None:
            with warnings.catch_warnings(action="ignore", category=OutsideRangesWarning):  # once is enough
                agent = self.opponents[level] = load_for(level, self.game)
        return agent

    def stand_in(self, level: str) -> Agent:
        """Who plays whole games in that level's place: itself, unless its moves cost calls."""
        return self.adviser if isinstance(agent := self.opponent(level), LanguageModel) else agent

    @functools.cached_property
    def questions(self) -> Sequence[Question]:
        return shipped_questions()

    def warm_up(self) -> None:
        """Compile what a game needs now, and not on a person's first click."""
        state_from(self.game, {}, seed=0)
        moves = play_on(self.game, self.stand_in(self.level), 0, [], np.random.default_rng(0))
        list(itertools.islice(moves, _WARM_UP_MOVES))

    def next_seed(self) -> int:
        if self._seed is None:
            return secrets.randbelow(chance.SEED_RANGE)
        seed, self._seed = self._seed, (self._seed + 1) % chance.SEED_RANGE
        return seed
