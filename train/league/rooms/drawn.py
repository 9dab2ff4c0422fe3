"""Rooms whose rules, guest and first positions are drawn afresh once their games have been played."""

import itertools
import json
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np

from bidzoo.agents import Agent
from bidzoo.agents.networks.general import OutsideRangesWarning
from bidzoo.agents.onnx_agent import OnnxAgent
from bidzoo.agents.outside.checks import forgetful
from bidzoo.envs import Game, Step
from bidzoo.envs.positions import state_from
from bidzoo.support.arrays import Array
from bidzoo.train.league.members import FIRST_OPPONENT, League
from bidzoo.train.league.rooms.room import Learners, Room
from bidzoo.train.recipes import load_opponent, variety_for
from bidzoo.train.recipes.draws import draw_game, game_at_end

TABLES_A_ROOM = 384  # fewer cost more than they play, and more leave a rollout with few rule sets
_LEAST_MOVES, _MOST_MOVES = 24, 4000
_ENOUGH_FINISHED = 0.9
_BEATEN, _SAFE = 0.8, 1.1  # multiples of the fair share
_KEPT_ON_A_REVISIT = 0.95  # the chance that each rule stays
_MOST_LOST, _ENOUGH_LOST = 200, 10


class DrawnRoom(Room):
    """Besides the learners it has one guest, which stands for `member` of the run's league."""

    def __init__(self, draws: "Draws", game: Game[Any], guest: Agent, member: int, tables: range) -> None:
        super().__init__(draws.league.branch(game, guest, member, len(tables)), tables.start)
        self.draws, self.guest, self.member, self.tables = draws, guest, member, tables
        self.moves, self.enough = 0, _ENOUGH_FINISHED
        self.finished = np.zeros(len(tables), np.bool_)
        """(tables,): whether each has finished a game."""
        self._teacher: Agent | None = None

    @property
    def trouble(self) -> float:
        """From 0 if the learner did well against the guest, to 1 if it was beaten."""
        taken = self.league.payoffs()[FIRST_OPPONENT] * self.game.players
        return float(np.interp(taken, (_BEATEN, _SAFE), (1, 0)))

    def scatter(self) -> None:
        """The first rooms close at different times, so that their successors are out of step."""
        self.enough *= self.rng.random() ** 2

    def start_from_positions(self, share: float) -> None:
        states = self.batch.states
        for table in np.flatnonzero(self.rng.random(len(states)) < share):
            position = variety_for(self.game).position(self.game, self.rng)
            states[table] = state_from(self.game, position, int(states["seed"][table]))[0]
        self.now = self.batch.restore(states)

    def ask(self, learners: Learners, teacher: Agent | None, last_step: int) -> list[Array]:
        if teacher and not self._teacher:
            self._teacher = self.draws.under(self.game, teacher, self.league.settings.start)
        return super().ask(learners, teacher and self._teacher, last_step)

    def renewed(self, learners: Learners) -> Room:
        if self.moves < (_LEAST_MOVES if self.finished.mean() >= self.enough else _MOST_MOVES):
            return self
        self._forget(learners)
        return self.draws.follow(self)

    def state(self) -> dict[str, Any]:
        snapshot = self.guest.content if isinstance(self.guest, OnnxAgent) else b""  # the league's may change
        return super().state() | {
            "rules": json.dumps(self.game.options.as_json()),
            "guest": [self.member, np.frombuffer(snapshot, np.uint8)],
            "league": self.league.state(),
            "age": [self.moves, self.enough, self.finished],
        }

    def restore(self, state: Mapping[str, Any]) -> bool:
        self.league.restore(state["league"])
        self.moves, self.enough, self.finished = state["age"]
        return super().restore(state)

    def _shown(self, own: Array) -> Step:
        # At the first so many tables. Short views come from frontends, whose players are no networks.
        short = own[own < self.league.settings.short_views * self.batch.size]
        shorten = variety_for(self.game).shorten if len(short) else None
        if shorten and not isinstance(self.guest, OnnxAgent):
            seen = self.now.observation[short]
            shorten(self.game, seen)
            self.now.observation[short] = seen
        return self.now

    def _settle(self, tables: Array, step: Step, learners: Learners) -> None:
        self.moves += 1
        self.finished[tables[step.done]] = True
        super()._settle(tables, step, learners)


class Draws:
    """Opens the rooms. `league` keeps the snapshots and the records, under the run's own rules."""

    def __init__(self, league: League) -> None:
        self.league, self.rng = league, league.rng
        self.lost: list[tuple[str, int]] = []
        """The rules, as JSON, and the guests of the latest rooms in which the learner was beaten."""
        if league.settings.drawn_rules:  # an opponent that knows one rule set only should not end a run later
            for end, member in itertools.product((0, 1), range(FIRST_OPPONENT, league.first_snapshot)):
                self._guest(game_at_end(league.game, league.settings.ranges, end), member)

    def first_rooms(self) -> list[Room]:
        return [self._open(tables) for tables in self._places()]

    def reopen(self, states: list[Mapping[str, Any]]) -> list[Room]:
        """Rooms with the rules and the guests of these stored ones."""
        rooms: list[Room] = []
        for tables, saved in zip(self._places(), states, strict=True):
            game, (member, snapshot) = type(self.league.game)(**json.loads(saved["rules"])), saved["guest"]
            guest = _refit(game, snapshot.tobytes()) if len(snapshot) else self._guest(game, member)
            rooms.append(DrawnRoom(self, game, guest, member, tables))
        return rooms

    def follow(self, room: DrawnRoom) -> DrawnRoom:
        """The rules under which a guest beats the learner are too rare to leave to the draw."""
        settings = self.league.settings
        if settings.revisits and self.rng.random() < room.trouble:
            self.lost = [*self.lost, (json.dumps(room.game.options.as_json()), room.member)][-_MOST_LOST:]
        if not self.lost or self.rng.random() >= settings.revisits * min(len(self.lost) / _ENOUGH_LOST, 1):
            return self._open(room.tables)
        rules, member = self.lost.pop(self.rng.integers(len(self.lost)))
        game = type(room.game)(**json.loads(rules))
        if game.options != self.league.game.options:
            ranges = settings.ranges | {"players": (game.players, game.players)}
            game = draw_game(game, ranges, self.rng, _KEPT_ON_A_REVISIT)
        return self._furnish(room.tables, game, member)

    def under(self, game: Game[Any], agent: Agent, name: str) -> Agent:
        """The agent of that name, for a room's rules."""
        if game.options == self.league.game.options:
            return agent
        with warnings.catch_warnings(action="ignore", category=OutsideRangesWarning):
            return forgetful(load_opponent(name, game))

    def _places(self) -> list[range]:
        count = self.league.settings.tables
        size = TABLES_A_ROOM * (1 if self.league.settings.drawn_rules else 3)
        ends = np.linspace(0, count, max(count // size, 1) + 1).astype(int).tolist()
        return [range(*pair) for pair in itertools.pairwise(ends)]

    def _open(self, tables: range) -> DrawnRoom:
        game, settings, member = self.league.game, self.league.settings, self.league.draw_guest()
        if self.rng.random() < settings.drawn_rules:
            # Some sets differ from the run's own in a rule or two, and others in every one.
            game = draw_game(game, settings.ranges, self.rng, keep_chance=self.rng.random() ** 2)
        return self._furnish(tables, game, member)

    def _furnish(self, tables: range, game: Game[Any], member: int) -> DrawnRoom:
        room = DrawnRoom(self, game, self._guest(game, member), member, tables)
        if share := self.league.settings.drawn_positions:
            room.start_from_positions(share)
        return room

    def _guest(self, game: Game[Any], member: int) -> Agent:
        if member >= self.league.first_snapshot:
            return _refit(game, self.league.snapshots[member - self.league.first_snapshot].content)
        index = member - FIRST_OPPONENT
        return self.under(game, self.league.opponents[index], self.league.settings.opponents[index])


def _refit(game: Game[Any], content: bytes) -> Agent:
    with warnings.catch_warnings(action="ignore", category=OutsideRangesWarning):
        return OnnxAgent(game, "snapshot", content)
