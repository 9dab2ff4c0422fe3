"""Private values: the textbook sealed-bid auction, in which each seat has its own payoff."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from bidzoo.envs.adapters.makers import Makers
from bidzoo.envs.engine.kernels import Mechanics, build_kernels
from bidzoo.envs.game import Element, Event, Figure, Game, Outcome, Position
from bidzoo.envs.private_values_v0 import drawing, draws, events, observation, rules
from bidzoo.envs.private_values_v0 import position as position_format
from bidzoo.envs.private_values_v0.options import Options
from bidzoo.envs.private_values_v0.parts import PARTS
from bidzoo.support.arrays import Array


class PrivateValues(Game[Options]):
    """Each player is dealt a private value for an item, and all bid for it at once, in secret. The highest
    bid that reaches the reserve takes the item, and a tie goes by lot. Under first price the winner pays its
    bid, under second price the highest other bid, and under all-pay everyone pays their bid. Several items
    are sold in turn, and whoever has one leaves. Your payoff is your value if you have an item, less what
    you paid.
    """

    name = "private_values"
    version = 0
    title = "Private values"
    options_type = Options
    state_protocol = rules.State
    position_fields = position_format.FIELDS
    parts = PARTS
    event_writers = events.WRITERS
    kernels = build_kernels(
        title, Mechanics(rules.start, rules.legal, rules.apply, observation.observe, payoff=rules.payoff)
    )

    def compile_options(self) -> Array:
        return self.options.compile()

    def describe_observation(self) -> list[Element]:
        return observation.describe(self.options)

    def count_actions(self) -> int:
        return self.options.highest_top + 1

    def name_actions(self, state: Array, actions: list[int]) -> list[str]:
        return [f"bid {action}" for action in actions]

    def read_position(self, state: Array, position: Mapping[str, Any], sealed: Mapping[int, str]) -> None:
        position_format.read(state[0], self.rules[0], self.options, position)

    def write_position(self, state: Array, insiders: int) -> Position:
        return position_format.write(state[0], self.options, insiders)

    def draw_text(self, view: Position) -> str:
        return drawing.text(view, self.options)

    def foresee(self, state: Array | None, action: int) -> dict[int, Outcome]:
        return draws.values(self) if state is None else draws.lots(self, state, action)

    def recall(self, events: list[Event], seat: int) -> Array:
        return np.zeros(0, np.float32)  # the observation forgets nothing

    def figures(self, states: Array) -> dict[str, Figure]:
        values, paid = states["value"][:, : self.players], states["paid"][:, : self.players]
        has_item = states["owners"][:, None] >> np.arange(self.players) & 1
        most = np.sort(values, axis=1)[:, -self.options.items :].sum(axis=1)
        return {
            "revenue": Figure.a_game("paid a game", paid.sum(axis=1)),
            "efficiency": Figure(
                "the winners' values over the most that the items could have had",
                (values * has_item).sum(axis=1),
                most,
            ),
        }


_makers = Makers(PrivateValues)
env = raw_env = _makers.env
parallel_env = _makers.parallel_env
batch_env = _makers.batch_env
text_env = _makers.text_env
