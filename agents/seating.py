"""Who sits where at many tables, and what each remembers: the one driver of agents."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from bidzoo.agents.base import Agent, draw_actions
from bidzoo.agents.fitting import fitted
from bidzoo.agents.memories import pack_memory, unpack_memory
from bidzoo.agents.outside.checks import overrides, vetted
from bidzoo.agents.seated import Decisions, SeatedAgent
from bidzoo.envs import Game, InputError
from bidzoo.envs.engine.records import copied
from bidzoo.envs.events import Event, News, opening, play
from bidzoo.envs.positions import view_of
from bidzoo.envs.replay import Annotation
from bidzoo.support.arrays import Array

MAX_SERIES = 10_000
OUTSIDER = -1
"""In a lineup, a seat that is played from elsewhere: by a learner, or a person."""


class Seating:
    """Seats agents, tells them what happens and asks for their moves. A table is a row of `states`.

    Call `begin` after each deal and `inform` after each move. `states` is always the whole array, such as
    `batch.states`. The other arrays have one entry for each of `rows`, which are all tables by default.

    Args:
        game: The game and its rules.
        agents: Everyone who plays. One agent may hold many seats, each with a memory of its own.
        lineup: Tables × seats, of indices into `agents`, or OUTSIDER.
    """

    def __init__(self, game: Game[Any], agents: Sequence[Agent], lineup: ArrayLike) -> None:
        self.game = game
        self.agents: list[Agent] = []
        self.lineup = np.array(lineup, np.intp)
        if self.lineup.ndim != 2 or self.lineup.shape[1] != game.players:
            raise InputError(f"A lineup must be tables × {game.players} seats, not {self.lineup.shape}.")
        self._seated: dict[int, SeatedAgent] = {}
        self._memories: dict[int, dict[int, tuple[SeatedAgent, Any]]] = {}  # by table, then seat
        self._followed: dict[int, Array] = {}  # a copy of each game that has a listener, to get its events
        for agent in agents:
            self.add(agent)
        self.reseat()

    def add(self, agent: Agent, replacing: int | None = None) -> int:
        """Its index, for later lineups. It may take the index of an agent that no table holds any longer."""
        agent = fitted(vetted(agent, self.game), self.game)
        index = len(self.agents) if replacing is None else replacing
        self.agents[index : index + 1] = [agent]
        if index in self._seated:
            self._seated.pop(index).close()
        if isinstance(agent, SeatedAgent) and agent.seated:
            self._seated[index] = agent
        return index

    def reseat(self, rows: ArrayLike | None = None, lineup: ArrayLike | None = None) -> None:
        """Start a new series at these tables: with blank memories, and with other players if given."""
        rows = self._rows(rows)
        if lineup is not None:
            self.lineup[rows] = lineup
        for table in rows.tolist() if self._seated else ():
            self._clear(table)
            for seat, index in enumerate(self.lineup[table].tolist()):
                if index in self._seated:
                    agent = self._seated[index]
                    self._memories.setdefault(table, {})[seat] = agent, agent.sit(seat)

    def begin(self, states: Array, rows: ArrayLike | None = None, *, dealt: bool | None = None) -> None:
        """A game starts at these tables. Memories are kept. `dealt` is as for `events.opening`."""
        for table in self._rows(rows).tolist() if self._memories else ():
            seated = self._memories.get(table, {})
            for seat in seated:
                self.restart(table, seat)
            if any(agent.listens for agent, _ in seated.values()):
                self._followed[table] = copied(states[table : table + 1])
                self._announce(table, opening(self.game, self._followed[table], dealt=dealt))

    def inform(
        self,
        states: Array,
        actions: ArrayLike,
        rows: ArrayLike | None = None,
        *,
        annotations: Mapping[int, Annotation] | None = None,
        news: News | None = None,
    ) -> None:
        """These actions have been played, with `annotations` by table. A lone game may give its `news`."""
        if not self._followed:
            return
        for table, action in zip(self._rows(rows).tolist(), np.ravel(actions).tolist(), strict=True):
            if table not in self._followed:
                continue
            if news is None:
                if annotations and table in annotations:
                    self._followed[table] = annotations[table].applied_to(self.game, self._followed[table])
                self._announce(table, play(self.game, self._followed[table], action))
            else:
                self._followed[table] = copied(states[table : table + 1])
                self._announce(table, news)

    def probabilities(
        self,
        states: Array,
        observations: Array,
        masks: Array,
        rows: ArrayLike | None = None,
        seats: ArrayLike | None = None,
    ) -> Array:
        """For the asked seat of each table, or for `seats`. Ask once a decision, since memories move on."""
        chances = np.empty(masks.shape, np.float32)
        for index, own, places in self._groups(states, rows, seats):
            chances[own] = self._ask(index, states, observations, masks, own, places)
        return chances

    def choose(
        self,
        states: Array,
        observations: Array,
        masks: Array,
        uniforms: Array,
        rows: ArrayLike | None = None,
        seats: ArrayLike | None = None,
    ) -> Array:
        """An action id for each table, drawn from the probabilities by that table's number in [0, 1)."""
        actions = np.empty(len(masks), np.int64)
        for index, own, places in self._groups(states, rows, seats):
            chances = self._ask(index, states, observations, masks, own, places)
            actions[own] = draw_actions(chances, uniforms[own])
        return actions

    def sample(
        self,
        states: Array,
        observations: Array,
        masks: Array,
        rng: np.random.Generator,
        rows: ArrayLike | None = None,
        uniforms: Array | None = None,
    ) -> Array:
        """`choose`, by `uniforms` or else by `rng`, but an agent with a `sample` of its own uses that."""
        actions = np.empty(len(masks), np.int64)
        for index, own, places in self._groups(states, rows, None):
            if index not in self._seated and overrides(self.agents[index], "sample"):
                actions[own] = self.agents[index].sample(observations[own], masks[own], rng)
            else:
                chances = self._ask(index, states, observations, masks, own, places)
                actions[own] = draw_actions(
                    chances, rng.random(len(own)) if uniforms is None else uniforms[own]
                )
        return actions

    def act(self, state: Array, rng: np.random.Generator, observation: dict[str, Array] | None = None) -> int:
        """The action of the asked seat of a lone game, by a plain agent's own `act`."""
        seat = int(state["seat"][0])
        index, seen = int(self.lineup[0, seat]), observation or self.game.observe(state, seat, asked=True)
        if index != OUTSIDER and index not in self._seated:
            return self.agents[index].act(seen, rng)
        return int(self.sample(state, seen["observation"][None], seen["action_mask"][None], rng)[0])

    def restart(self, table: int, seat: int) -> None:
        """`begin` for one seat, whose events come by `tell`."""
        if held := self._memories.get(table, {}).get(seat):
            held[0].restart(held[1])

    def tell(self, table: int, seat: int, events: Sequence[Event]) -> None:
        agent, memory = self._memories.get(table, {}).get(seat, (None, None))
        if agent is not None and agent.listens:
            for event in events:
                agent.inform(memory, event)

    def write_memory(self, table: int, seat: int) -> dict[str, Any] | None:
        """As plain JSON; None for an agent that has none."""
        held = self._memories.get(table, {}).get(seat)
        return pack_memory(*held, seat) if held else None

    def read_memory(self, table: int, seat: int, document: object) -> None:
        """Put back what `write_memory` gave, once it is known to be this agent's, in this seat."""
        if seat not in self._memories.get(table, {}):
            raise InputError(f"The agent {self.agents[self.lineup[table, seat]].name} has no memory.")
        agent, blank = self._memories[table][seat]
        self._memories[table][seat] = agent, unpack_memory(agent, document, seat)
        agent.leave(blank)

    def leave(self) -> None:
        """End every series."""
        for table in list(self._memories):
            self._clear(table)

    def close(self) -> None:
        """End every series, and every process of the agents."""
        try:
            self.leave()
        finally:
            for agent in self._seated.values():
                agent.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _rows(self, rows: ArrayLike | None) -> Array:
        return np.arange(len(self.lineup)) if rows is None else np.asarray(rows, np.intp)

    def _clear(self, table: int) -> None:
        self._followed.pop(table, None)
        for agent, memory in self._memories.pop(table, {}).values():
            agent.leave(memory)

    def _announce(self, table: int, news: News) -> None:
        for seat, (agent, _) in self._memories[table].items() if news else ():
            if agent.listens:
                self.tell(table, seat, news.told_to(seat))

    def _groups(
        self, states: Array, rows: ArrayLike | None, seats: ArrayLike | None
    ) -> Iterator[tuple[int, Array, tuple[Array, Array]]]:
        """Each agent that is asked, its entries of `rows`, and the tables and seats of all the entries."""
        rows = self._rows(rows)
        seats = states["seat"][rows] if seats is None else np.asarray(seats)
        deciders = self.lineup[rows, seats]
        if np.count_nonzero((deciders | seats) < 0):
            raise InputError("A table was asked for a move where no agent is to make one.")
        for index in np.bincount(deciders).nonzero()[0].tolist():
            yield index, (deciders == index).nonzero()[0], (rows, seats)

    def _ask(
        self,
        index: int,
        states: Array,
        observations: Array,
        masks: Array,
        own: Array,
        places: tuple[Array, Array],
    ) -> Array:
        seen, legal = observations.take(own, axis=0), masks.take(own, axis=0)
        if index not in self._seated:
            return self.agents[index].probabilities(seen, legal)
        tables, seats = (place[own].astype(np.int64) for place in places)
        pairs = list(zip(tables.tolist(), seats.tolist(), strict=True))

        def place(row: int) -> tuple[Array, int]:
            table, seat = pairs[row]
            return states[table : table + 1], seat

        agent, memories = self._seated[index], [self._memories[table][seat][1] for table, seat in pairs]
        chances = agent.decide(
            Decisions(
                seen,
                legal,
                memories,
                seats,
                tables,
                view=lambda row: view_of(self.game, *place(row)),
                legal=lambda row: self.game.legal_actions(*place(row), asked=True),
            )
        )
        for (table, seat), memory in zip(pairs, memories, strict=False):
            self._memories[table][seat] = agent, memory
        return chances
