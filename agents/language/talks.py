"""The language models of a batch of games. A game waits for its own replies while the others go on."""

import queue
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from typing import Any

import numpy as np

from bidzoo.agents.base import Agent, short_name
from bidzoo.agents.language.model import LanguageModel
from bidzoo.agents.plies import LATER, Ply
from bidzoo.envs import Game, InputError
from bidzoo.envs.engine.kernels import FORFEIT
from bidzoo.envs.engine.records import copied
from bidzoo.envs.events import opening, play
from bidzoo.envs.replay import GIVE_UP, Move, prepared
from bidzoo.envs.text.dialogue import Dialogue, Reply
from bidzoo.envs.text.quiz import Quizmaster
from bidzoo.envs.text.transcript import Transcript
from bidzoo.support.arrays import Array


class Talk(Dialogue):
    """One game's dialogue, with the models that reply. `occasion` is JSON that tells it from other games."""

    def __init__(
        self,
        game: Game[Any],
        models: Mapping[int, LanguageModel],
        quizmaster: Quizmaster | None,
        occasion: object,
    ) -> None:
        super().__init__(game, models, quizmaster)
        self.models = models
        self._occasion = [game.id, game.options.as_json(), occasion]

    def call(self) -> Future[Reply]:
        assert self.seat is not None
        return self.models[self.seat].ask(
            self.request(), [self._occasion, self.seat, self.counts[self.seat].replies]
        )

    def complete(self, state: Array, move: Move | None = None) -> Move:
        """`begin`, and wait for every reply. It is for a lone game."""
        self.begin(state, move or self.forced(state))
        while self.seat is not None:
            self.hear(self.call().result())
        assert self.move
        return self.move


class Talks:
    """Stands between the loop that plays games out and whoever decides for the other seats.

    Args:
        game: The game and its rules.
        agents: Everyone who plays; None for one in another process.
        lineup: Tables × seats, of indices into `agents`.
        seeds: (tables,): what each game is dealt from.
    """

    def __init__(self, game: Game[Any], agents: Sequence[Agent | None], lineup: Array, seeds: Array) -> None:
        self.game = game
        self._speaks = np.array([isinstance(agent, LanguageModel) for agent in agents])[lineup]
        self._talks = {
            row: _talk(game, agents, lineup[row].tolist(), int(seeds[row]))
            for row in np.flatnonzero(self._speaks.any(axis=1)).tolist()
        }
        self._moves: dict[int, list[Move]] = {row: [] for row in self._talks}
        self._waits = np.zeros(len(lineup), bool)
        self._replies: queue.SimpleQueue[tuple[int, Future[Reply]]] = queue.SimpleQueue()

    def decide(self, ply: Ply, others: Callable[[Ply], Array]) -> Array:
        """An action, FORFEIT or LATER for each game. `others` is asked once for each move of theirs."""
        actions, free = np.full(len(ply.rows), LATER), ~self._waits[ply.rows]
        speaks = self._speaks[ply.rows, ply.seats]
        if len(theirs := np.flatnonzero(free & ~speaks)):
            actions[theirs] = others(ply.only(theirs))
        for entry in np.flatnonzero(free & (speaks | (actions != LATER))).tolist():
            if talk := self._talks.get(row := int(ply.rows[entry])):
                state = copied(ply.batch.states[row : row + 1])
                talk.begin(state, talk.forced(state) if speaks[entry] else self._named(state, actions[entry]))
                actions[entry] = self._go_on(ply, row)
        while not self._replies.empty() or self._waits[ply.rows].all():
            row, reply = self._replies.get()
            self._talks[row].hear(reply.result())
            actions[np.searchsorted(ply.rows, row)] = self._go_on(ply, row)
        return actions

    def transcripts(self) -> dict[int, Transcript]:
        """By table, for those that have a model."""
        return {
            row: Transcript(self._moves[row], talk.counts, talk.quizmaster.labels if talk.quizmaster else {})
            for row, talk in self._talks.items()
        }

    def _named(self, state: Array, action: int) -> Move:
        name = GIVE_UP if action == FORFEIT else self.game.name_actions(state, [int(action)])[0]
        return Move(int(state["seat"][0]), name)

    def _go_on(self, ply: Ply, row: int) -> int:
        """Make the next call for a game's move, or give the move if it is complete."""
        talk = self._talks[row]
        self._waits[row] = talk.seat is not None
        if self._waits[row]:
            talk.call().add_done_callback(lambda reply: self._replies.put((row, reply)))
            return LATER
        assert talk.move
        state, action = prepared(self.game, ply.batch.states[row : row + 1], talk.move)
        talk.follow(play(self.game, state, action))
        self._moves[row].append(talk.move)
        if talk.move.annotation:
            ply.annotations[row] = talk.move.annotation
        return action


def has_model(agents: Sequence[object]) -> bool:
    return any(isinstance(agent, LanguageModel) for agent in agents)


def _talk(game: Game[Any], agents: Sequence[Agent | None], lineup: list[int], seed: int) -> Talk:
    seated = [agents[index] for index in lineup]
    models = {seat: agent for seat, agent in enumerate(seated) if isinstance(agent, LanguageModel)}
    questions, *others = (model.service.questions for model in models.values())
    if any(other != questions for other in others):
        raise InputError("The language models at one table must have the same questions.")
    # A deal is played from every seat, and each time with questions of its own.
    quiz, shuffle = game.part("quiz"), seed << game.players | sum(1 << seat for seat in models)
    names = [agent and short_name(agent) for agent in seated]
    talk = Talk(game, models, quiz and quiz(game, shuffle, [*models], questions), [seed, lineup, names])
    talk.follow(opening(game, game.deal(seed), dealt=True))
    return talk
