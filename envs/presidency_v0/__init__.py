"""Presidency: trivia, challenges, bidding credits and an open auction for US states."""

from collections.abc import Mapping
from typing import Any

from bidzoo.envs.adapters.makers import Makers
from bidzoo.envs.engine.kernels import Mechanics, build_kernels
from bidzoo.envs.game import Element, Figure, Game, Position
from bidzoo.envs.presidency_v0 import actions as action_names
from bidzoo.envs.presidency_v0 import campaign, drawing, events, observation, rules
from bidzoo.envs.presidency_v0 import position as position_format
from bidzoo.envs.presidency_v0.money import STEP
from bidzoo.envs.presidency_v0.options import Options
from bidzoo.envs.presidency_v0.parts import PARTS
from bidzoo.envs.presidency_v0.state import BUSY_BYTES, State
from bidzoo.support.arrays import Array


class Presidency(Game[Options]):
    name = "presidency"
    version = 0
    title = "Presidency"
    options_type = Options
    state_protocol = State
    added_fields = ("past", "revenue")
    position_fields = position_format.FIELDS
    parts = PARTS
    event_writers = events.WRITERS
    kernels = build_kernels(
        title,
        Mechanics(campaign.start, rules.legal, rules.apply, observation.observe, campaign.standing),
        BUSY_BYTES,
    )

    def compile_options(self) -> Array:
        return self.options.compile()

    def describe_observation(self) -> list[Element]:
        return observation.describe(self.options)

    def count_actions(self) -> int:
        return self.options.first_bid + self.options.bid_steps

    def name_actions(self, state: Array, actions: list[int]) -> list[str]:
        return action_names.names(state[0], self.options, actions)

    def read_position(self, state: Array, position: Mapping[str, Any], sealed: Mapping[int, str]) -> None:
        position_format.read(state, self.rules, self.options, position, sealed)

    def deal_unknowns(self, states: Array, dealt: Array, view: Position) -> bool:
        states["order"] = dealt["order"]
        position_format.deal_secrets(states, self.rules, self.options, view)
        return True

    def figures(self, states: Array) -> dict[str, Figure]:
        return {"revenue": Figure.a_game("million paid for states a game", states["revenue"] * STEP)}

    def write_position(self, state: Array, insiders: int) -> Position:
        return position_format.write(state[0], self.options, insiders)

    def draw_text(self, view: Position) -> str:
        return drawing.text(view, self.options)

    def draw_picture(self, view: Position) -> Array:
        return drawing.picture(view, self.options)


_makers = Makers(Presidency)
env = raw_env = _makers.env
parallel_env = _makers.parallel_env
batch_env = _makers.batch_env
text_env = _makers.text_env
