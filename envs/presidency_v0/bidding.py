"""Credits, the open auction, and Super Tuesday's blind one."""

from bidzoo.envs.engine import sets
from bidzoo.envs.engine.asking import ask, ask_at_once, clockwise, first_from
from bidzoo.envs.engine.chance import by_lot, key
from bidzoo.envs.engine.jit import rule
from bidzoo.envs.engine.records import NOBODY, NOTHING
from bidzoo.envs.engine.telling import tell, tell_too
from bidzoo.envs.presidency_v0 import history, told
from bidzoo.envs.presidency_v0.holdings import gain, row_states
from bidzoo.envs.presidency_v0.payment import pay
from bidzoo.envs.presidency_v0.state import BID, BLIND, LOT, PASS, Rules, State
from bidzoo.envs.presidency_v0.trivia import trivia_credit
from bidzoo.support.arrays import Array

OPENING_BID = 2  # 5 million


@rule
def border_credit(game: State, rules: Rules, seat: int, state: int) -> int:
    return int(rules.border_credit[sets.size(game.held[seat] & rules.borders[state])])


@rule
def credits(game: State, rules: Rules, seat: int) -> int:
    """A seat's credits for the state that is up. A blind auction has none."""
    if game.now.state == NOTHING:
        return 0
    return trivia_credit(game, rules, seat) + border_credit(game, rules, seat, game.now.state)


@rule
def lowest_bid(game: State) -> int:
    return OPENING_BID if game.now.leader == NOBODY else int(game.now.bids[game.now.leader]) + 1


@rule
def legal_bids(game: State, rules: Rules, seat: int, mask: Array) -> None:
    power = game.cash[seat] + credits(game, rules, seat)
    affordable = min(power - lowest_bid(game) + 1, rules.bid_steps)
    bids = mask[rules.first_bid :]
    for step in range(affordable):
        bids[step] = 1
    must_open = game.phase == BID and seat == game.now.initiator and game.now.leader == NOBODY
    mask[PASS] = affordable <= 0 or not must_open


@rule
def open_auction(game: State, rules: Rules) -> bool:
    if rules.listening:
        tell(rules, told.AUCTION, game.now.state)
        for seat in range(rules.players):
            tell_too(rules, trivia_credit(game, rules, seat))
            tell_too(rules, border_credit(game, rules, seat, game.now.state))
    return ask_next_bidder(game, rules)


@rule
def ask_next_bidder(game: State, rules: Rules) -> bool:
    """Ask clockwise from the initiator, and then from the leader. False once nobody is left to ask."""
    game.phase = BID
    waiting, start = sets.first(rules.players) & ~game.now.passed, game.now.initiator
    if game.now.leader != NOBODY:
        waiting, start = waiting & ~sets.only(game.now.leader), game.now.leader
    if waiting:
        ask(game, first_from(waiting, start))
    return waiting != 0


@rule
def take_bid(game: State, rules: Rules) -> None:
    action = game.choice[game.seat]
    if action == PASS:
        game.now.passed |= sets.only(game.seat)
        if rules.history:
            history.note_pass(game, game.seat, lowest_bid(game), credits(game, rules, game.seat))
    else:
        game.now.bids[game.seat] = lowest_bid(game) + action - rules.first_bid
        game.now.leader = game.seat
    if rules.listening:
        _tell_choice(game, rules, game.seat)


@rule
def _tell_choice(game: State, rules: Rules, seat: int) -> None:
    if game.choice[seat] == PASS:
        forced = game.cash[seat] + credits(game, rules, seat) < lowest_bid(game)
        tell(rules, told.PASS, seat, game.phase == BLIND, forced)
    else:
        tell(rules, told.BID, seat, game.phase == BLIND, game.now.bids[seat])


@rule
def award(game: State, rules: Rules, leaders: int) -> int:
    """One of the leaders, by lot, wins what is up. Returns that seat."""
    now = game.now
    now.winner = by_lot(game.seed, key(LOT, game.turn), leaders)
    owner = NOBODY if now.state == NOTHING else game.owner[now.state]
    tell(rules, told.SALE, now.winner, now.event, now.lot, leaders, owner, now.bids[now.winner])
    return now.winner


@rule
def sell_state(game: State, rules: Rules) -> None:
    """The last bidder owes the bid less the credits: to the state's owner, if another, or to the bank."""
    winner, owner = game.now.leader, game.owner[game.now.state]
    if winner != NOBODY:
        award(game, rules, sets.only(winner))
        tell_too(rules, trivia_credit(game, rules, winner))
        tell_too(rules, border_credit(game, rules, winner, game.now.state))
        game.now.credits = credits(game, rules, winner)
        pay(
            game,
            rules,
            winner,
            NOBODY if owner == winner else owner,
            game.now.bids[winner] - game.now.credits,
        )
        gain(game, rules, winner, game.now.state)
    else:
        tell(rules, told.UNSOLD, game.now.lot, False)


@rule
def open_blind_auction(game: State, rules: Rules) -> None:
    game.phase = BLIND
    game.now.lot = row_states(game)
    ask_at_once(game, sets.first(rules.players), game.now.initiator)


@rule
def sell_row(game: State, rules: Rules) -> None:
    """The highest blind bid pays the bank and takes the whole row. A tie goes by lot."""
    highest = 0
    for seat in range(rules.players):
        if game.choice[seat] != PASS:
            game.now.bids[seat] = OPENING_BID + game.choice[seat] - rules.first_bid
            highest = max(highest, game.now.bids[seat])
    if rules.listening:
        for steps in range(rules.players):
            _tell_choice(game, rules, clockwise(rules, game.now.initiator, steps))
    if highest:
        leaders = 0
        for seat in range(rules.players):
            leaders |= sets.only(seat) if game.now.bids[seat] == highest else 0
        pay(game, rules, award(game, rules, leaders), NOBODY, highest)
        while game.row_length:
            gain(game, rules, game.now.winner, game.row[0])
    else:
        tell(rules, told.UNSOLD, game.now.lot, False)
