"""The choices that Presidency puts to a person, each with what it would mean."""

import copy
from typing import Any

from bidzoo.envs import Game, Position
from bidzoo.envs.events import play
from bidzoo.envs.positions import state_from
from bidzoo.envs.presidency_v0 import narration
from bidzoo.envs.presidency_v0.board import STATES
from bidzoo.play.table.stories.base import Json, Story, amount_of, choice, option
from bidzoo.play.table.stories.presidency.payments import Receipt, lot_name, lot_votes, money, stakes

_PASS = 0


def prompt(story: Story, view: Position, legal: list[str], seat: int) -> Json:
    if view["event"] == "super_tuesday":
        title = f"Your blind bid for {lot_votes(view['row'])} votes"
        return choice("sealed", title, _bids(story.game, view, legal, seat))
    if "auction" not in view:
        title = "Pick a state to debate for" if view["event"] == "debate" else "Pick a state to auction"
        return choice("pick", title, [_pick(story, view, action, seat) for action in legal])
    auction = view["auction"]
    if auction["phase"] == "ask":
        title = "Choose the debate's subject" if view["event"] == "debate" else "Choose your question"
        return choice("ask", title, [_ask(story, view, action) for action in legal])
    if auction["phase"] == "call":
        credit, penalty = stakes(auction["question"], story.game.options)
        rival = story.names[view["initiator"]]
        terms = f"Win a {money(credit)} credit, or pay {money(penalty)}"
        options = [option("challenge", "Challenge", terms, key="C"), option("pass", "Pass", key="P")]
        return choice("call", f"{rival} missed. Do you challenge?", options)
    title = f"Open the bidding for {lot_name([auction['state']])}"
    if "bids" in auction:
        highest = max(filter(None, auction["bids"]))
        title = f"Beat {story.names[auction['bids'].index(highest)]}’s {money(highest)}?"
    return choice("bid", title, _bids(story.game, view, legal, seat))


def _pick(story: Story, view: Position, action: str, seat: int) -> Json:
    state = STATES[action.removeprefix("pick ")]
    put_up = view | {"auction": {"phase": "ask", "state": state.code}}
    facts = [f"{state.votes} votes"]
    for owner, player in enumerate(view["players"]):
        if state.code in player["states"]:
            facts.append(f"held by {story.names[owner]}")
    if view["event"] != "debate" and (border := narration.credits(put_up, seat, story.game.options)[1]):
        facts.append(f"your border credit {money(border)}")
    return option(action, state.name, " · ".join(facts), state=state.code)


def _ask(story: Story, view: Position, action: str) -> Json:
    _, category, difficulty = action.split()
    if view["event"] == "debate":
        return option(action, category.capitalize(), "hard questions for all")
    credit, _ = stakes(action, story.game.options)
    return option(action, f"{difficulty.capitalize()} {category}", f"{money(credit)} credit")


def _bids(game: Game[Any], view: Position, legal: list[str], seat: int) -> list[Json]:
    """The engine plays each bid out against passes, so the cards shown are those that it would take."""
    alone = copy.deepcopy(view)
    for answer in alone.get("answered", []):
        answer["action"] = "pass"
    start, options = state_from(game, alone, seed=0), []
    for action, number in game.legal_actions(start, seat, asked=True).items():
        if number == _PASS:
            options.append(option(action, "Pass"))
            continue
        state = start.copy()
        events = {event["type"]: event for event in play(game, state, number).told_to(seat)}
        while "payment" not in events:
            events = {event["type"]: event for event in play(game, state, _PASS).told_to(seat)}
        receipt = Receipt.of(events["sale"], events["payment"])
        detail = f"{receipt.sum_in_words()}.\nYou would pay {receipt.cards_in_words()}."
        amount = amount_of(action)
        options.append(
            option(action, f"Bid {money(amount)}", detail, amount=amount, receipt=receipt.as_json())
        )
    return [each for each in options if each["action"] in legal]
