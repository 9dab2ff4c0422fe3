"""A few games that do not count, which show whether an entrant is fit to play, and how it plays."""

import dataclasses
import hashlib

import numpy as np

from bidzoo.agents.loading import load_for
from bidzoo.agents.outside.program import Fault
from bidzoo.agents.outside.program.policy import ROWS_A_CALL
from bidzoo.eval.arena.contenders import Contender, Guarded, Trusted, contender_for
from bidzoo.eval.arena.entrants import Entrant
from bidzoo.eval.arena.kept import KEPT
from bidzoo.eval.arena.referee import Referee
from bidzoo.eval.arena.season import Season
from bidzoo.eval.arena.store import GameRecord
from bidzoo.support.text import counted

TABLES = 16
"""In each round, for all but a program, which plays one game after another."""
PROGRAM_LAPS, ENOUGH_MOVES, ENOUGH_SECONDS = 6, 300, 5
LONGEST_SERIES = 2
SPOILT = "-"
"""Among habits, a game that a fault ended."""


@dataclasses.dataclass
class Trial:
    games: int = 0
    faults: list[Fault] = dataclasses.field(default_factory=list)
    """One for each game that it forfeited, or the one that kept it from loading."""
    habits: list[str] = dataclasses.field(default_factory=list)
    """A digest of the moves of each game."""
    moves: int = 0
    seconds: float = 0
    slowest_move: float = 0
    slowest_game: float = 0

    @property
    def objection(self) -> str | None:
        """Why it is unfit, as a sentence."""
        if not self.faults:
            return None
        detail = self.faults[0].detail
        if self.games:
            return f"It forfeited {len(self.faults)} of {counted(self.games, 'trial game')}: it {detail}."
        return f"{detail.removeprefix('failed: ')}." if detail.startswith("failed: ") else f"It {detail}."


def try_out(entrant: Entrant, season: Season, only_load: bool = False) -> Trial:
    """From each seat against `random`, then against itself, under the season's limits, in fresh processes.

    The deals are always the same, and none of the season's.
    """
    tables = min(season.deals // season.series, ROWS_A_CALL)
    season = dataclasses.replace(season.public(), series=min(season.series, LONGEST_SERIES))
    KEPT.dismiss(entrant, season)
    if entrant.kind in ("onnx", "module"):
        try:
            KEPT.policy(entrant, season, 0, np.empty(0)).start()
        except Fault as fault:
            return Trial(faults=[fault])
    trial = Trial()
    if only_load:
        return trial
    own, twin = (contender_for(entrant, season) for _ in range(2))
    random = Trusted(load_for("random", season.game))
    rounds: list[tuple[int, Contender]] = [
        *((seat, random) for seat in range(season.game.players)),
        (0, twin),
    ]
    is_program = entrant.kind == "program"
    for lap in range(PROGRAM_LAPS if is_program else 1):
        for number, (seat, rival) in enumerate(rounds):
            # The first batch is as large as the season's, so that a slow one shows.
            size = 1 if is_program else TABLES if number else max(tables, TABLES)
            referee, deals = Referee(season, [own, rival]), np.arange(size * season.series).reshape(size, -1)
            seeds = season.seeds(deals.ravel().tolist(), f"trial {lap} {number} ").reshape(deals.shape)
            referee.play(deals, seeds, np.full(size, seat))
            trial.games += len(referee.results)
            trial.faults += referee.faults
            trial.habits += map(_digest, sorted(referee.results)[:TABLES])
            if any(fault.kind == "timeout" for fault in referee.faults):
                break  # each further game could be as long a wait
        if (
            trial.faults
            or own.moves + twin.moves > ENOUGH_MOVES
            or own.seconds + twin.seconds > ENOUGH_SECONDS
        ):
            break
    for side in (own, twin):
        trial.moves, trial.seconds = trial.moves + side.moves, trial.seconds + side.seconds
        if isinstance(side, Guarded):
            trial.slowest_move = max(trial.slowest_move, side.slowest_move)
            trial.slowest_game = max(trial.slowest_game, side.slowest_game)
    if trial.faults:
        KEPT.dismiss(entrant, season)
    KEPT.pool.trim()
    return trial


def differing(habits: list[str], others: list[str]) -> int:
    """How many of the games that both finished went differently."""
    return sum(SPOILT not in pair and pair[0] != pair[1] for pair in zip(habits, others, strict=False))


def _digest(result: GameRecord) -> str:
    return SPOILT if result.fault else hashlib.blake2b(result.moves, digest_size=4).hexdigest()


def duration(seconds: float) -> str:
    """To two figures, in the unit that suits it."""
    micros = float(f"{seconds * 1e6:.2g}")
    size, unit = (1, "µs") if micros < 1e3 else (1e3, "ms") if micros < 1e6 else (1e6, "s")
    return f"{micros / size:g} {unit}"
