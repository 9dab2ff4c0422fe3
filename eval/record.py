"""Saves every decision of a benchmark as an .npz file, for imitation and offline learning."""

import contextlib
import gzip
import json
import shutil
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from bidzoo.agents.base import Agent, short_name
from bidzoo.agents.plies import Ply, annotate
from bidzoo.envs import Batch, Game
from bidzoo.envs.engine.kernels import FORFEIT
from bidzoo.eval.observers import Observer
from bidzoo.support.arrays import Array
from bidzoo.support.files import is_stream, replacing
from bidzoo.support.outputs import check_outputs

KIND = "bidzoo record"
FORMAT = 1
_QUICKEST = 1  # level of compression; observations are mostly zeros, and shrink well even so
_PLACES_A_READ = 2**18


@contextlib.contextmanager
def recording(path: Path | str, game: Game[Any]) -> Iterator["Recorder"]:
    """A recorder to give to `measure`. The file appears, whole, when the block ends without an error."""
    path = Path(path)
    beside = None if is_stream(path) else path.resolve().parent  # the system's folder may be held in memory
    check_outputs({"The recorder": path}, replaces="record")
    with contextlib.ExitStack() as spools:  # these have no names, so a kill leaves nothing behind
        recorder = Recorder(game, spools, beside)
        yield recorder
        with replacing(path) as file:
            recorder.write(file)


class _Column:
    """An array that grows on disk, since an .npy file must begin with its length."""

    def __init__(self, spool: IO[bytes], kind: DTypeLike, shape: tuple[int, ...]) -> None:
        self.spool, self.kind, self.shape, self.length = spool, np.dtype(kind), shape, 0
        self.packer = gzip.GzipFile(fileobj=spool, mode="wb", compresslevel=_QUICKEST)

    def extend(self, rows: ArrayLike) -> None:
        array = np.asarray(rows, self.kind)
        self.packer.write(array.tobytes())
        self.length += len(array)

    def copy_to(self, member: IO[bytes]) -> None:
        header = {"descr": self.kind.str, "fortran_order": False, "shape": (self.length, *self.shape)}
        np.lib.format.write_array_header_1_0(member, header)
        self.packer.close()
        self.spool.seek(0)
        with gzip.GzipFile(fileobj=self.spool, mode="rb") as unpacked:
            shutil.copyfileobj(unpacked, member, 2**20)


class Recorder(Observer):
    needs_probabilities = True

    def __init__(self, game: Game[Any], spools: contextlib.ExitStack, folder: Path | None) -> None:
        def spool() -> IO[bytes]:
            return spools.enter_context(tempfile.TemporaryFile(dir=folder))

        self.game = game
        self._payoffs = f"game_{game.result_kind.key}s"
        self._names: list[str] = []
        self._numbers: dict[tuple[str, bool, int], int] = {}
        self._places = spool()  # the table and seat of each decision that waits for its game's result
        self._columns: dict[str, _Column] = {}
        for name, kind, *shape in (
            ("observation", "<f4", game.observation_size),
            ("action_mask", "i1", game.action_count),
            ("action", "<i4"),
            ("probability", "<f4"),
            ("seat", "i1"),
            ("game", "<i8"),
            ("player", "<i4"),
            ("reward", "<f4"),
            ("game_seed", "<u8"),
            ("game_series", "<i8"),
            ("game_players", "<i4", game.players),
            (self._payoffs, "<f4", game.players),
        ):
            self._columns[name] = _Column(spool(), kind, tuple(shape))
            spools.callback(self._columns[name].packer.close)

    def begin(self, agents: Sequence[Agent], lineup: Array, seeds: Array, number: int) -> None:
        self._first_game = self._columns["game_seed"].length
        if number == 0:
            self._series = self._first_game + np.arange(len(seeds))
        self._players = np.array([self._number(agents, place) for place in range(len(agents))])[lineup]
        self._extend(game_seed=seeds, game_series=self._series, game_players=self._players)
        # A ply shows no rewards of the step that ends its game, so they come from a second batch.
        self._batch = Batch(self.game, len(seeds), autoreset=False)
        self._batch.reset(seeds=seeds)
        self._returns = np.zeros(lineup.shape)

    def before_step(self, ply: Ply, actions: Array, probabilities: Array) -> None:
        entries = np.arange(len(actions))
        observations, masks = ply.seen()
        self._extend(
            observation=observations,
            action_mask=masks,
            action=actions,
            probability=probabilities[entries, actions],
            seat=ply.seats,
            game=self._first_game + ply.rows,
            player=self._players[ply.rows, ply.seats],
        )
        self._places.write((ply.rows * self.game.players + ply.seats).astype(np.int64).tobytes())
        annotate(self._batch, ply.annotations)
        self._returns[ply.rows] += self._batch.step(actions, only=ply.rows).rewards

    def after_step(self, batch: Batch, rows: Array, actions: Array) -> None:
        """A forfeit is no decision, but it pays."""
        if (quits := actions == FORFEIT).any():
            step = self._batch.step(actions[quits], only=rows[quits], forfeit=quits[quits])
            self._returns[rows[quits]] += step.rewards

    def finish(self, payoffs: Array) -> None:
        self._extend(**{self._payoffs: payoffs})
        self._places.seek(0)
        while places := self._places.read(8 * _PLACES_A_READ):
            self._extend(reward=self._returns.take(np.frombuffer(places, np.int64)))
        self._places.seek(0)
        self._places.truncate()

    def write(self, file: IO[bytes]) -> None:
        header = {
            "kind": KIND,
            "format": FORMAT,
            "game": self.game.name,
            "version": self.game.version,
            "rules": self.game.options.as_json(),
            "players": self._names,
            "observation_names": self.game.observation_names,
        }
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=_QUICKEST) as archive:
            with archive.open("header.npy", "w") as member:
                np.lib.format.write_array(member, np.array(json.dumps(header)))
            for name, column in self._columns.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    column.copy_to(member)

    def _extend(self, **columns: Array) -> None:
        for name, rows in columns.items():
            self._columns[name].extend(rows)

    def _number(self, agents: Sequence[Agent], place: int) -> int:
        """An agent's place in the header's `players`. Those that only share a name are kept apart."""
        agent = agents[place]
        namesakes = [each for each in agents[1:] if each.name == agent.name]
        key = agent.name, place == 0, namesakes.index(agent) if place else 0
        if key not in self._numbers:
            self._numbers[key] = len(self._names)
            self._names.append(short_name(agent))
        return self._numbers[key]
