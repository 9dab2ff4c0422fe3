"""How Presidency is trained."""

from typing import Any

import numpy as np

from bidzoo.envs import Game, Position
from bidzoo.envs.presidency_v0.board import STATES
from bidzoo.envs.presidency_v0.campaign import SKILL_PAIRS
from bidzoo.envs.presidency_v0.money import STEP
from bidzoo.envs.presidency_v0.options import MAX_STARTING_CARDS, by_question
from bidzoo.envs.presidency_v0.state import CATEGORIES, DIFFICULTIES, QUESTIONS
from bidzoo.envs.seats import relative_names
from bidzoo.support import fields
from bidzoo.support.arrays import Array
from bidzoo.train.recipes import Knots, Recipe, Variety
from bidzoo.train.recipes.dice import Dice


def _knots(game: Game[Any]) -> Knots:
    # Ranges that widen make a ratio, such as a price a vote, nearly linear in the inputs.
    return {
        "lot.votes": (3, 4, 6, 9, 13, 20, 30, 54),
        "lowest_bid.owed": (0, 2.5, 5, 10, 15, 20, 30, 40, 55, 75, 100),
        "lowest_bid": (5, 7.5, 10, 12.5, 15, 20, 25, 30),
        "me.cash": (0, 15, 30, 50, 80, 130),
        "unowned.votes": (0, 20, 60, 150),
        "unowned.states": (1, 2, 4, 8),
    }


def _draw_rules(game: Game[Any], dice: Dice) -> dict[str, Any]:
    own, players = game.options, dice.whole("players")

    def amount(name: str, usual: float) -> float:
        return STEP * round(dice.ratio(name, usual) / STEP)

    def pair(name: str, usual: tuple[float, float]) -> list[float]:
        return [amount(f"{level}_{name}", own) for level, own in zip(DIFFICULTIES, usual, strict=True)]

    count = dice.whole if dice.rng.random() < 0.3 else dice.ratio
    cards, credits = _draw_cards(own.cash_cards, dice), pair("credit", own.trivia_credit)
    if not dice.keeps(0.8):  # left to chance, Easy would hardly ever be the better question
        easy, hard = zip(*(pair("credit", own.trivia_credit) for _ in range(5)), strict=True)
        credits = [max(easy), min(hard)]
        cards = {value: round(100 * (min(cards) / value) ** dice.rng.uniform(2, 8)) for value in cards}
    return {
        "players": players,
        "states": _draw_board(own.states, dice),
        "cash_cards": cards,
        "starting_cards": round(count("starting_cards", own.starting_cards)),
        "events": own.events if dice.keeps() else _draw_weights(own.events, dice.rng),
        "accuracy": _draw_accuracy(own.accuracy, players, dice),
        "binary_percent": dice.whole("binary_percent", own.binary_percent, kept=0.7),
        "row_size": dice.whole("row_size", own.row_size),
        "max_turns": dice.whole("max_turns", own.max_turns, kept=0.7),
        "trivia_credit": credits,
        "challenge_penalty": pair("penalty", own.challenge_penalty),
        "border_credit": amount("border_credit", own.border_credit),
        "most_border_credit": amount("most_border_credit", own.most_border_credit),
    }


def _draw_board(own: tuple[str, ...], dice: Dice) -> list[str]:
    """States from anywhere, or a region."""
    if dice.keeps(0.2, state_count=[len(own)]):
        return list(own)
    left, region = dice.rng.permutation(list(STATES)).tolist(), dice.rng.random() < 0.5
    board: list[str] = []
    for _ in range(fields.whole(dice.whole("state_count"), "state_count", 1, len(STATES))):
        beside = (code for code in left if region and not STATES[code].neighbours.isdisjoint(board))
        board.append(next(beside, left[0]))
        left.remove(board[-1])
    return board


def _draw_cards(own: dict[float, int], dice: Dice) -> dict[float, int]:
    if dice.keeps(card_value=list(own)):
        return own
    if not dice.keeps(0.85, card_value=list(own)):
        own = {STEP * round(dice.ratio("card_value") / STEP): 1 for _ in range(4)}
    return _draw_weights(own, dice.rng)


def _draw_weights(own: dict[Any, int], rng: np.random.Generator) -> dict[Any, int]:
    """Near the game's own, or anything, with some or all but one left out."""
    if rng.random() < 0.5:
        weights = np.array(list(own.values())) * rng.lognormal(0, 1, len(own))
    else:
        weights = rng.random(len(own)) * (rng.random(len(own)) < 0.7)
        weights[rng.integers(len(own))] += 0.1
    return dict(zip(own, (100 * weights / weights.max()).round().astype(int).tolist(), strict=True))


def _draw_accuracy(own: Any, players: int, dice: Dice) -> Any:
    percents = np.concatenate([by_question(seat) if seat else np.ravel(SKILL_PAIRS) for seat in own])
    if dice.keeps(0.2, accuracy=percents.tolist()):
        return [own[seat % len(own)] for seat in range(players)]
    kind = dice.rng.random()

    def of_a_seat() -> Any:
        if kind < 0.2:
            return dice.whole("accuracy")
        pairs = [[dice.whole("accuracy") for _ in DIFFICULTIES] for _ in CATEGORIES]
        return {
            category: dict(
                zip(DIFFICULTIES, sorted(pair, reverse=True) if kind < 0.85 else pair, strict=True)
            )
            for category, pair in zip(CATEGORIES, pairs, strict=True)
        }

    return of_a_seat() if dice.rng.random() < 0.4 else [of_a_seat() for _ in range(players)]


def _draw_position(game: Game[Any], rng: np.random.Generator) -> Position:
    options = game.options
    codes = rng.permutation(options.states)[: rng.integers(len(options.states))].tolist()
    owners = rng.choice(game.players, len(codes), p=rng.dirichlet([4] * game.players))
    held: list[list[str]] = [[] for _ in range(game.players)]
    for code, owner in zip(codes, owners, strict=True):
        if sum(STATES[state].votes for state in (code, *held[owner])) < options.majority:
            held[owner].append(code)
    most = min(int(rng.uniform(0.3, 1.5) * options.starting_cards) + 4, MAX_STARTING_CARDS)
    players = [{"states": states, "cards": int(rng.integers(most // 3, most + 1))} for states in held]
    return {"turn": min(int(len(codes) * rng.uniform(1, 1.5)), options.max_turns - 1), "players": players}


def _shorten(game: Game[Any], observations: Array) -> None:
    """Hands of one size, made-up rivals' skills, and a turn guessed from the map. The rest hardly counts."""
    column, options = game.observation_names.index, game.options
    for rival in relative_names(game.players)[1:]:
        observations[:, column(f"{rival}.cards")] = observations[:, column("me.cards")]
        first = column(f"{rival}.accuracy.{QUESTIONS[0].replace(' ', '.')}")
        if not any(options.accuracy):
            observations[:, first : first + len(QUESTIONS)] = np.ravel(SKILL_PAIRS) / 100
    owned = len(options.states) * (1 - observations[:, column("unowned.states")])
    left = np.maximum(options.max_turns - np.floor(1.25 * owned.round()), min(2, options.max_turns))
    observations[:, column("turns_left")] = left / options.max_turns


_GENERAL = {
    "warm_up": 0.06,
    "drawn_rules": 0.8,
    "drawn_positions": 0.15,
    "short_views": 0.2,
    "layers": (96, 64),
    "critic_layers": (96, 64),
    "tables": 4608,
    "horizon": 20,
    "minibatch": 1024,
    "learning_rate": 0.002,
    "averaging": 0.2,
    "entropy": 0.015,
    "final_entropy": 0.002,
    "snapshot_tables": 0,
    "exploiter_tables": 0,
}
RECIPE = Recipe(
    _knots,
    ignored=("map.*", "rival*.accuracy.*"),
    settings={
        "warm_up": 0.1,
        "tables": 8192,
        "learning_rate": 0.003,
        "gae_lambda": 0.85,
        "entropy": 0.04,
        "final_entropy": 0.008,
        "kl_coef": 0,
        "team_spirit": 0,
    },
    variety=Variety(_draw_rules, _draw_position, _GENERAL, _shorten),
)
