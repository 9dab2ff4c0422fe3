"""The Paper auction: sealed bids from a budget that never refills."""

from collections.abc import Mapping
from typing import Any

from bidzoo.envs.adapters.makers import Makers
from bidzoo.envs.engine.kernels import Mechanics, build_kernels
from bidzoo.envs.game import Element, Event, Figure, Game, Outcome, Position
from bidzoo.envs.paper_auction_v0 import drawing, draws, events, observation, rules
from bidzoo.envs.paper_auction_v0 import position as position_format
from bidzoo.envs.paper_auction_v0.options import Options
from bidzoo.envs.paper_auction_v0.parts import PARTS
from bidzoo.support.arrays import Array


class PaperAuction(Game[Options]):
    name = "paper_auction"
    version = 0
    title = "the Paper auction"
    options_type = Options
    state_protocol = rules.State
    added_fields = ("highest_rebids", "last_round", "last_rebid")
    position_fields = position_format.FIELDS
    parts = PARTS
    event_writers = events.WRITERS
    kernels = build_kernels(
        title, Mechanics(rules.start, rules.legal, rules.apply, observation.observe, rules.standing)
    )

    def compile_options(self) -> Array:
        return self.options.compile()

    def describe_observation(self) -> list[Element]:
        return observation.describe(self.options)

    def count_actions(self) -> int:
        return max(self.options.tokens) + 1

    def name_actions(self, state: Array, actions: list[int]) -> list[str]:
        return [f"bid {action}" for action in actions]

    def read_position(self, state: Array, position: Mapping[str, Any], sealed: Mapping[int, str]) -> None:
        position_format.read(state[0], self.rules[0], self.options, position)

    def deal_unknowns(self, states: Array, dealt: Array, view: Position) -> bool:
        position_format.shuffle_bags(states, dealt, self.options, view)
        return True

    def foresee(self, state: Array | None, action: int) -> dict[int, Outcome]:
        return draws.first_prizes(self) if state is None else draws.lots_and_prizes(self, state, action)

    def recall(self, events: list[Event], seat: int) -> Array:
        return observation.recall(self.options, events, seat)

    def figures(self, states: Array) -> dict[str, Figure]:
        left = states["tokens"][:, : self.players].sum(axis=1)
        return {"revenue": Figure.a_game("tokens paid a game", sum(self.options.tokens) - left)}

    def write_position(self, state: Array, insiders: int) -> Position:
        return position_format.write(state[0], self.options)

    def draw_text(self, view: Position) -> str:
        return drawing.text(view, self.options)

    def draw_picture(self, view: Position) -> Array:
        return drawing.picture(view, self.options)


_makers = Makers(PaperAuction)
env = raw_env = _makers.env
parallel_env = _makers.parallel_env
batch_env = _makers.batch_env
text_env = _makers.text_env
