"""What all the tables of one `bidzoo play` share: the rules, the opponents and the questions."""

import secrets
from collections.abc import Callable, Sequence
from pathlib import PurePath
from typing import Any

from bidzoo.agents import Agent, champions, load_for
from bidzoo.envs import Game
from bidzoo.envs.engine import chance
from bidzoo.envs.positions import state_from
from bidzoo.envs.replay import Replay, asked_seat
from bidzoo.play.questions import Question, shipped_questions

ANSWER_SECONDS = 30
_TRAINED = ("easy", "medium", "hard")
_UNTRAINED = ("random", "expert")  # for rules that no trained agent ships for


class House:
    """Loads the opponents once, for every table.

    Args:
        game: The game and its rules.
        level: The opponents that are chosen at first: a level, or anything else that `load` takes.
        questions: The trivia; by default the shipped questions.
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
        self.questions = shipped_questions() if questions is None else questions
        self.seconds = seconds
        self.keep = keep
        self._seed = seed
        usual = _TRAINED if all(champions.shipped_file(name, game) for name in _TRAINED) else _UNTRAINED
        self.opponents: dict[str, Agent] = {name: load_for(name, game) for name in usual}
        self.adviser = self.opponents[usual[-1]]
        self.adviser_name = "champion" if usual == _TRAINED else "expert"
        self.level = usual[1] if level is None else PurePath(level).name or level
        if level is not None and level not in self.opponents:
            self.opponents[self.level] = load_for(level, game)

    def warm_up(self) -> None:
        """Compile what a game needs now, and not on a person's first click."""
        state = state_from(self.game, {}, seed=0)
        seen = self.game.observe(state, asked_seat(state), asked=True)
        self.game.act(state, self.opponents[self.level].act(seen))

    def next_seed(self) -> int:
        if self._seed is None:
            return secrets.randbelow(chance.SEED_RANGE)
        seed, self._seed = self._seed, (self._seed + 1) % chance.SEED_RANGE
        return seed
