"""The constructors that each game's module offers."""

import os
from typing import TYPE_CHECKING, Any

from bidzoo.envs.adapters.aec import AecGame
from bidzoo.envs.adapters.batch import Batch
from bidzoo.envs.adapters.parallel import ParallelGame
from bidzoo.envs.game import Game

if TYPE_CHECKING:
    from bidzoo.envs.adapters.text import TextGame

_TEXT = ("render_mode", "max_cycles", "questions")
_SINGLE = ("render_mode", "illegal", "max_cycles", "keep_events")
_BATCH = ("autoreset", "illegal", "threads", "keep_events")


class Makers:
    """Each takes its adapter's arguments, and passes the other keywords to the game as options."""

    def __init__(self, game_type: type[Game[Any]]) -> None:
        self.game_type = game_type

    def env(
        self,
        *,
        render_mode: str | None = None,
        illegal: str = "forfeit",
        max_cycles: int | None = None,
        keep_events: bool = False,
        **options: Any,
    ) -> AecGame:
        """A PettingZoo AEC environment."""
        return AecGame(self._game(options, _SINGLE), render_mode, illegal, max_cycles, keep_events)

    def parallel_env(
        self,
        *,
        render_mode: str | None = None,
        illegal: str = "forfeit",
        max_cycles: int | None = None,
        keep_events: bool = False,
        **options: Any,
    ) -> ParallelGame:
        """A PettingZoo Parallel environment."""
        return ParallelGame(self._game(options, _SINGLE), render_mode, illegal, max_cycles, keep_events)

    def batch_env(
        self,
        size: int,
        *,
        autoreset: bool = True,
        illegal: str = "forfeit",
        threads: int = 1,
        keep_events: bool = False,
        **options: Any,
    ) -> Batch:
        """`size` games that step together."""
        return Batch(self._game(options, _BATCH), size, autoreset, illegal, threads, keep_events)

    def text_env(
        self,
        *,
        render_mode: str | None = None,
        max_cycles: int | None = None,
        questions: str | os.PathLike[str] | None = None,
        **options: Any,
    ) -> "TextGame":
        """A PettingZoo AEC environment whose observations and actions are strings."""
        from bidzoo.envs.adapters.text import TextGame  # here, because it needs the games to be registered

        return TextGame(self._game(options, _TEXT), render_mode, max_cycles, questions)

    def _game(self, options: dict[str, Any], arguments: tuple[str, ...]) -> Game[Any]:
        self.game_type.options_type.check_names(options, *arguments)  # a typo may be of either kind
        return self.game_type(**options)
