"""Questions, challenges and debates."""

from bidzoo.envs.engine import sets
from bidzoo.envs.engine.asking import ask_at_once
from bidzoo.envs.engine.chance import by_lot, draw, key
from bidzoo.envs.engine.jit import rule
from bidzoo.envs.engine.records import NOBODY, NOTHING
from bidzoo.envs.engine.telling import tell, tell_list
from bidzoo.envs.presidency_v0 import told
from bidzoo.envs.presidency_v0.payment import pay
from bidzoo.envs.presidency_v0.state import (
    ANSWER,
    BINARY,
    CALL,
    CHALLENGE,
    CONFIDENCE,
    DEBATE_ROUNDS,
    LOT,
    Rules,
    State,
)


@rule
def difficulty(question: int) -> int:
    return question & 1


@rule
def trivia_credit(game: State, rules: Rules, seat: int) -> int:
    """The credit belongs to whoever answered rightly."""
    credit = int(rules.trivia_credit[difficulty(game.now.question)])
    return credit if game.now.answers[seat, 0] == 1 else 0


@rule
def draw_confidence(game: State, seat: int, attempt: int) -> None:
    accuracy = int(game.accuracy[seat, game.now.question])
    spread = min(accuracy, 100 - accuracy)
    confidence = (
        accuracy - spread + draw(game.seed, key(CONFIDENCE, game.turn, seat, attempt), 2 * spread + 1)
    )
    game.confidence[seat] = (100 + confidence) // 2 if game.now.binary == 1 else confidence


@rule
def answer(game: State, seat: int, attempt: int) -> bool:
    """Whether the seat is right: as often as it is confident, unless a person's verdict is given."""
    right = draw(game.seed, key(ANSWER, game.turn, seat, attempt), 100) < game.confidence[seat]
    if game.verdicts[seat, attempt] != NOTHING:
        right = game.verdicts[seat, attempt] == 1
    game.now.answers[seat, attempt] = right
    return bool(right)


@rule
def put_question(game: State, rules: Rules) -> bool:
    """Whether the initiator answers rightly."""
    if game.now.binary == NOTHING:
        game.now.binary = draw(game.seed, key(BINARY, game.turn), 100) < rules.binary_percent
    for seat in range(rules.players):
        draw_confidence(game, seat, 0)
    return _try_question(game, rules, game.now.initiator)


@rule
def _try_question(game: State, rules: Rules, seat: int) -> bool:
    right, now = answer(game, seat, 0), game.now
    credit = trivia_credit(game, rules, seat)
    tell(rules, told.ANSWER, seat, now.question, now.binary, right, credit, seat != now.initiator)
    return right


@rule
def open_calls(game: State, rules: Rules) -> None:
    game.phase = CALL
    ask_at_once(game, sets.first(rules.players) & ~sets.only(game.now.initiator), game.now.initiator)


@rule
def hear_challenge(game: State, rules: Rules) -> bool:
    """One caller, by lot, tries the same question, and pays the initiator if wrong. Whether it succeeds."""
    for seat in range(rules.players):
        if game.choice[seat] == CHALLENGE:
            game.now.callers |= sets.only(seat)
    if game.now.callers:
        game.now.challenger = by_lot(game.seed, key(LOT, game.turn), game.now.callers)
    tell(rules, told.CALLS, game.now.callers, game.now.challenger)
    if game.now.challenger == NOBODY:
        return False
    if _try_question(game, rules, game.now.challenger):
        return True
    penalty = int(rules.challenge_penalty[difficulty(game.now.question)])
    pay(game, rules, game.now.challenger, game.now.initiator, penalty)
    return False


@rule
def hold_debate(game: State, rules: Rules) -> int:
    """Those who miss drop out, unless all miss. Returns the set of those who are left."""
    game.now.binary = 0
    left = sets.first(rules.players)
    for attempt in range(DEBATE_ROUNDS):
        right = 0
        for seat in range(rules.players):
            if sets.has(left, seat):
                draw_confidence(game, seat, attempt)
                right |= sets.only(seat) if answer(game, seat, attempt) else 0
        left = right if right else left
        tell(rules, told.DEBATE, attempt, game.now.question, left)
        tell_list(rules, game.now.answers[:, attempt], rules.players)
        if sets.size(left) == 1:
            break
    return left
