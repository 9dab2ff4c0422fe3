"""The names of Presidency's actions."""

from bidzoo.envs.presidency_v0.bidding import lowest_bid
from bidzoo.envs.presidency_v0.money import millions
from bidzoo.envs.presidency_v0.options import Options
from bidzoo.envs.presidency_v0.state import FIRST_PICK, QUESTIONS, State


def names(game: State, options: Options, actions: list[int]) -> list[str]:
    lowest, first_ask, first_bid = lowest_bid(game), options.first_ask, options.first_bid

    def name(action: int) -> str:
        if action >= first_bid:
            return f"bid {millions(lowest + action - first_bid)}"
        if action >= first_ask:
            return f"ask {QUESTIONS[action - first_ask]}"
        if action < FIRST_PICK:
            return ("pass", "challenge")[action]
        offer = action - FIRST_PICK
        return f"pick {options.states[game.offers[offer]]}" if offer < game.offer_count else "pick nothing"

    return [name(action) for action in actions]
