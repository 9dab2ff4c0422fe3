"""Turns a game's five rule functions into the compiled entry points that the adapters call."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from bidzoo.envs.engine import sets
from bidzoo.envs.engine.asking import end_game, first_from
from bidzoo.envs.engine.buffers import clear, clear_rows, copy
from bidzoo.envs.engine.cache import fingerprint
from bidzoo.envs.engine.chance import BATCH_SLOT, SEED_RANGE, draw, key, next_seed
from bidzoo.envs.engine.jit import Function, compiled, named, rule, unaliased_rule
from bidzoo.envs.engine.linking import KernelCompiler
from bidzoo.envs.engine.prefetch import prefetch
from bidzoo.envs.engine.records import MAX_SEATS, NOBODY, NOTHING, CommonRules, CommonState
from bidzoo.envs.engine.scoring import Payoff, Standing, by_payoff, by_standing
from bidzoo.support.arrays import Array
from bidzoo.support.errors import InputError

WAIT = 0  # the one action of a seat that is not asked
FORFEIT = -1  # in place of an action: the asked seat gives the game up
ILLEGAL = -2  # what `act` returns in place of the next seat
_AHEAD = 4  # games
_GROUP = 16  # games
_SMALL = 256  # bytes of a state


class Mechanics(NamedTuple):
    """A game's rules. Each takes the state and the compiled options first."""

    start: Callable[[Any, Any], None]
    """Deal from `game.seed` and ask for the first decision."""
    legal: Callable[[Any, Any, int, Array], None]
    """Set an asked seat's legal actions to 1 in a mask of zeros."""
    apply: Callable[[Any, Any], None]
    """Act on `game.choice`, now that every asked seat has answered, and ask again or end the game."""
    observe: Callable[[Any, Any, int, Array], None]
    """Write what a seat sees into a vector of zeros."""
    standing: Standing | None = None
    """In a game that is won: a seat's score, and the money that breaks a tie."""
    payoff: Payoff | None = None
    """In any other: what a seat has got so far, from −`stake` to `stake`."""


class Kernels(NamedTuple):
    """Compiled entry points. They check no bounds: the adapters validate what they pass."""

    start: Callable[..., None]
    act: Callable[..., int]
    branch: Callable[..., int]
    look: Callable[..., None]
    final_rewards: Callable[..., None]
    payoffs: Callable[..., None]
    first_illegal: Callable[..., int]
    step_many: Callable[..., None]
    look_many: Callable[..., None]
    mechanics: Mechanics


@rule
def _forget_choices(game: CommonState) -> None:
    for seat in range(MAX_SEATS):
        game.choice[seat] = NOTHING


@rule
def _answer(game: CommonState, action: int) -> bool:
    """Seal the asked seat's answer and ask the next. Returns whether that closes the cycle instead."""
    seat = game.seat & 7
    game.choice[seat] = action
    game.asked &= ~sets.only(seat)
    closes = (game.asked == 0) | (action == FORFEIT)
    # The next seat is found either way, since a processor cannot predict which.
    game.seat = first_from(game.asked | sets.only(seat) * int(closes), seat)
    return closes


@compiled("the engine")
def slot_seeds(seed: int, count: int) -> Array:
    """One seed for each game of a batch."""
    seeds = np.empty(count, np.uint64)
    for slot in range(count):
        seeds[slot] = draw(seed, key(BATCH_SLOT, slot), SEED_RANGE)
    return seeds


def build_kernels(title: str, mechanics: Mechanics, busy_bytes: int = _SMALL) -> Kernels:
    """Close over one game's rules. Nothing compiles until it is called.

    `busy_bytes` is how much of the start of a state the moves use. A batch loads that ahead of time.
    """
    deal, legal, apply, observe, standing, payoff = mechanics
    # Whether a move closes its cycle is a toss-up to the processor. So a batch takes a group's answers, then
    # closes those cycles, then observes. A large state is better left in the cache and done in one go.
    group = _GROUP if busy_bytes <= _SMALL else 1
    ahead = max(group, _AHEAD)
    label = fingerprint(*mechanics)[:12]

    def own_rule(function: Function) -> Function:
        return unaliased_rule(named(function, label))

    def entry_point(function: Function, allocates: bool = False, nogil: bool = True) -> Function:
        options = {"_nrt": allocates, "pipeline_class": KernelCompiler, "no_cfunc_wrapper": True}
        return compiled(title, nogil=nogil, **options)(named(function, label))

    # To hand the GIL over would take as long as a lone game's move.
    keeping_gil = functools.partial(entry_point, nogil=False)

    if standing and not payoff:
        settle, pay_result, pay_leads = by_standing(standing, own_rule)
    elif payoff and not standing:
        settle, pay_result, pay_leads = by_payoff(payoff, own_rule)
    else:
        raise InputError(f"The Mechanics of {title} need either a standing or a payoff.")

    @own_rule
    def begin(game: CommonState, rules: CommonRules, follow: bool) -> None:
        if follow:
            game.seed = next_seed(game.seed)
        game.cycles = 0
        game.offender = NOBODY
        _forget_choices(game)
        deal(game, rules)

    @own_rule
    def close_cycle(game: CommonState, rules: CommonRules, action: int, rewards: Array) -> None:
        """Act on the cycle's answers, of which `action` was the last."""
        if action == FORFEIT:
            game.offender = game.seat
            end_game(game)
        else:
            if rules.pays_score:
                pay_leads(game, rules, -1, rewards)
            apply(game, rules)
            if rules.pays_score:
                pay_leads(game, rules, 1, rewards)
                for seat in range(rules.players):
                    rewards[seat] /= (rules.players - 1) * rules.stake
        game.cycles += 1
        _forget_choices(game)
        if game.seat == NOBODY:
            pay_result(game, rules, rewards)

    @own_rule
    def play(game: CommonState, rules: CommonRules, action: int, rewards: Array) -> None:
        if _answer(game, action):
            close_cycle(game, rules, action, rewards)

    @own_rule
    def allow(game: CommonState, rules: CommonRules, seat: int, asked: bool, mask: Array) -> None:
        if asked:
            legal(game, rules, seat, mask)
        else:
            mask[WAIT] = 1

    @own_rule
    def see(game: CommonState, rules: CommonRules, seat: int, asked: bool, seen: Array, mask: Array) -> None:
        clear(seen)
        clear(mask)
        observe(game, rules, seat, seen)
        allow(game, rules, seat, asked, mask)

    @own_rule
    def see_group(
        games: Array, rules: CommonRules, rows: Array, first: int, seats: Array, seen: Array, masks: Array
    ) -> None:
        """`see` for the group from index `first` on, while later games load.

        `masks` must be zeros. In `seats`, NOBODY sees as seat 0, and waits.
        """
        end = min(first + group, len(rows))
        clear_rows(seen[first:end])
        for index in range(first, end):
            prefetch(games, rows[min(index + ahead, len(rows) - 1)], busy_bytes)
            observe(games[rows[index]], rules, max(seats[index], 0), seen[index])
        for index in range(first, end):
            game, seat = games[rows[index]], seats[index]
            allow(game, rules, seat, seat != NOBODY and seat == game.seat, masks[index])

    @entry_point
    def start(games: Array, rules: Array, rows: Array, follow: bool) -> None:
        """Deal each of `rows` from its seed, or from the seed that follows it."""
        for row in rows:
            begin(games[row], rules[0], follow)

    @keeping_gil
    def act(games: Array, rules: Array, action: int, seen: Array, mask: Array, rewards: Array) -> int:
        """Play one action in a lone game. Returns the next seat, having written what it sees, or ILLEGAL."""
        game = games[0]
        clear(mask)
        legal(game, rules[0], max(game.seat, 0), mask)
        if action != FORFEIT and not mask[action]:
            return ILLEGAL
        clear(rewards)
        play(game, rules[0], action, rewards)
        see(game, rules[0], max(game.seat, 0), game.seat != NOBODY, seen, mask)
        return int(game.seat)

    @functools.partial(keeping_gil, allocates=True)
    def branch(like: Array, rules: Array, action_count: int, record: bytearray, action: int) -> int:
        """`act` for the bytes of a record, with nothing observed. `like` gives their type."""
        game, mask = np.frombuffer(record, like.dtype)[0], np.zeros(action_count, np.int8)
        if game.seat != NOBODY:
            legal(game, rules[0], game.seat, mask)
        if not mask[action]:
            return ILLEGAL
        play(game, rules[0], action, np.zeros(MAX_SEATS))
        return int(game.seat)

    @keeping_gil
    def look(games: Array, rules: Array, seat: int, asked: bool, seen: Array, mask: Array) -> None:
        see(games[0], rules[0], seat, asked, seen, mask)

    @entry_point
    def final_rewards(games: Array, rules: Array, rewards: Array) -> None:
        """Write what the end of a lone, finished game has paid."""
        clear(rewards)
        pay_result(games[0], rules[0], rewards)

    @entry_point
    def payoffs(games: Array, rules: Array, results: Array) -> None:
        """Write the payoffs of finished games, games × seats."""
        for row in range(len(games)):
            settle(games[row], rules[0], results[row])

    @entry_point
    def first_illegal(games: Array, rows: Array, actions: Array, masks: Array, begin: int) -> int:
        """The first index from `begin` on whose action its game's mask forbids, or −1."""
        for index in range(begin, len(rows)):
            action = actions[index]
            if action < 0 or action >= masks.shape[1]:
                return index
            if not masks[rows[index], action] and games[rows[index]].seat != NOBODY:
                return index
        return -1

    @entry_point
    def step_many(
        games: Array,
        rules: Array,
        autoreset: bool,
        payout: Array,
        rows: Array,
        actions: Array,
        seen: Array,
        masks: Array,
        seats: Array,
        rewards: Array,
        done: Array,
    ) -> None:
        """Play one action in each of `rows`, using `payout` as scratch, and fill in the last five arrays."""
        clear(payout)
        clear_rows(masks)
        clear_rows(rewards)
        for first in range(0, len(rows), group):
            end, closing = min(first + group, len(rows)), 0
            # Ask for later observations apart from later games: only a few loads can be under way at once.
            prefetch(seen, first + ahead, group * seen.strides[0])
            for index in range(first, end):
                game, done[index] = games[rows[index]], False
                if game.seat == NOBODY:
                    closing |= sets.only(index - first)
                else:
                    closing |= int(_answer(game, actions[index])) << (index - first)
                seats[index] = game.seat
            while closing:
                index, closing = first + sets.lowest(closing), closing & (closing - 1)
                game = games[rows[index]]
                if game.seat != NOBODY:
                    close_cycle(game, rules[0], actions[index], payout)
                    if rules[0].pays_score or game.seat == NOBODY:
                        copy(payout, rewards[index])
                        clear(payout)
                done[index] = game.seat == NOBODY
                if autoreset and done[index]:
                    begin(game, rules[0], autoreset)
                seats[index] = game.seat
            see_group(games, rules[0], rows, first, seats, seen, masks)

    @entry_point
    def look_many(games: Array, rules: Array, rows: Array, seats: Array, seen: Array, masks: Array) -> None:
        clear_rows(masks)
        for first in range(0, len(rows), group):
            prefetch(seen, first + ahead, group * seen.strides[0])
            see_group(games, rules[0], rows, first, seats, seen, masks)

    return Kernels(
        start, act, branch, look, final_rewards, payoffs, first_illegal, step_many, look_many, mechanics
    )
