"""Each element of an observation is the fact that its name says, worked out afresh from the seat's view."""

import itertools
from collections import Counter

import pytest

from bidzoo.envs.presidency_v0 import narration
from bidzoo.envs.presidency_v0.board import STATES
from bidzoo.envs.presidency_v0.options import PUBLISHED
from bidzoo.envs.seats import relative_names

from .games.presidency import EVERY_EVENT
from .playing import decisions, started


def clockwise_from(seat, view):
    players = len(view["players"])
    return [(who, (seat + steps) % players) for steps, who in enumerate(relative_names(players))]


def paper_auction_facts(view, seat, options):
    bag, tie = view["bag"], view.get("tie", {"seats": range(options.players), "rebids": 0})
    yield from {"prize": view["prize"], "bag.points": sum(bag), "bag.prizes": len(bag)}.items()
    yield from {"rebids": tie["rebids"], f"prize.is_{view['prize']}": 1}.items()
    yield from ((f"bag.holds_{prize}", bag.count(prize)) for prize in bag)
    for who, other in clockwise_from(seat, view):
        yield from ((f"{who}.{fact}", value) for fact, value in view["players"][other].items())
        yield f"{who}.bidding", other in tie["seats"]
        for number, sale in enumerate(view.get("history", []), 1):
            yield f"sale_{number}.prize", sale["prize"]
            yield f"sale_{number}.{who}.first_bid", sale["first_bids"][other]
        for number, bids in enumerate([tie["first_bids"], *tie.get("bids", [])] if tie["rebids"] else []):
            yield f"tie.round_{number}.{who}.bid", bids[other] or 0


def presidency_facts(view, seat, options):
    auction, players = view.get("auction", {}), view["players"]
    unowned = set(options.states).difference(*(player["states"] for player in players))
    blind = view["event"] == "super_tuesday"
    yield "turns_left", options.max_turns - view["turn"]
    yield "unowned.votes", sum(STATES[code].votes for code in unowned)
    yield "unowned.states", len(unowned)
    yield f"event.{view['event']}", 1
    yield f"phase.{auction.get('phase', 'blind' if blind else 'pick')}", 1
    if blind:
        yield "lot.votes", sum(STATES[code].votes for code in view["row"])
    if auction:
        yield "lot.votes", STATES[auction["state"]].votes
        yield "lot.unowned_neighbours", len(STATES[auction["state"]].neighbours & unowned)
    if "question" in auction:
        category, difficulty = auction["question"].split()
        yield from {f"question.{category}": 1, "question.hard": difficulty == "hard"}.items()
        yield "question.binary", auction["binary"]
    yield from purse_facts(view, seat)
    for who, other in clockwise_from(seat, view):
        yield from ((f"{who}.{fact}", value) for fact, value in seat_facts(view, other, unowned))
        yield from ((f"map.{code}.{who}", 1) for code in players[other]["states"])
        for offer, code in enumerate(narration.offers(view)):
            state, held = STATES[code], players[other]["states"]
            yield f"offer_{offer}.votes", state.votes
            yield f"offer_{offer}.unowned_neighbours", len(state.neighbours & unowned)
            yield f"offer_{offer}.unowned", code in unowned
            yield f"offer_{offer}.{who}.border_credit", min(15, 5 * len(state.neighbours & set(held)))
            yield f"offer_{offer}.{who}.owns", code in held


def purse_facts(view, seat):
    auction, me = view.get("auction", {}), view["players"][seat]
    credits = sum(narration.credits(view, seat, PUBLISHED)) if auction else 0
    yield from {"me.cash": sum(me["hand"]), "me.power": sum(me["hand"]) + credits}.items()
    yield "me.confidence", me.get("confidence", 0)
    yield from ((f"me.hand.{card}", me["hand"].count(card)) for card in me["hand"])
    if view["event"] == "super_tuesday" or auction.get("phase") == "bid":
        lowest = max(filter(None, auction.get("bids", [])), default=2.5) + 2.5
        owed, totals = max(lowest - credits, 0), {0}
        for card in me["hand"]:
            totals |= {total + card for total in totals}
        yield from {"lowest_bid": lowest, "lowest_bid.owed": owed}.items()
        yield "lowest_bid.change_lost", min((total - owed for total in totals if total >= owed), default=0)


def seat_facts(view, seat, unowned):
    auction, player = view.get("auction", {}), view["players"][seat]
    yield "votes", narration.votes(player)
    yield "cards", len(player["hand"]) if "hand" in player else player["cards"]
    yield "unowned_neighbours", sum(bool(STATES[code].neighbours & set(player["states"])) for code in unowned)
    yield "initiator", seat == view["initiator"]
    yield "passed", seat in auction.get("passed", [])
    if "bids" in auction:
        yield "bid", auction["bids"][seat] or 0
        yield "leading", auction["bids"][seat] == max(filter(None, auction["bids"]))
    if auction:
        yield from zip(
            ("trivia_credit", "border_credit"), narration.credits(view, seat, PUBLISHED), strict=True
        )
        yield "owns_lot", auction["state"] in player["states"]
    yield "paid", player["history"]["paid"]
    yield from ((f"known.{card}", count) for card, count in Counter(player["history"]["known"]).items())
    if dropped := player["history"].get("dropped"):
        yield from ((f"dropped.{fact}", dropped[fact]) for fact in ("bid", "credits"))
        yield "dropped.votes", STATES[dropped["state"]].votes
        yield "dropped.turns_ago", view["turn"] - dropped["turn"]
    for category, pair in player["accuracy"].items():
        yield from ((f"accuracy.{category}.{level}", percent) for level, percent in pair.items())


@pytest.mark.parametrize("players", [2, 3, 6])
@pytest.mark.parametrize(
    ("game", "options", "facts"),
    [
        (
            "paper_auction",
            {"prizes": [1, 2, 2, 3, 7, 7, 7], "tokens": 6, "history": True, "tie_history": True},
            paper_auction_facts,
        ),
        ("presidency", {"events": EVERY_EVENT, "max_turns": 50, "history": True}, presidency_facts),
    ],
    ids=["paper_auction", "presidency"],
)
def test_every_element_is_what_its_name_says(game, options, facts, players):
    env = started(game, players=players, **options)
    for _, seat in zip(decisions(env, 0), itertools.cycle(range(players))):
        agent = f"player_{seat}"
        expected = dict.fromkeys(env.observation_names, 0) | dict(
            facts(env.view(agent), seat, env.game.options)
        )
        seen = zip(env.game.elements, env.observe(agent)["observation"].tolist(), strict=True)
        assert {element.name: round(value * element.scale, 3) for element, value in seen} == expected


def test_every_seat_has_the_same_observation_of_a_level_table():
    env = started("paper_auction")
    assert len({env.observe(agent)["observation"].tobytes() for agent in env.agents}) == 1
