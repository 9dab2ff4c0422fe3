"""A few games that do not count, which show whether an entrant is fit to play, and how it plays."""

import contextlib
import dataclasses
import hashlib

import numpy as np

from bidzoo.agents.language import LanguageModel
from bidzoo.agents.loading import load_for
from bidzoo.agents.outside.program import Fault
from bidzoo.envs import InputError
from bidzoo.envs.text.transcript import Counts
from bidzoo.eval.arena.entrant import Entrant
from bidzoo.eval.arena.loaded import loaded
from bidzoo.eval.arena.models import read_counts
from bidzoo.eval.arena.referee import KeepsFailingError, Referee
from bidzoo.eval.arena.season import Season
from bidzoo.eval.arena.sides import Side, Trusted, side_for
from bidzoo.eval.arena.store import GameRecord
from bidzoo.support.arrays import Array
from bidzoo.support.text import counted

TABLES = 16
"""In each round, for all but a program, which plays one game after another."""
PROGRAM_LAPS, ENOUGH_MOVES, ENOUGH_SECONDS = 6, 300, 5
LONGEST_SERIES = 2
ONLY_NAMED_FILES = "A sandbox shows it only the files that it names; to give it more, enter its folder."
SPOILT = "-"
"""In place of a digest, a game that a fault ended."""


@dataclasses.dataclass
class Trial:
    games: int = 0
    faults: list[Fault] = dataclasses.field(default_factory=list)
    """One for each game that it forfeited, or the one that kept it from loading."""
    digests: list[str] = dataclasses.field(default_factory=list)
    """Of the moves of each game."""
    moves: int = 0
    seconds: float = 0
    slowest_move: float = 0
    slowest_game: float = 0
    counts: Counts | None = None
    """Of a language model."""

    @property
    def objection(self) -> str | None:
        """Why it is unfit, as a sentence."""
        if not self.faults:
            return None
        detail = self.faults[0].detail
        if self.games:
            return f"It forfeited {len(self.faults)} of {counted(self.games, 'trial game')}: it {detail}."
        return f"{detail.removeprefix('failed: ')}." if detail.startswith("failed: ") else f"It {detail}."


def try_out(entrant: Entrant, season: Season, plays: bool = True, until_sound: bool = False) -> Trial:
    """From each seat against `random`, then against itself, under the season's limits, in fresh processes.

    The deals are always the same, and none of the season's. Unless it `plays`, it only has to load. With
    `until_sound`, one round without a fault is enough.
    """
    season, trial = season.public(LONGEST_SERIES), Trial()
    loaded().dismiss(entrant, season)
    try:
        if entrant.kind in ("onnx", "module"):
            loaded().policy(entrant, season, 0, np.empty(0)).start()
        elif entrant.is_code:
            loaded().program(entrant, season, 0, np.empty(0))  # which unpacks it
        elif entrant.kind != "model":
            loaded().agent(entrant, season)
    except Fault as fault:
        return Trial(faults=[fault])
    if not plays:
        return trial
    own, twin = side_for(entrant, season), side_for(entrant, season)
    random = Trusted(load_for("random", season.game))
    rounds: list[tuple[int, Side]] = [*((seat, random) for seat in range(season.game.players)), (0, twin)]
    is_slow = entrant.kind == "program" or (
        entrant.kind == "built-in" and loaded().agent(entrant, season).seated
    )
    for lap in range(PROGRAM_LAPS if is_slow else 1):
        for number, (seat, rival) in enumerate(rounds):
            seeds = season.seeds(range((1 if is_slow else TABLES) * season.series), f"trial {lap} {number} ")
            faults = _play(
                trial, Referee(season, [own, rival], patience=1), seeds.reshape(-1, season.series), seat
            )
            if until_sound and not faults:
                return Trial(trial.games)
            if any(fault.kind == "timeout" for fault in faults):
                break  # each further game could be as long a wait
        if (
            trial.faults
            or own.moves + twin.moves > ENOUGH_MOVES
            or own.seconds + twin.seconds > ENOUGH_SECONDS
        ):
            break
    trial.moves, trial.seconds = own.moves + twin.moves, own.seconds + twin.seconds
    trial.slowest_move = max(own.slowest_move, twin.slowest_move)
    trial.slowest_game = max(own.slowest_game, twin.slowest_game)
    if trial.faults:
        loaded().dismiss(entrant, season)
    loaded().pool.trim()
    return trial


def try_model(model: LanguageModel, season: Season, games: int) -> Trial:
    """Against `random`, from each seat in turn, and side by side."""
    season, trial, deals = season.public(1), Trial(), np.arange(games)
    referee = Referee(season, [Trusted(model), Trusted(load_for("random", season.game))])
    referee.play(deals[:, None], season.seeds(deals.tolist(), "trial ")[:, None], deals % season.game.players)
    trial.games, trial.faults = len(referee.results), referee.faults
    trial.counts = sum((read_counts(each.counts)[each.seat] for each in referee.results), Counts())
    return trial


def tried(season: Season, plays: bool, entrant: Entrant) -> Entrant:
    """With the digests of its trial, or the reason that it is unfit."""
    try:
        trial = try_out(entrant, season, plays)
    except InputError as error:
        return entrant.but(unfit=str(error), content=b"")
    digests = " ".join(trial.digests) or SPOILT * bool(trial.games)
    return entrant.but(trial=digests, unfit=explained(trial.objection, entrant, season), content=b"")


def explained(objection: str | None, entrant: Entrant, season: Season) -> str:
    """With the likeliest cause, if a command or a module that the host named has missed a file."""
    misses = any(
        sign in (objection or "").lower() for sign in ("no such file", "no module named", "find", "not found")
    )
    if misses and season.sandbox and entrant.is_code and not entrant.origin:
        return f"{objection} {ONLY_NAMED_FILES}"
    return objection or ""


def _play(trial: Trial, referee: Referee, seeds: Array, seat: int) -> list[Fault]:
    """One round, on seeds of tables × games. Returns its faults."""
    with contextlib.suppress(KeepsFailingError):
        referee.play(np.arange(seeds.size).reshape(seeds.shape), seeds, np.full(len(seeds), seat))
    faults = referee.faults
    for side in referee.sides:
        unrecorded = [fault for fault in side.forfeits_in_a_row if fault not in faults]
        trial.games += len(unrecorded)
        faults += unrecorded + side.late_faults
        side.forfeits_in_a_row, side.late_faults = [], []
        side.end_game()
    trial.games += len(referee.results)
    trial.faults += faults
    trial.digests += map(_digest, sorted(referee.results)[:TABLES])
    return faults


def _digest(result: GameRecord) -> str:
    return SPOILT if result.fault else hashlib.blake2b(result.moves, digest_size=4).hexdigest()


def duration(seconds: float) -> str:
    """To two figures, in the unit that suits it."""
    micros = float(f"{seconds * 1e6:.2g}")
    size, unit = (1, "µs") if micros < 1e3 else (1e3, "ms") if micros < 1e6 else (1e6, "s")
    return f"{micros / size:g} {unit}"
