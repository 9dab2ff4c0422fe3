"""Presidency's events, from the numbers that its rules tell."""

from collections.abc import Callable, Iterable

from bidzoo.envs.engine import sets
from bidzoo.envs.engine.records import NOTHING
from bidzoo.envs.game import Event
from bidzoo.envs.presidency_v0 import told
from bidzoo.envs.presidency_v0.money import card_values, millions
from bidzoo.envs.presidency_v0.options import Options
from bidzoo.envs.presidency_v0.state import DEBATE, ENDINGS, EVENTS, QUESTIONS, SUPER_TUESDAY
from bidzoo.envs.seats import drew_lots, or_null


def _codes(options: Options, states: Iterable[int]) -> list[str]:
    return [options.states[state] for state in states]


def _deal(options: Options, seat: int, *counts: int) -> Event:
    secret = {"hand": card_values(options.cash_cards, counts)}
    return {"type": "deal", "seat": seat, "cards": sum(counts), "secret": secret}


def _turn(options: Options, turn: int, seat: int, event: int, row_length: int, *states: int) -> Event:
    shown = {"row": _codes(options, states[:row_length]), "offers": _codes(options, states[row_length:])}
    return {"type": "turn", "turn": turn, "seat": seat, "event": EVENTS[event], **shown}


def _draw(options: Options, seat: int, consolation: int, held: int, card: int) -> Event:
    why, secret = "consolation" if consolation else "turn", {"value": list(options.cash_cards)[card]}
    return {"type": "draw", "seat": seat, "why": why, "cards": held, "secret": secret}


def _pick(options: Options, seat: int, state: int) -> Event:
    return {"type": "pick", "seat": seat, "state": options.states[state]}


def _answer(
    options: Options, seat: int, question: int, binary: int, right: int, credit: int, challenge: int
) -> Event:
    asked = {"question": QUESTIONS[question], "binary": bool(binary)}
    outcome = {"right": bool(right), "credit": millions(credit), "challenge": bool(challenge)}
    return {"type": "answer", "seat": seat, **asked, **outcome}


def _calls(options: Options, callers: int, challenger: int) -> Event:
    return {"type": "calls", "callers": sets.listed(callers), "challenger": or_null(challenger)}


def _auction(options: Options, state: int, *credits: int) -> Event:
    trivia, border = ([millions(credit) for credit in credits[kind::2]] for kind in range(2))
    return {
        "type": "auction",
        "state": options.states[state],
        "trivia_credits": trivia,
        "border_credits": border,
    }


def _bid(options: Options, seat: int, blind: int, amount: int) -> Event:
    return {"type": "bid", "seat": seat, "amount": millions(amount), "blind": bool(blind)}


def _pass(options: Options, seat: int, blind: int, forced: int) -> Event:
    return {"type": "pass", "seat": seat, "blind": bool(blind), "secret": {"forced": bool(forced)}}


def _debate(options: Options, attempt: int, question: int, left: int, *answers: int) -> Event:
    return {
        "type": "debate",
        "round": attempt + 1,
        "question": QUESTIONS[question],
        "answers": [None if answer == NOTHING else bool(answer) for answer in answers],
        "left": sets.listed(left),
    }


def _sale(
    options: Options, seat: int, event: int, states: int, leaders: int, owner: int, bid: int, *credits: int
) -> Event:
    trivia, border = credits or (0, 0)
    return {
        "type": "sale",
        "seat": seat,
        "states": _codes(options, sets.listed(states)),
        "how": {DEBATE: "debate", SUPER_TUESDAY: "blind"}.get(event, "auction"),
        "bid": millions(bid),
        "trivia_credit": millions(trivia),
        "border_credit": millions(border),
        "owner": or_null(owner),
        "lot": drew_lots(leaders),
    }


def _payment(options: Options, seat: int, payee: int, penalty: int, owed: int, *counts: int) -> Event:
    debt = {"why": "penalty" if penalty else "bid", "owed": millions(owed)}
    paid = card_values(options.cash_cards, counts)
    return {"type": "payment", "seat": seat, "to": or_null(payee), **debt, "paid": paid}


def _unsold(options: Options, states: int, missed: int) -> Event:
    why = "missed" if missed else "passed"
    return {"type": "unsold", "states": _codes(options, sets.listed(states)), "why": why}


def _end(options: Options, ending: int) -> Event:
    return {"type": "end", "why": ENDINGS[ending]}


WRITERS: dict[int, Callable[..., Event]] = {
    told.DEAL: _deal,
    told.TURN: _turn,
    told.DRAW: _draw,
    told.PICK: _pick,
    told.ANSWER: _answer,
    told.CALLS: _calls,
    told.AUCTION: _auction,
    told.BID: _bid,
    told.PASS: _pass,
    told.DEBATE: _debate,
    told.SALE: _sale,
    told.PAYMENT: _payment,
    told.UNSOLD: _unsold,
    told.END: _end,
}
