"""How many calls a language model's games will take, before any is made."""

import functools
from typing import Any

import numpy as np

from bidzoo.agents.base import draw_actions
from bidzoo.agents.loading import load_for
from bidzoo.agents.playing import Ply, play_out
from bidzoo.envs import Game
from bidzoo.envs.replay import Move
from bidzoo.support.arrays import Array

_GAMES = 8


@functools.lru_cache(maxsize=4)
def calls_a_seat(game: Game[Any]) -> float:
    """In one game: the choices and questions that `expert` meets. A model's own may be more, or fewer."""
    expert, quiz, calls = load_for("expert", game), game.part("quiz"), 0
    quizmasters = [quiz(game, row, range(game.players)) for row in range(_GAMES)] if quiz else []
    rng = np.random.default_rng(0)

    def decide(ply: Ply) -> Array:
        nonlocal calls
        seen, masks = ply.seen()
        actions = draw_actions(expert.probabilities(seen, masks), ply.uniforms())
        calls += int(np.count_nonzero(masks.sum(axis=1) > 1))
        for row, seat, action in zip(ply.rows, ply.seats, actions, strict=True) if quiz else ():
            state = ply.batch.states[row : row + 1]
            move = Move(int(seat), game.name_actions(state, [int(action)])[0])
            while card := quizmasters[row].due(state, move):
                move, _ = quizmasters[row].judge(
                    state, move, card, card.answer if rng.random() < 0.6 else None
                )
                calls += 1
        return actions

    play_out(game, np.arange(_GAMES, dtype=np.uint64), decide)
    return calls / _GAMES / game.players
