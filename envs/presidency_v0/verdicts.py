"""A person's real answers, as a replay records them with a move."""

import dataclasses
from typing import Any, Self

from bidzoo.envs.game import Game
from bidzoo.envs.positions import position_of, state_from
from bidzoo.envs.presidency_v0.state import DEBATE_ROUNDS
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

    @classmethod
    def read(cls, given: object, field: str, game: Game[Any]) -> Self:
        told = fields.mapping(given, f"{field}'s trivia", ("seat", "verdicts", "binary"))
        verdicts = fields.listing(told.get("verdicts"), f"{field}'s verdicts", 1, DEBATE_ROUNDS)
        return cls(
            fields.whole(told.get("seat"), f"{field}'s trivia seat", 0, game.players - 1),
            tuple(fields.flag(verdict, f"{field}'s verdicts") for verdict in verdicts),
            None if told.get("binary") is None else fields.flag(told["binary"], f"{field}'s binary"),
        )

    def as_json(self) -> dict[str, Any]:
        return dataclasses.asdict(self)

    def applied_to(self, game: Game[Any], state: Array) -> Array:
        position = position_of(game, state)
        if position.get("auction", {}).get("phase") not in ("ask", "call"):
            raise InputError("It has trivia verdicts, but no question is being answered.")
        position["players"][self.seat]["verdicts"] = list(self.verdicts)
        if self.binary is not None:
            position["auction"]["binary"] = self.binary
        return state_from(game, position, position["seed"])
