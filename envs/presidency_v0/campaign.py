"""The campaign around the auctions: setting up, beginning and ending turns, and the ending."""

from bidzoo.envs.engine import sets
from bidzoo.envs.engine.asking import ask, clockwise, end_game
from bidzoo.envs.engine.chance import draw, draw_weighted, key, shuffle
from bidzoo.envs.engine.jit import rule
from bidzoo.envs.engine.records import MAX_SEATS, NOBODY, NOTHING
from bidzoo.envs.engine.telling import tell, tell_list
from bidzoo.envs.presidency_v0 import history, told
from bidzoo.envs.presidency_v0.bidding import open_blind_auction
from bidzoo.envs.presidency_v0.holdings import fill_row, list_offers
from bidzoo.envs.presidency_v0.payment import draw_card
from bidzoo.envs.presidency_v0.state import (
    BOARD_OWNED,
    DEBATE_ROUNDS,
    EVENT,
    FIRST_INITIATOR,
    MAJORITY,
    MAX_DENOMINATIONS,
    OPENING_CARD,
    OVER,
    PICK,
    QUESTION_COUNT,
    SKILLS,
    STATE_ORDER,
    SUPER_TUESDAY,
    TURN_CARD,
    TURNS_PLAYED,
    Rules,
    State,
    Turn,
)

SKILL_PAIRS = ((90, 60), (80, 45), (70, 30))  # accuracy on Easy and on Hard
SKILL_ORDERS = ((0, 1, 2), (0, 2, 1), (1, 0, 2), (1, 2, 0), (2, 0, 1), (2, 1, 0))


@rule
def start(game: State, rules: Rules) -> None:
    for state in range(rules.board_size):
        game.order[state] = state
        game.owner[state] = NOBODY
    shuffle(game.seed, STATE_ORDER, game.order, rules.board_size)
    game.unowned = sets.first(rules.board_size)
    game.turn = game.gains = game.revenue = game.row_length = 0
    for seat in range(rules.players):
        game.held[seat] = game.bordered[seat] = game.votes[seat] = 0
        deal_hand(game, rules, seat, rules.starting_cards, 0)
        tell(rules, told.DEAL, seat)
        tell_list(rules, game.hand[seat], rules.denominations)
        _deal_skills(game, rules, seat)
        history.forget(game, seat)
    clear_turn(game.last, NOBODY)
    _open_turn(game, draw(game.seed, key(FIRST_INITIATOR), rules.players))
    _begin_turn(game, rules)


@rule
def deal_hand(game: State, rules: Rules, seat: int, count: int, attempt: int) -> None:
    game.cash[seat] = game.cards[seat] = 0
    for card in range(MAX_DENOMINATIONS):
        game.hand[seat, card] = 0
    for number in range(count):
        draw_card(game, rules, seat, key(OPENING_CARD, number, seat, attempt))


@rule
def _deal_skills(game: State, rules: Rules, seat: int) -> None:
    order = SKILL_ORDERS[draw(game.seed, key(SKILLS, 0, seat), len(SKILL_ORDERS))]
    for question in range(QUESTION_COUNT):
        dealt, given = SKILL_PAIRS[order[question // 2]][question % 2], rules.accuracy[seat, question]
        game.accuracy[seat, question] = dealt if given == NOTHING else given


@rule
def clear_turn(turn: Turn, initiator: int) -> None:
    turn.initiator = initiator
    turn.event = turn.state = turn.question = turn.binary = NOTHING
    turn.challenger = turn.leader = turn.winner = turn.payer = turn.payee = NOBODY
    turn.lot = turn.callers = turn.passed = turn.credits = 0
    for card in range(MAX_DENOMINATIONS):
        turn.paid[card] = 0
    for seat in range(MAX_SEATS):
        turn.bids[seat] = 0
        for attempt in range(DEBATE_ROUNDS):
            turn.answers[seat, attempt] = NOTHING


@rule
def _open_turn(game: State, initiator: int) -> None:
    clear_turn(game.now, initiator)
    for seat in range(MAX_SEATS):
        for attempt in range(DEBATE_ROUNDS):
            game.verdicts[seat, attempt] = NOTHING


@rule
def _begin_turn(game: State, rules: Rules) -> None:
    fill_row(game, rules)
    announce(game, rules, draw_event(game, rules))
    seat = game.now.initiator
    tell(rules, told.TURN, game.turn, seat, game.now.event, game.row_length)
    tell_list(rules, game.row, game.row_length)
    tell_list(rules, game.offers, game.offer_count)
    card = draw_turn_card(game, rules)
    tell(rules, told.DRAW, seat, False, game.cards[seat], card)


@rule
def draw_turn_card(game: State, rules: Rules) -> int:
    return draw_card(game, rules, game.now.initiator, key(TURN_CARD, game.turn))


@rule
def draw_event(game: State, rules: Rules) -> int:
    return draw_weighted(game.seed, key(EVENT, game.turn), rules.event_weight)


@rule
def announce(game: State, rules: Rules, event: int) -> None:
    """Put the event's states on offer, and ask for the turn's first decision."""
    game.now.event = event
    list_offers(game, rules)
    if event == SUPER_TUESDAY:
        open_blind_auction(game, rules)
    else:
        game.phase = PICK
        ask(game, game.now.initiator)


@rule
def end_turn(game: State, rules: Rules) -> None:
    game.last = game.now
    game.turn += 1
    _open_turn(game, clockwise(rules, game.now.initiator, 1))
    if is_decided(game, rules):
        tell(rules, told.END, _ending(game, rules))
        end_campaign(game)
    else:
        _begin_turn(game, rules)


@rule
def is_decided(game: State, rules: Rules) -> bool:
    return _ending(game, rules) != NOTHING


@rule
def _ending(game: State, rules: Rules) -> int:
    for seat in range(rules.players):
        if game.votes[seat] >= rules.majority:
            return MAJORITY
    if game.unowned == 0:
        return BOARD_OWNED
    return TURNS_PLAYED if game.turn >= rules.max_turns else NOTHING


@rule
def end_campaign(game: State) -> None:
    game.phase = OVER
    game.offer_count = 0
    end_game(game)


@rule
def standing(game: State, rules: Rules, seat: int) -> tuple[int, int]:
    """The most votes wins; if that ties, the most cash."""
    return game.votes[seat], game.cash[seat]
