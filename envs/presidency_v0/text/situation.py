"""All that one seat of Presidency knows now, in lines: what a table shows as a map and panels."""

from collections.abc import Iterable, Iterator

from bidzoo.envs.game import Position
from bidzoo.envs.presidency_v0 import narration
from bidzoo.envs.presidency_v0.board import STATES
from bidzoo.envs.presidency_v0.text.payments import cards, money
from bidzoo.envs.presidency_v0.text.subjects import kind_in_words
from bidzoo.envs.text.narrator import Narrator
from bidzoo.support.text import counted


def situation(narrator: Narrator, view: Position) -> Iterator[str]:
    options = narrator.game.options
    owners = {code: seat for seat, player in enumerate(view["players"]) for code in player["states"]}
    yield "The players, clockwise. A state is given with its votes, and an accuracy in percent as easy/hard."
    for seat, player in enumerate(view["players"]):
        yield f"- {narrator.name(seat)}: {' '.join(_player(narrator, seat, player))}"
    yield f"Unowned: {_with_votes(code for code in options.states if code not in owners) or 'none'}."
    if narration.is_over(view):
        return
    yield f"Face-up row: {_with_votes(view['row'])}."
    yield (
        f"Turn {view['turn'] + 1} of at most {options.max_turns}: {narration.EVENT_TITLES[view['event']]}. "
        f"The turn belongs to {narrator.object_name(view['initiator'])}."
    )
    auction = view.get("auction")
    for code in [auction["state"]] if auction else narration.offers(view):
        yield f"{'Up' if auction else 'On offer'}: {' '.join(_state(narrator, view, code, owners))}"
    if auction:
        yield from _auction(narrator, view, auction)


def _player(narrator: Narrator, seat: int, player: Position) -> Iterator[str]:
    states = f" ({_with_votes(player['states'])})" if player["states"] else ""
    yield f"{counted(narration.votes(player), 'vote')}{states}."
    if "hand" in player:
        yield (
            f"Cash {money(sum(player['hand']))}"
            + f", in {cards(player['hand'])}" * bool(player["hand"])
            + "."
        )
    else:
        yield f"{counted(player['cards'], 'card')}."
    if seat in narrator.quizzed:  # the accuracy that it was dealt says nothing of it
        yield "Real questions, so no set accuracy."
    else:
        skills = (
            f"{narrator.labels.get(category, category)} {own['easy']}/{own['hard']}"
            for category, own in player["accuracy"].items()
        )
        yield f"Accuracy: {', '.join(skills)}."
    if history := player.get("history"):
        yield f"Paid so far: {money(history['paid'])}."
        if history["known"] and "hand" not in player:
            yield f"Seen to hold {cards(history['known'])}."
        if dropped := history.get("dropped"):
            yield f"Last passed on {dropped['state']}, where {money(dropped['bid'])} was needed."


def _state(narrator: Narrator, view: Position, code: str, owners: dict[str, int]) -> Iterator[str]:
    state, options = STATES[code], narrator.game.options
    held = f", held by {narrator.object_name(owners[code])}" if code in owners else ""
    yield f"{state.name} ({code}), {state.votes} votes{held}."
    neighbours = ", ".join(sorted(state.neighbours.intersection(options.states)))
    yield f"It borders {neighbours or 'no state in play'}."
    if view["event"] not in ("debate", "super_tuesday"):
        put_up = view | {"auction": {"phase": "ask", "state": code}}
        credits = (narration.credits(put_up, seat, options)[1] for seat in range(options.players))
        yield f"Border credits: {_by_seat(narrator, credits) or 'none'}."


def _auction(narrator: Narrator, view: Position, auction: Position) -> Iterator[str]:
    assert narrator.person is not None
    options = narrator.game.options
    if auction["phase"] == "call":
        kind = kind_in_words(auction["question"], narrator.labels)
        yield f"{narrator.name(view['initiator'])} missed a question: {kind}."
        if narrator.person not in narrator.quizzed:
            yield f"Your chance of answering it rightly is {view['players'][narrator.person]['confidence']}%."
    if auction["phase"] == "bid":
        credits = (narration.credits(view, seat, options)[0] for seat in range(options.players))
        earned = (
            f", for {kind_in_words(auction['question'], narrator.labels)}" if "question" in auction else ""
        )
        yield f"Trivia credit: {_by_seat(narrator, credits) or 'none'}{earned}."
        yield f"Bids: {_by_seat(narrator, auction.get('bids', [])) or 'none yet'}."
        if "passed" in auction:
            yield f"Out of this auction: {narrator.listed(auction['passed'], inside=True)}."


def _by_seat(narrator: Narrator, amounts: Iterable[float | None]) -> str:
    return ", ".join(f"{narrator.object_name(seat)} {money(own)}" for seat, own in enumerate(amounts) if own)


def _with_votes(codes: Iterable[str]) -> str:
    return ", ".join(f"{code} {STATES[code].votes}" for code in codes)
