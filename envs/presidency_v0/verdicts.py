"""Real answers, as a replay records them with a move."""

import dataclasses
from typing import Any, Self

from bidzoo.envs.engine.records import NOTHING, copied
from bidzoo.envs.game import Game
from bidzoo.envs.presidency_v0.state import ASK, CALL, DEBATE_ROUNDS
from bidzoo.support import fields
from bidzoo.support.arrays import Array
from bidzoo.support.errors import InputError


@dataclasses.dataclass(frozen=True)
class Trivia:
    """The verdicts replace the draws that the move would make for their seat."""

    seat: int
    verdicts: tuple[bool, ...]
    binary: bool | None = None
    """Whether the question had two choices; None where the engine has already decided it."""
    others: tuple[tuple[int, tuple[bool, ...]], ...] = ()
    """Further seats and their verdicts, in a debate."""

    @classmethod
    def read(cls, given: object, field: str, game: Game[Any]) -> Self:
        told = fields.mapping(given, f"{field}'s trivia", ("seat", "verdicts", "binary", "others"))
        binary = None if told.get("binary") is None else fields.flag(told["binary"], f"{field}'s binary")
        others = [
            _read_seat(fields.mapping(other, f"Each of {field}'s others", ("seat", "verdicts")), field, game)
            for other in fields.listing(told.get("others", []), f"{field}'s others", 0, game.players - 1)
        ]
        return cls(*_read_seat(told, field, game), binary, tuple(others))

    def as_json(self) -> dict[str, Any]:
        others = [{"seat": seat, "verdicts": verdicts} for seat, verdicts in self.others]
        first = {"seat": self.seat, "verdicts": self.verdicts, "binary": self.binary}
        return first | ({"others": others} if others else {})

    def of(self, seat: int) -> tuple[bool, ...]:
        return self._by_seat().get(seat, ())

    def adding(self, seat: int, right: bool) -> Self:
        first, *others = (self._by_seat() | {seat: (*self.of(seat), right)}).items()
        return type(self)(*first, self.binary, tuple(others))

    def applied_to(self, game: Game[Any], state: Array) -> Array:
        phase = state["phase"][0]
        if phase not in (ASK, CALL):
            raise InputError("It has trivia verdicts, but no question is being answered.")
        if self.binary and phase == CALL:
            raise InputError("It calls the question binary, but such a one cannot be challenged.")
        ready = copied(state)
        for seat, verdicts in self._by_seat().items():
            ready["verdicts"][0, seat] = [*verdicts, *[NOTHING] * (DEBATE_ROUNDS - len(verdicts))]
        if self.binary is not None:
            ready["now"]["binary"] = self.binary
        return ready

    def _by_seat(self) -> dict[int, tuple[bool, ...]]:
        return {self.seat: self.verdicts, **dict(self.others)}


def _read_seat(told: Any, field: str, game: Game[Any]) -> tuple[int, tuple[bool, ...]]:
    verdicts = fields.listing(told.get("verdicts"), f"{field}'s verdicts", 1, DEBATE_ROUNDS)
    seat = fields.whole(told.get("seat"), f"{field}'s trivia seat", 0, game.players - 1)
    return seat, tuple(fields.flag(verdict, f"{field}'s verdicts") for verdict in verdicts)
