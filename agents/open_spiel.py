"""An OpenSpiel policy or bot as an agent. It needs the extra `open-spiel`."""

import dataclasses
from typing import Any

import numpy as np

from bidzoo.agents.answers import checked
from bidzoo.agents.seated import Decisions, SeatedAgent
from bidzoo.envs import Game
from bidzoo.envs.game import Event
from bidzoo.envs.open_spiel import SpielState, spiel_game
from bidzoo.envs.open_spiel.nodes import DecisionNode, as_text
from bidzoo.support import fields
from bidzoo.support.arrays import Array


@dataclasses.dataclass
class _Seat:
    player: Any
    told: str = ""


class OpenSpielAgent(SeatedAgent):
    """It is asked about a state that is dealt to fit its seat's view, so it never meets a real secret.

    Args:
        game: The bidzoo game.
        player: A policy, which has `action_probabilities(state)`, or a function of the OpenSpiel game and
            a seat that makes a policy or a bot.
        name: What results call it.
        seed: For dealing what the seat cannot know.
    """

    def __init__(self, game: Game[Any], player: Any, name: str = "open_spiel", seed: int = 0) -> None:
        if not _is_policy(player) and not callable(player):
            raise fields.wrong("player", "an OpenSpiel policy, or a function that makes a bot", player)
        super().__init__(game, name)
        self.spiel_game, self._player, self._rng = spiel_game(game), player, np.random.default_rng(seed)

    def sit(self, seat: int) -> _Seat:
        return _Seat(self._player if _is_policy(self._player) else self._player(self.spiel_game, seat))

    def restart(self, memory: _Seat) -> None:
        memory.told = ""

    def inform(self, memory: _Seat, event: Event) -> None:
        memory.told += as_text([event])

    def decide(self, asked: Decisions) -> Array:
        chances = np.zeros(asked.masks.shape, np.float32)
        for row, memory in enumerate(asked.memories):
            seed = int(self._rng.integers(2**53))
            node = DecisionNode.from_view(self.game, asked.view(row), seed, {None: memory.told})
            state, player = SpielState(self.spiel_game, node), memory.player
            mix = player.action_probabilities(state) if _is_policy(player) else {player.step(state): 1}
            chances[row] = [mix.get(action, 0) for action in range(self.game.action_count)]
        return checked(self.name, chances, asked.masks)

    def write_memory(self, memory: _Seat) -> str:
        return memory.told

    def read_memory(self, document: Any, seat: int) -> _Seat:
        if not isinstance(document, str):
            raise fields.wrong("The memory's content", "text", document)
        return dataclasses.replace(self.sit(seat), told=document)


def _is_policy(player: object) -> bool:
    return hasattr(player, "action_probabilities")
