from hypothesis import strategies as st

from . import each_seat, seats

SHORT = {"top": 8}
SEVERAL_CYCLES = {"players": 4, "items": 3}
LIMITS = {"top": 1000, "items": 1, "reserve": 1000}
BAD_OPTIONS = [
    ({"top": 0}, "top must be a whole number from 1 to 1,000"),
    ({"top": [100, 50]}, "top (one for each of 3 players) must hold 3 entries, not 2."),
    ({"items": 3}, "items (for 3 players) must be a whole number from 1 to 2"),
    ({"reserve": 101}, "reserve must be a whole number from 0 to 100"),
    ({"payment": "all", "items": 2}, "one item and no reserve"),
    ({"payment": "all", "reserve": 1}, "one item and no reserve"),
    ({"reward": "win"}, "the choices are payoff"),
]
IMPOSSIBLE = [
    (seats({"value": 101}), "players[0].value must be a whole number from 0 to 100"),
    (seats({}, {"paid": 3}), "players[1].paid is 3"),
    ({"sales": [{"bid": 4}]}, "sales[0] needs a winner"),
    ({"sales": [{"winner": 1}]}, "sales[0].bid must be a whole number"),
    ({"sales": [{"winner": None}]}, "without a reserve, every item is sold"),
    ({"sales": [{"winner": 1, "bid": 4, "bids": [5, None, None]}]}, "sales[0].bids[0] must be"),
    ({"sales": [{"winner": 1, "bid": 4, "bids": [None, 3, None]}]}, "must be the winning bid, 4"),
    ({"sales": [{"winner": 1, "bid": 4}] * 2}, "sales must hold 0 to 1 entries"),
]


def options(players):
    tops = st.integers(3, 30) | each_seat(st.integers(3, 6), players)
    in_turn = {
        "payment": st.sampled_from(["first", "second"]),
        "items": st.integers(1, players - 1),
        "reserve": st.integers(0, 3),
    }
    return st.one_of(
        *(st.fixed_dictionaries({"top": tops} | rest) for rest in (in_turn, {"payment": st.just("all")}))
    )
