"""The choices that Presidency puts to a person, each with what it would mean."""

import copy
from typing import Any

from bidzoo.envs.events import Event, play
from bidzoo.envs.game import Game, Position
from bidzoo.envs.positions import state_from
from bidzoo.envs.presidency_v0 import narration
from bidzoo.envs.presidency_v0.board import STATES
from bidzoo.envs.presidency_v0.text.payments import Receipt, lot_name, lot_votes, money, stakes
from bidzoo.envs.presidency_v0.text.subjects import kind_in_words, subject_of
from bidzoo.envs.text.choices import amount_of, choice, option
from bidzoo.envs.text.narrator import Json, Narrator
from bidzoo.support.arrays import Array

_PASS = 0


def prompt(narrator: Narrator, view: Position, legal: list[str], seat: int) -> Json:
    if view["event"] == "super_tuesday":
        title = f"Your blind bid for {lot_votes(view['row'])} votes"
        return choice("sealed", title, _bids(narrator.game, view, legal, seat))
    if "auction" not in view:
        title = "Pick a state to debate for" if view["event"] == "debate" else "Pick a state to auction"
        return choice("pick", title, [_pick(narrator, view, action, seat) for action in legal])
    auction = view["auction"]
    if auction["phase"] == "ask":
        title = "Choose the debate's subject" if view["event"] == "debate" else "Choose your question"
        return choice("ask", title, [_ask(narrator, view, action) for action in legal])
    if auction["phase"] == "call":
        credit, _ = stakes(auction["question"], narrator.game.options)
        rival = narrator.names[view["initiator"]]
        terms = f"Win a {money(credit)} credit, or {_cost_of_missing(narrator.game, view, seat)}"
        options = [option("challenge", "Challenge", terms, key="C"), option("pass", "Pass", key="P")]
        return choice("call", f"{rival} missed. Do you challenge?", options)
    title = f"Open the bidding for {lot_name([auction['state']])}"
    if "bids" in auction:
        highest = max(filter(None, auction["bids"]))
        title = f"Beat {narrator.names[auction['bids'].index(highest)]}’s {money(highest)}?"
    return choice("bid", title, _bids(narrator.game, view, legal, seat))


def _pick(narrator: Narrator, view: Position, action: str, seat: int) -> Json:
    state = STATES[action.removeprefix("pick ")]
    put_up = view | {"auction": {"phase": "ask", "state": state.code}}
    facts = [f"{state.votes} votes"]
    for owner, player in enumerate(view["players"]):
        if state.code in player["states"]:
            facts.append(f"held by {narrator.object_name(owner)}")
    if view["event"] != "debate" and (border := narration.credits(put_up, seat, narrator.game.options)[1]):
        facts.append(f"your border credit {money(border)}")
    return option(action, state.name, " · ".join(facts), state=state.code)


def _ask(narrator: Narrator, view: Position, action: str) -> Json:
    if view["event"] == "debate":
        return option(action, _capitalised(subject_of(action, narrator.labels)), "hard questions for all")
    credit, _ = stakes(action, narrator.game.options)
    return option(action, _capitalised(kind_in_words(action, narrator.labels)), f"{money(credit)} credit")


def _capitalised(words: str) -> str:
    return words[:1].upper() + words[1:]


def _unopposed(view: Position) -> Position:
    alone = copy.deepcopy(view)
    for answer in alone.get("answered", []):
        answer["action"] = "pass"
    return alone


def _until_paid(game: Game[Any], start: Array, action: int, seat: int) -> dict[str, Event]:
    """The engine plays the action out against passes, so the cards shown are those that it would take."""
    state, events = start.copy(), dict[str, Event]()
    while "payment" not in events:
        events = {event["type"]: event for event in play(game, state, action).told_to(seat)}
        action = _PASS
    return events


def _cost_of_missing(game: Game[Any], view: Position, seat: int) -> str:
    missing = _unopposed(view)
    missing["players"][seat]["verdicts"] = [False]
    start = state_from(game, missing, seed=0)
    challenge = game.legal_actions(start, seat, asked=True)["challenge"]
    receipt = Receipt.of({}, _until_paid(game, start, challenge, seat)["payment"])
    if not receipt.paid:
        return "lose nothing" + ": you have no cards" * bool(receipt.owed)
    why = f": the penalty is {money(receipt.owed)}, and no change is given" if receipt.lost > 0 else ""
    return f"pay {money(sum(receipt.paid))}{', all that you have' if receipt.lost < 0 else why}"


def _bids(game: Game[Any], view: Position, legal: list[str], seat: int) -> list[Json]:
    start, options = state_from(game, _unopposed(view), seed=0), []
    for action, number in game.legal_actions(start, seat, asked=True).items():
        if action not in legal:
            continue
        if number == _PASS:
            options.append(option(action, "Pass"))
            continue
        events = _until_paid(game, start, number, seat)
        receipt = Receipt.of(events["sale"], events["payment"])
        detail = f"{receipt.sum_in_words()}.\nYou would pay {receipt.cards_in_words()}."
        amount = amount_of(action)
        options.append(
            option(action, f"Bid {money(amount)}", detail, amount=amount, receipt=receipt.as_json())
        )
    return options
