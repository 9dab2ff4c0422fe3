"""Who won a game, whatever its rewards are."""

from typing import Any

from bidzoo.envs.game import Game, ResultKind
from bidzoo.support.arrays import Array


def scored_by_win(game: Game[Any]) -> Game[Any]:
    return (
        game if game.options.reward != "score" else type(game)(**game.options.as_json() | {"reward": "win"})
    )


def win_shares(rewards: Array) -> Array:
    """From the final rewards of `reward="win"`, games × seats, to exact shares of the win."""
    return ResultKind.win_share(rewards.shape[1]).from_rewards(rewards)
