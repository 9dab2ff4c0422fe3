"""Goofspiel, or the Game of Pure Strategy: everyone bids one card of their own suit for each prize."""

from collections.abc import Mapping
from typing import Any

from bidzoo.envs import Game, Parts, Position
from bidzoo.envs.adapters.makers import Makers
from bidzoo.envs.engine.kernels import Mechanics, build_kernels
from bidzoo.envs.game import Element
from bidzoo.support.arrays import Array
from goofspiel import drawing, observation, rules
from goofspiel import position as position_format
from goofspiel.options import Options


class Goofspiel(Game[Options]):
    """A prize card is turned up, and everyone bids one card from their hand, in secret. All bids are spent.

    The highest bid scores the prize's number in points; if it is tied, nobody does.
    """

    name = "goofspiel"
    version = 0
    title = "Goofspiel"
    options_type = Options
    state_protocol = rules.State
    position_fields = position_format.FIELDS
    parts = Parts(heuristics="goofspiel.heuristics:ROSTER")
    kernels = build_kernels(
        title, Mechanics(rules.start, rules.legal, rules.apply, observation.observe, rules.standing)
    )

    def compile_options(self) -> Array:
        return self.options.compile()

    def describe_observation(self) -> list[Element]:
        return observation.describe(self.options)

    def count_actions(self) -> int:
        return self.options.cards

    def name_actions(self, state: Array, actions: list[int]) -> list[str]:
        return [f"bid {action + 1}" for action in actions]

    def read_position(self, state: Array, position: Mapping[str, Any], sealed: Mapping[int, str]) -> None:
        position_format.read(state[0], self.rules[0], self.options, position)

    def write_position(self, state: Array, insiders: int) -> Position:
        return position_format.write(state[0], self.options)

    def draw_text(self, view: Position) -> str:
        return drawing.text(view)


_makers = Makers(Goofspiel)
env, parallel_env, batch_env = _makers.env, _makers.parallel_env, _makers.batch_env
text_env = _makers.text_env
