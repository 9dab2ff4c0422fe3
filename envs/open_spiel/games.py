"""OpenSpiel's game, state and observer, over the engine."""

import functools
import json
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Self

import numpy as np
import pyspiel

from bidzoo.envs.engine.chance import SEED_RANGE
from bidzoo.envs.engine.records import MAX_SEATS, NOBODY
from bidzoo.envs.game import Game
from bidzoo.envs.open_spiel.nodes import MAX_OUTCOMES, ChanceNode, DecisionNode, Draw, Node, root, tensor_size
from bidzoo.envs.open_spiel.parameters import options_from, parameters_of
from bidzoo.envs.positions import position_of, view_of
from bidzoo.support.errors import InputError

LONGEST_GAME = 10**8  # OpenSpiel wants a bound, and the rules state none
_KEPT_NODES = 2**15


class SpielGame(pyspiel.Game):  # type: ignore[misc]
    """`game` is the bidzoo game that it plays."""

    game_type: ClassVar[type[Game[Any]]]
    spiel_type: ClassVar[Any]

    def __init__(self, parameters: Mapping[str, Any] | None = None) -> None:
        game = self.game_type(**options_from(parameters or {}))
        facts = pyspiel.GameInfo(
            num_distinct_actions=game.action_count,
            max_chance_outcomes=max(MAX_OUTCOMES, game.action_count),
            num_players=game.players,
            min_utility=-1 / (game.players - 1) if game.result_kind.has_winners else -1.0,
            max_utility=1.0,
            utility_sum=0.0 if game.result_kind.has_winners else None,
            max_game_length=LONGEST_GAME,
        )
        super().__init__(self.spiel_type, facts, parameters_of(game.options))
        self.game, self._root = game, root(game)

    def __reduce__(self) -> tuple[Any, ...]:
        # OpenSpiel's own way restores only the compiled half, and cannot find a class made at run time.
        return spiel_game, (self.game,)

    def __deepcopy__(self, memo: object) -> Self:
        return self  # it never changes

    def new_initial_state(self) -> "SpielState":
        return SpielState(self, self._root)

    def make_py_observer(self, kind: Any = None, parameters: Any = None) -> "_Observer | None":
        if isinstance(kind, dict):  # OpenSpiel passes the parameters alone when it names no kind
            kind, parameters = None, kind
        usual = kind is None or (
            kind.public_info and kind.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER
        )
        return _Observer(self.game, bool(kind and kind.perfect_recall)) if usual and not parameters else None


class SpielState(pyspiel.State):  # type: ignore[misc]
    """Seats that decide at once are asked in turn, and none is told another's choice until all are in."""

    def __init__(self, game: SpielGame, node: Node) -> None:
        super().__init__(game)
        self.node = node
        self._enumerable = isinstance(game._root, Draw)

    def current_player(self) -> int:
        if not isinstance(self.node, DecisionNode):
            return int(pyspiel.PlayerId.CHANCE)
        return int(pyspiel.PlayerId.TERMINAL) if self.node.seat == NOBODY else self.node.seat

    def is_terminal(self) -> bool:
        return isinstance(self.node, DecisionNode) and self.node.seat == NOBODY

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return self.node.chances() if isinstance(self.node, ChanceNode) else []

    def returns(self) -> list[float]:
        """The final rewards, as under `reward="win"` in a game that is won."""
        node = self.node
        if not isinstance(node, DecisionNode) or node.seat != NOBODY:
            return [0.0] * node.game.players
        rewards = np.empty(node.game.players)
        node.game.kernels.final_rewards(node.state, node.game.rules, rewards)
        returns: list[float] = rewards.tolist()
        return returns

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> "SpielState":
        """A game that the player cannot tell from this one. Its `history()` begins here."""
        node = self.node
        if isinstance(node, DecisionNode):
            node = node.resampled(player, int(sampler() * SEED_RANGE))
        return SpielState(self.get_game(), node)

    def _legal_actions(self, player: int) -> list[int]:
        return self.node.actions if isinstance(self.node, DecisionNode) else []

    def _apply_action(self, action: int) -> None:
        self.node = _kept_child(self.node, action) if self._enumerable else self.node.child(action)

    def _action_to_string(self, player: int, action: int) -> str:
        node = self.node
        if isinstance(node, DecisionNode) and player >= 0:
            return node.game.name_actions(node.state, [action])[0]
        return node.name(action) if isinstance(node, ChanceNode) else f"outcome {action}"

    def __str__(self) -> str:
        node = self.node
        if isinstance(node, DecisionNode):
            return json.dumps(position_of(node.game, node.state))
        return f"chance, after {self.history()}"


@functools.lru_cache(maxsize=_KEPT_NODES)
def _kept_child(node: Node, action: int) -> Node:
    """Algorithms such as CFR walk one small tree again and again."""
    return node.child(action)


class _Observer:
    """A seat's information state if it `recalls`, and else its observation."""

    def __init__(self, game: Game[Any], recalls: bool) -> None:
        self._recalls = recalls
        self.tensor = np.zeros(tensor_size(game) if recalls else game.observation_size, np.float32)
        self.dict = {"info_state" if recalls else "observation": self.tensor} if len(self.tensor) else {}

    def set_from(self, state: SpielState, player: int) -> None:
        node = state.node
        if not len(self.tensor):
            raise InputError(
                f"{node.game.id} has no information-state tensor; use its observation tensor, or its "
                "information-state string."
            )
        if not isinstance(node, DecisionNode):
            self.tensor[:] = 0
        elif self._recalls:
            self.tensor[:] = node.tensor(player)
        else:
            self.tensor[:] = node.game.observe(node.state, player, False)["observation"]

    def string_from(self, state: SpielState, player: int) -> str:
        node = state.node
        if not isinstance(node, DecisionNode):
            return "chance"
        known = (
            node.information(player) if self._recalls else json.dumps(view_of(node.game, node.state, player))
        )
        return f"player_{player}\n{known}"


_registered: dict[type[Game[Any]], type[SpielGame]] = {}


def register(game_type: type[Game[Any]]) -> None:
    """Make a game known to `pyspiel.load_game`. Only one that is registered with bidzoo later needs this."""
    kinds, usual = pyspiel.GameType, game_type.options_type()
    spiel_type = kinds(
        short_name=f"bidzoo_{game_type.id.replace('-', '_')}",
        long_name=game_type.title,
        dynamics=kinds.Dynamics.SEQUENTIAL,
        chance_mode=kinds.ChanceMode.EXPLICIT_STOCHASTIC,
        information=kinds.Information.IMPERFECT_INFORMATION,
        utility=kinds.Utility.GENERAL_SUM if usual.reward == "payoff" else kinds.Utility.ZERO_SUM,
        reward_model=kinds.RewardModel.TERMINAL,
        max_num_players=MAX_SEATS,
        min_num_players=2,
        provides_information_state_string=True,
        provides_information_state_tensor=game_type.recall is not Game.recall,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=parameters_of(usual),
    )
    members = {"game_type": game_type, "spiel_type": spiel_type}
    _registered[game_type] = type(game_type.__name__, (SpielGame,), members)
    pyspiel.register_game(spiel_type, _registered[game_type])


def spiel_game(game: Game[Any]) -> SpielGame:
    """The OpenSpiel game with the same options."""
    if not isinstance(game, Game):
        raise InputError("spiel_game needs a Game, as make_game returns.")
    if type(game) not in _registered:
        register(type(game))
    return _registered[type(game)](parameters_of(game.options))
