"""A Paper auction entrant that remembers: "mine=cmd:--events python examples/bots/listener.py"."""

import json
import sys

highest = {}  # by prize: the rivals' highest first bid, when it was last sold

for line in sys.stdin:
    request = json.loads(line)
    seat = request["seat"]
    for event in request["events"]:
        if event["type"] == "start" and request["series_game"] == 1:
            highest.clear()
        if event["type"] == "bids" and event["round"] == 0:
            highest[event["prize"]] = max(bid for other, bid in enumerate(event["bids"]) if other != seat)
    reply = {}  # the line that ends a game has no legal action, and any line answers it
    if request["legal"]:
        view = request["view"]
        prize, tokens = view["prize"], view["players"][seat]["tokens"]
        most = min(tokens, round(2.5 * tokens * prize / (prize + sum(view["bag"]))))
        enough = highest.get(prize, 3 * prize) + 1
        reply = {"action": f"bid {enough if enough <= most else most // 2}"}
    print(json.dumps(reply), flush=True)
