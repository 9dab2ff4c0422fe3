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
from bidzoo.agents.networks.general import OutsideRangesWarning
from bidzoo.envs import Game
from bidzoo.envs.engine import chance
from bidzoo.envs.positions import state_from
from bidzoo.envs.presidency_v0.questions import Question, shipped_questions
from bidzoo.envs.replay import Replay
from bidzoo.play.table.rivals import play_on
from bidzoo.play.table.stories import story_type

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
    ) -> None:
        self.game = game
        if questions is not None:
            self.questions = questions
        self.seconds = seconds
        self.keep = keep
        self._seed = seed
        story = story_type(game)
        ships = all(shipped.shipped_file(name, game) for name in _TRAINED)
        trained = ships and story.suits_trained_levels(game.options)
        usual = list(_TRAINED if trained else _UNTRAINED)
        if not trained and resolve_expert("expert", game) == "random":
            usual.remove("expert")
        own = {name: about for name, about in story.levels.items() if name in game.parts.computed}
        self.about = _TRAINED | _UNTRAINED | own
        """A few words on each level."""
        self.adviser = load_for(usual[-1], game)
        with warnings.catch_warnings(action="ignore", category=OutsideRangesWarning):  # once is enough
            self.opponents: dict[str, Agent] = {
                name: self.adviser if name == usual[-1] else load_for(name, game) for name in [*usual, *own]
            }
        self.adviser_name = "champion" if trained else usual[-1]
        self.level = usual[len(usual) // 2] if level is None else PurePath(level).name or level
        if level is not None and level not in self.opponents:
            self.opponents[self.level] = load_for(level, game)

    @functools.cached_property
    def questions(self) -> Sequence[Question]:
        return shipped_questions()

    def warm_up(self) -> None:
        """Compile what a game needs now, and not on a person's first click."""
        state_from(self.game, {}, seed=0)
        moves = play_on(self.game, self.opponents[self.level], 0, [], np.random.default_rng(0))
        list(itertools.islice(moves, _WARM_UP_MOVES))

    def next_seed(self) -> int:
        if self._seed is None:
            return secrets.randbelow(chance.SEED_RANGE)
        seed, self._seed = self._seed, (self._seed + 1) % chance.SEED_RANGE
        return seed
