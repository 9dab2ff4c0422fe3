"""PettingZoo's agent-environment cycle, in strings: the observation is a prompt, and the action a reply."""

import os
import string
from typing import Any

import numpy as np
from gymnasium import spaces

from bidzoo.envs.adapters.aec import AecGame
from bidzoo.envs.engine.records import NOBODY, copied
from bidzoo.envs.events import play
from bidzoo.envs.game import Game
from bidzoo.envs.replay import prepared
from bidzoo.envs.text.dialogue import Dialogue, Reply
from bidzoo.support import fields

SHIPPED = "shipped"


class AnyText(spaces.Text):
    """Holds every string. Its length and characters only bound what `sample` gives."""

    def __init__(self) -> None:
        super().__init__(64, min_length=0, charset=string.printable)

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)


class _Prompt(str):
    dtype = np.dtype(str)  # PettingZoo's `api_test` asks every observation for it


class TextGame(AecGame):
    """The game of `env()`. A seat whose reply cannot be read is asked twice more, and then forfeits.

    Args:
        game: The game and its options.
        render_mode: As for `env()`.
        max_cycles: As for `env()`.
        questions: In a game with trivia, "shipped" or a question file: every seat then answers for real.
    """

    def __init__(
        self,
        game: Game[Any],
        render_mode: str | None = None,
        max_cycles: int | None = None,
        questions: str | os.PathLike[str] | None = None,
    ) -> None:
        super().__init__(game, render_mode, max_cycles=max_cycles, keep_events=True)
        self.observation_spaces = {agent: AnyText() for agent in self.possible_agents}
        self.action_spaces = {agent: AnyText() for agent in self.possible_agents}
        self._quiz = None if questions is None else game.require("quiz", "questions=")
        self._questions = self._quiz.read(questions) if self._quiz and questions != SHIPPED else None

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        super().reset(seed, options)
        game, seats = self.game, range(self.game.players)
        quizmaster = self._quiz and self._quiz(game, int(self._state["seed"][0]), seats, self._questions)
        self._dialogue = Dialogue(game, seats, quizmaster)
        assert self._news is not None
        self._dialogue.follow(self._news)
        self._ask()

    def observe(self, agent: str) -> str:  # type: ignore[override]
        seat = self._seat_of(agent)
        if self._seat != NOBODY and seat == self._dialogue.seat:
            return _Prompt(self._dialogue.request())
        return _Prompt(self._dialogue.describe(self._state, seat))

    def last(self, observe: bool = True) -> tuple[str | None, float, bool, bool, dict[str, Any]]:  # type: ignore[override]
        self._require_agents()
        return self._last_after_the_end(observe)  # type: ignore[return-value]

    def step(self, action: Any) -> None:
        if self._seat == NOBODY:
            self._retire(None if isinstance(action, str) else action)
            return
        agent, dialogue = self.agent_selection, self._dialogue
        if not isinstance(action, str):
            raise fields.wrong(f"The action of {agent}", 'a reply such as "Move: bid 5"', action)
        counts = dialogue.counts[self._seats[agent]]
        unreadable = counts.unreadable
        dialogue.hear(Reply(action))
        self.infos[agent] = {"unreadable": dialogue.complaint} if counts.unreadable > unreadable else {}
        self._cumulative_rewards[agent], self._payout[:] = 0.0, 0
        if dialogue.seat is not None:
            self._pay()
            self.agent_selection = self.possible_agents[dialogue.seat]
            return
        assert dialogue.move
        self._state, chosen = prepared(self.game, self._state, dialogue.move)
        before = copied(self._state)
        self._seat, _ = self.game.advance(self._state, chosen, self._payout)
        dialogue.follow(play(self.game, copied(before), chosen))
        self._record(before, [chosen])
        self._pay()
        if self._seat == NOBODY:
            self._stop(self.terminations)
        elif self._out_of_cycles():
            self._stop(self.truncations)
        self._ask()
        if self.render_mode == "human":
            self.render()

    def _ask(self) -> None:
        if self._seat != NOBODY:
            self._dialogue.begin(self._state)
            self.agent_selection = self.possible_agents[self._seat]
