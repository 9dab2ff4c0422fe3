"""`adaptive`: plays as the champion until it can foresee a rival, and then plans against that one."""

from typing import Any

import numpy as np

from bidzoo.agents import shipped
from bidzoo.agents.paper_auction.adaptive import memory as memory_format
from bidzoo.agents.paper_auction.adaptive import noticing, trust
from bidzoo.agents.paper_auction.adaptive.memory import Memory
from bidzoo.agents.paper_auction.adaptive.reading import TableReader
from bidzoo.agents.seated import Decisions, SeatedAgent
from bidzoo.envs import InputError
from bidzoo.envs.events import Event
from bidzoo.envs.paper_auction_v0 import PaperAuction
from bidzoo.support import fields
from bidzoo.support.arrays import Array


class Adaptive(SeatedAgent):
    """It keeps nothing of any table in itself. docs/adaptive.md says how it works."""

    game: PaperAuction
    thread_safe = True

    def __init__(self, game: PaperAuction) -> None:
        super().__init__(game, "adaptive")
        rules = {
            name: getattr(game.options, name)
            for name in ("players", "tokens", "prizes", "max_rebids", "payment")
        }
        self.champion = shipped.load_level("champion", type(game)(**rules))
        self.reader = TableReader(self.champion)

    def sit(self, seat: int) -> Memory:
        return Memory(seat, [[] for _ in range(self.game.players)])

    def inform(self, memory: Memory, event: Event) -> None:
        self.reader.inform(memory, event)

    def probabilities(self, observations: Array, masks: Array) -> Array:
        """The champion's, as they are its own until it has seen a table."""
        self._check_shapes(observations, masks)
        without_history = np.asarray(observations)[:, : self.champion.game.observation_size]
        return self.champion.probabilities(without_history, masks)

    def decide(self, asked: Decisions) -> Array:
        chances = self.probabilities(asked.observations, asked.masks)
        rows = np.flatnonzero(asked.masks[:, 1:].any(axis=1)).tolist()  # those with a choice
        trust.ask_champion(self.champion, [asked.memories[row] for row in rows])
        for row in rows:
            memory = asked.memories[row]
            note = memory.this_game._replace(bids=memory.this_game.bids + 1)
            if (known := trust.known_rivals(memory)).any():
                favourite = chances[row].argmax(keepdims=True)
                values = self.reader.bid_values(memory, asked.view(row), favourite, known)
                bid = favourite[0] if values[favourite[0]] == values.max() else values.argmax()
                chances[row] = np.arange(chances.shape[1]) == bid
                hope = note.hope if note.planned else round(float(values[bid].clip(0, 1)), 3)
                note = note._replace(planned=note.planned + 1, hope=hope)
            memory.this_game = note
        return chances

    def noticed(self, memory: Memory, seat: int, name: str | None = None) -> list[str]:
        """A few sentences on the rival in `seat`, who is "you" unless it has a name."""
        if fields.whole(seat, "seat", 0, self.game.players - 1) == memory.seat:
            raise InputError(f"Seat {seat} is adaptive's own, not a rival's.")
        return noticing.noticed(self.reader, memory, seat, name)

    def write_memory(self, memory: Memory) -> Any:
        return memory_format.write(memory, self.game.options)

    def read_memory(self, document: Any, seat: int) -> Memory:
        return memory_format.read(document, seat, self.game.options)
