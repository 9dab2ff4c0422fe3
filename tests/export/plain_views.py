"""Generated short views of Presidency in which a raise is plainly right."""

from bidzoo.envs.presidency_v0.board import STATES

KINDS = ("free", "wins", "wins blind", "stops")


def plain_view(game, kind, rng):
    """A seat, and a short view in which it can afford a raise of this kind."""
    while True:
        me, leader = rng.sample(range(game.players), 2)
        codes = rng.sample(game.options.states, len(game.options.states))
        lot = [codes.pop() for _ in range(rng.randint(1, 5) if kind == "wins blind" else 1)]
        front = None if kind == "free" else leader if kind == "stops" else me
        held = _share_out(game, codes[rng.randrange(1, 12) :], _votes(lot), front, rng)
        if held is None:
            continue
        players = [{"states": states} for states in held]
        cash = players[me]["cash"] = rng.choice([5, 10, 25, 60, 150, 600]) + 2.5 * rng.randrange(8)
        if kind == "wins blind":
            return {"seat": me, "view": {"players": players, "event": "super_tuesday", "row": lot}}

        initiator, question = rng.randrange(game.players), rng.choice([None, "easy", "sports hard"])
        bordering = len(STATES[lot[0]].neighbours.intersection(held[me]))
        credits = min(bordering * game.options.border_credit, game.options.most_border_credit)
        credits += game.options.trivia_credit[question != "easy"] if question and initiator == me else 0
        steps = int((credits if kind == "free" else credits + cash) / 2.5)
        if steps < 3:
            continue
        bids = [None] * game.players
        bids[leader] = 2.5 * rng.randrange(2, steps)
        behind = [(me + step) % game.players for step in range(1, (leader - me) % game.players)]
        still_in = [] if kind == "stops" else [seat for seat in behind if rng.random() < 0.5]
        passed = [seat for seat in range(game.players) if seat not in (me, leader, *still_in)]
        auction = {"state": lot[0], "question": question, "bids": bids, "passed": passed}
        return {"seat": me, "view": {"players": players, "initiator": initiator, "auction": auction}}


def _votes(codes):
    return sum(STATES[code].votes for code in codes)


def _share_out(game, codes, lot, front, rng):
    """Each seat's states, short of a majority. The lot would give the seat in `front` one."""
    held = [[] for _ in range(game.players)]
    majority, sold = game.options.majority, rng.random()
    for code in codes:
        is_short = front is not None and _votes(held[front]) + lot < majority
        seat = front if front is not None and is_short else rng.randrange(game.players)
        if (is_short or rng.random() < sold) and _votes([*held[seat], code]) < majority:
            held[seat].append(code)
    return held if front is None or _votes(held[front]) + lot >= majority else None
