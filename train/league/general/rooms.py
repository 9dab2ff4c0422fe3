"""Tables in rooms, each with rules of its own, which are drawn afresh once its games have been played."""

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
from bidzoo.train.league.general.draws import draw_game, game_at_end
from bidzoo.train.league.general.encoding import Encoder, GeneralEncoding
from bidzoo.train.league.learner import Learner
from bidzoo.train.league.members import FIRST_OPPONENT, League
from bidzoo.train.league.tables import Learners, Tables
from bidzoo.train.recipes import load_opponent, variety_for

TABLES_A_ROOM = 384  # fewer cost more than they play, and more leave a rollout with few rule sets
_LEAST_MOVES, _MOST_MOVES = 24, 4000
_ENOUGH_FINISHED = 0.9
_BEATEN, _SAFE = 0.8, 1.1  # multiples of the fair share
_REVISIT_LOYALTY = 0.95
_MOST_LOST, _ENOUGH_LOST = 200, 10


class Room(Tables):
    """Besides the learners it has one guest, which stands for `member` of the run's league."""

    def __init__(
        self,
        league: League,
        encoding: GeneralEncoding,
        game: Game[Any],
        guest: Agent,
        member: int,
        tables: range,
    ) -> None:
        super().__init__(game, league.branch(game, guest, member, len(tables)), league.rng, tables.start)
        self.guest, self.member, self.tables = guest, member, tables
        self.encoder, self.variety = Encoder(encoding, self.game), variety_for(self.game)
        self.moves, self.enough = 0, _ENOUGH_FINISHED
        self.finished = np.zeros(len(tables), np.bool_)
        self.teacher: Agent | None = None

    @property
    def is_spent(self) -> bool:
        return self.moves >= (_LEAST_MOVES if self.finished.mean() >= self.enough else _MOST_MOVES)

    @property
    def trouble(self) -> float:
        """From 0 if the learner did well against the guest, to 1 if it was beaten."""
        taken = self.league.win_shares()[FIRST_OPPONENT] * self.game.players
        return float(np.interp(taken, (_BEATEN, _SAFE), (1, 0)))

    def start_from_positions(self, share: float) -> None:
        states = self.batch.states
        for table in np.flatnonzero(self.rng.random(len(states)) < share):
            position = self.variety.position(self.game, self.rng)
            states[table] = state_from(self.game, position, int(states["seed"][table]))[0]
        self.now = self.batch.restore(states)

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

    def _write(self, learner: Learner, own: Array, rows: slice) -> None:
        seen, masks = (part.take(own, axis=0) for part in self.now[:2])
        # At the first so many tables. Short views come from frontends, whose players are no networks.
        if self.variety.shorten and not isinstance(self.guest, OnnxAgent):
            short = np.searchsorted(own, self.league.settings.short_views * self.batch.size)
            self.variety.shorten(self.game, seen[:short])
        self.encoder.write(seen, masks, learner.trajectories.features[rows], learner.trajectories.masks[rows])

    def _lesson(self, taught: Array, allowed: Array) -> Array:
        """What the teacher gives to actions that are not allowed goes to the nearest that is."""
        lesson: Array = np.zeros(allowed.shape, np.float32)
        lesson[:, self.encoder.places] = taught
        away: Array = np.abs(np.arange(lesson.shape[1]) - (lesson * (1 - allowed)).argmax(axis=1)[:, None])
        nearest = (away + len(away.T) * (allowed == 0)).argmin(axis=1)
        lesson *= allowed
        lesson[np.arange(len(lesson)), nearest] += (1 - lesson.sum(axis=1)).clip(min=0)
        return lesson

    def _game_ids(self, actions: Array) -> Array:
        return np.searchsorted(self.encoder.places, actions)

    def _settle(self, tables: Array, step: Step, learners: Learners) -> None:
        self.moves += 1
        self.finished[tables[step.done]] = True
        super()._settle(tables, step, learners)


class Rooms:
    """Has the methods of `Tables`. `league` keeps the snapshots and the records, under the run's rules."""

    def __init__(self, league: League, encoding: GeneralEncoding) -> None:
        self.league, self.encoding, self.rng = league, encoding, league.rng
        count = league.settings.tables
        size = TABLES_A_ROOM * (1 if league.settings.drawn_rules else 3)
        ends = np.linspace(0, count, max(count // size, 1) + 1).astype(int).tolist()
        self._places = [range(*pair) for pair in itertools.pairwise(ends)]
        self.rooms: list[Room] = []
        self.lost: list[tuple[str, int]] = []
        """The rules, as JSON, and the guests of the latest rooms in which the learner was beaten."""
        if league.settings.drawn_rules:  # an opponent that knows one rule set only should not end a run later
            for end, member in itertools.product((0, 1), range(FIRST_OPPONENT, league.first_snapshot)):
                self._guest(game_at_end(league.game, league.settings.ranges, end), member)

    def scatter(self) -> None:
        """The first rooms close at different times, so that their successors are out of step."""
        self.rooms = [self._open(tables) for tables in self._places]
        for room in self.rooms:
            room.enough *= self.rng.random() ** 2

    def renew(self, learners: Learners) -> None:
        """Between rollouts."""
        for index, room in enumerate(self.rooms):
            if room.is_spent:
                self.rooms[index] = self._follow(room)
                for learner in learners.values():
                    learner.trajectories.forget(slice(room.tables.start, room.tables.stop))

    def ask(self, learners: Learners, teacher: Agent | None, last_step: int) -> list[Array]:
        lessons = []
        for room in self.rooms:
            if teacher and not room.teacher:
                room.teacher = self._under(room.game, teacher, self.league.settings.start)
            lessons += room.ask(learners, teacher and room.teacher, last_step)
        return lessons

    def answer(self, learners: Learners) -> None:
        for room in self.rooms:
            room.answer(learners)

    def state(self) -> dict[str, Any]:
        return {"rooms": [room.state() for room in self.rooms], "lost": json.dumps(self.lost)}

    def restore(self, state: Mapping[str, Any]) -> bool:
        self.rooms, self.lost = [], json.loads(state.get("lost", "[]"))
        for tables, saved in zip(self._places, state["rooms"], strict=True):
            game, (member, snapshot) = type(self.league.game)(**json.loads(saved["rules"])), saved["guest"]
            guest = _refit(game, snapshot.tobytes()) if len(snapshot) else self._guest(game, member)
            self.rooms.append(Room(self.league, self.encoding, game, guest, member, tables))
            if not self.rooms[-1].restore(saved):
                return False
        return True

    def _follow(self, room: Room) -> Room:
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
            game = draw_game(game, ranges, self.rng, _REVISIT_LOYALTY)
        return self._furnish(room.tables, game, member)

    def _open(self, tables: range) -> Room:
        game, settings, member = self.league.game, self.league.settings, self.league.draw_guest()
        if self.rng.random() < settings.drawn_rules:
            # Some sets differ from the run's own in a rule or two, and others in every one.
            game = draw_game(game, settings.ranges, self.rng, loyalty=self.rng.random() ** 2)
        return self._furnish(tables, game, member)

    def _furnish(self, tables: range, game: Game[Any], member: int) -> Room:
        room = Room(self.league, self.encoding, game, self._guest(game, member), member, tables)
        room.start_from_positions(self.league.settings.drawn_positions)
        return room

    def _guest(self, game: Game[Any], member: int) -> Agent:
        if member >= self.league.first_snapshot:
            return _refit(game, self.league.snapshots[member - self.league.first_snapshot].content)
        index = member - FIRST_OPPONENT
        return self._under(game, self.league.opponents[index], self.league.settings.opponents[index])

    def _under(self, game: Game[Any], agent: Agent, name: str) -> Agent:
        if game.options == self.league.game.options:
            return agent
        with warnings.catch_warnings(action="ignore", category=OutsideRangesWarning):
            return forgetful(load_opponent(name, game))


def _refit(game: Game[Any], content: bytes) -> Agent:
    with warnings.catch_warnings(action="ignore", category=OutsideRangesWarning):
        return OnnxAgent(game, "snapshot", content)
