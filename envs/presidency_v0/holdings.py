"""Who owns which state, the face-up row, and what is on offer in a turn."""

from bidzoo.envs.engine import sets
from bidzoo.envs.engine.asking import clockwise
from bidzoo.envs.engine.jit import rule
from bidzoo.envs.engine.records import NOBODY, NOTHING
from bidzoo.envs.presidency_v0.state import OCTOBER_SURPRISE, RECOUNT, STANDARD, Rules, State


@rule
def gain(game: State, rules: Rules, seat: int, state: int) -> None:
    """Give a state to a seat. Winning back one's own does not count as gaining it."""
    former = game.owner[state]
    if former == seat:
        return
    if former == NOBODY:
        game.unowned &= ~sets.only(state)
        _take_from_row(game, state)
    else:
        _lose(game, rules, former, state)
    game.owner[state] = seat
    game.held[seat] |= sets.only(state)
    game.bordered[seat] |= rules.borders[state]
    game.votes[seat] += rules.votes[state]
    game.gained_at[state] = game.gains
    game.gains += 1


@rule
def _lose(game: State, rules: Rules, seat: int, state: int) -> None:
    game.held[seat] &= ~sets.only(state)
    game.votes[seat] -= rules.votes[state]
    game.bordered[seat], kept = 0, int(game.held[seat])
    while kept:
        game.bordered[seat] |= rules.borders[sets.lowest(kept)]
        kept &= kept - 1


@rule
def _take_from_row(game: State, state: int) -> None:
    kept = 0
    for place in range(game.row_length):
        if game.row[place] != state:
            game.row[kept] = game.row[place]
            kept += 1
    game.row_length = kept


@rule
def row_states(game: State) -> int:
    states = 0
    for place in range(game.row_length):
        states |= sets.only(game.row[place])
    return states


@rule
def fill_row(game: State, rules: Rules) -> None:
    available = game.unowned & ~row_states(game)
    for state in game.order[: rules.board_size]:
        if game.row_length == rules.row_size:
            break
        if sets.has(available, state):
            game.row[game.row_length] = state
            game.row_length += 1


@rule
def list_offers(game: State, rules: Rules) -> None:
    """One state of each opponent in an October Surprise or a Recount; otherwise, or failing that, the row."""
    game.offer_count = 0
    if game.now.event in (OCTOBER_SURPRISE, RECOUNT):
        for steps in range(1, rules.players):
            state = _exposed(game, rules, clockwise(rules, game.now.initiator, steps))
            if state != NOTHING:
                game.offers[game.offer_count] = state
                game.offer_count += 1
        if game.offer_count:
            return
        game.now.event = STANDARD
    for place in range(game.row_length):
        game.offers[place] = game.row[place]
    game.offer_count = game.row_length


@rule
def _exposed(game: State, rules: Rules, seat: int) -> int:
    """A seat's state with the most votes in an October Surprise, and its latest in a Recount."""
    exposed, highest = NOTHING, -1
    by_votes, held = game.now.event == OCTOBER_SURPRISE, int(game.held[seat])
    while held:
        state = sets.lowest(held)
        rank = rules.votes[state] if by_votes else game.gained_at[state]
        if rank > highest:
            exposed, highest = state, rank
        held &= held - 1
    return exposed
