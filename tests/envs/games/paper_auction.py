import copy
from collections import Counter

from hypothesis import strategies as st

from . import each_seat, seats

SHORT = {"history": True, "tie_history": True, "tokens": 6}
BAD_OPTIONS = [
    ({"tokens": 1001}, "tokens must be a whole number from 0 to 1,000"),
    ({"tokens": True}, "tokens must be a whole number"),
    ({"tokens": float("nan")}, "tokens must be a whole number"),
    ({"tokens": [30, 29]}, "must hold 3 entries, not 2."),
    ({"prizes": []}, "prizes must hold 1 to 20 entries, not 0."),
    ({"prizes": range(1, 10**30)}, "prizes must hold 1 to 20 entries"),
    ({"prizes": [0]}, "Each of prizes must be a whole number from 1"),
    ({"max_rebids": -1}, "max_rebids"),
    ({"history": "no"}, "history must be true or false"),
]
LIMITS = {"tokens": 1000, "prizes": [100_000] * 20, "max_rebids": 100, "history": True}
IMPOSSIBLE = [
    ({"prize": 6}, "prize has a 6 too many"),
    ({"prize": 3, "bag": [3]}, "bag has a 3 too many"),
    (seats({"tokens": 31}), "players[0].tokens must be a whole number from 0 to 30"),
    (seats({"token": 3}), "did you mean 'tokens'?"),
    ({"prize": 5, "bag": [4, 3, 2], **seats({"points": 2})}, "points add up to 2, but only 1"),
    ({"tie": {"seats": [0]}}, "tie.seats"),
    ({"tie": {"seats": [0, 1], "rebids": 4}}, "tie.rebids"),
    ({"answered": [{"seat": 1}]}, "answered[0].seat must be 0"),
    ({"answered": [{"seat": 0, "action": "bid 31"}]}, "answered[0].action is 'bid 31'"),
    ({"tie": {"seats": [0, 1]}, "answered": [{"seat": 0}, {"seat": 1}]}, "answered[1] cannot be"),
]
BAD_OPTIONS.append(({"payment": "third"}, "first, second, all"))
IMPOSSIBLE += [
    ({"tie": {"seats": [0, 1], "rebids": 2, "bids": []}}, "tie.bids must hold 1 entries"),
    ({"tie": {"seats": [0, 1], "rebids": 2, "bids": [[4, 3, 4]]}}, "tie.seats must be the seats"),
]


def options(players):
    return {
        "tokens": st.integers(0, 40) | each_seat(st.integers(0, 6), players),
        "prizes": st.lists(st.integers(1, 5), min_size=1, max_size=8),
        "max_rebids": st.integers(0, 3),
        "history": st.booleans(),
        "tie_history": st.booleans(),
        "payment": st.sampled_from(["first", "second", "all"]),
    }


def standings(players):
    return [(player["points"], player["tokens"]) for player in players]


def check_move(options, before, after):
    """Only the end of a round changes anything: tokens go to the bank, and the prize to the winner."""
    players, prizes = copy.deepcopy(before["players"]), Counter([before["prize"], *before["bag"]])
    if "answered" not in after:
        winner = after["shown"]["winner"]
        bids = {seat: bid for seat, bid in enumerate(after["shown"]["bids"]) if bid is not None}
        highest, second, *_ = sorted(bids.values(), reverse=True)
        if winner is not None:
            assert bids.pop(winner) == highest
            players[winner]["tokens"] -= second if options.payment == "second" else highest
            players[winner]["points"] += before["prize"]
            prizes[before["prize"]] -= 1
        for seat in bids.keys() - after.get("tie", {}).get("seats", []):
            players[seat]["tokens"] -= bids[seat] * (options.payment == "all")
    assert after["players"] == players
    assert Counter(filter(None, [after["prize"], *after["bag"]])) == +prizes
    assert min(player["tokens"] for player in players) >= 0
