"""An arena entrant for each game, in plain Python. Enter it as mine=examples/bots/bot.py."""

import json
import sys


def paper_auction(view, seat, legal):
    """Spend on this prize twice its share of what is left."""
    tokens = view["players"][seat]["tokens"]
    share = view["prize"] / (view["prize"] + sum(view["bag"]))
    return f"bid {min(tokens, round(2 * tokens * share))}"


def presidency(view, seat, legal):
    """Ask the question that we are best at, and raise while that takes at most half of our cash."""
    me = view["players"][seat]
    if legal[0].startswith("ask"):
        best = max(me["accuracy"], key=lambda category: me["accuracy"][category]["hard"])
        return f"ask {best} hard"
    lowest = next((name for name in legal if name.startswith("bid")), None)
    if lowest and float(lowest.split()[1]) <= sum(me["hand"]) / 2:
        return lowest
    return legal[0]  # pass if that is allowed, or else the first state on offer or the opening bid


def private_values(view, seat, legal):
    """Bid three fifths of our value."""
    return f"bid {view['players'][seat]['value'] * 3 // 5}"


PLAYERS = {"paper_auction": paper_auction, "presidency": presidency, "private_values": private_values}

for line in sys.stdin:
    request = json.loads(line)
    action = PLAYERS[request["game"]](request["view"], request["seat"], request["legal"])
    print(json.dumps({"action": action}), flush=True)  # without the flush, the arena waits in vain
