"""A player that is given nothing but a prompt. It rebuilds its view from the words, and asks a heuristic."""

import re

from bidzoo.envs.positions import state_from

_EVENTS = {"Auction": "standard"}


def view_from(game, prompt):
    now = prompt.partition("# Now\n")[2].partition("\n# ")[0]
    me = int(re.match(r"You are player_(\d)", now)[1])
    return me, _READERS[game.name](
        re.sub(r"\b[Yy]ou\b", f"player_{me}", prompt), re.sub(r"\b[Yy]ou\b", f"player_{me}", now), me
    )


def chances_from(agent, prompt):
    """The agent's probability for each move, by name."""
    game = agent.game
    me, view = view_from(game, prompt)
    state = state_from(game, view, seed=0)
    while state["seat"][0] != me:  # sealed choices before its own, of which it may know nothing
        game.act(state, min(game.legal_actions(state, int(state["seat"][0]), asked=True).values()))
    seen = game.observe(state, me, asked=True)
    [row] = agent.probabilities(seen["observation"][None], seen["action_mask"][None])
    return {name: row[action] for name, action in game.legal_actions(state, me, asked=True).items()}


def _seats(text):
    return list(map(int, re.findall(r"player_(\d)", text)))


def _line(start, text):
    found = re.search(rf"^{start}(.*)$", text, re.MULTILINE)
    return found[1] if found else ""


def _paper(prompt, now, me):
    players = [
        {"tokens": int(a), "points": int(b)} for a, b in re.findall(r": (\d+) tokens?, (\d+) point", now)
    ]
    prize, bag = re.search(r"is up: (\d+) points?\. Still in the bag: (.*)", now).groups()
    view = {"prize": int(prize), "bag": list(map(int, re.findall(r"\d+", bag))), "players": players}
    if tie := re.search(r"(.*) tied\. This is rebid (\d+)", now):
        view["tie"] = {"seats": _seats(tie[1]), "rebids": int(tie[2])}
    if rounds := re.findall(r": (\d+) points?\n(?: .*\n)*?(?: Bids: (.*)\n (.*)\n)+(?! Bids)", prompt):
        prize, made, outcome = rounds[-1]
        bids = {int(seat): int(bid) for seat, bid in re.findall(r"player_(\d) (\d+)", made)}
        winner = _seats(outcome)[0] if " won " in outcome else None
        view["shown"] = {"prize": int(prize), "bids": [*map(bids.get, range(len(players)))], "winner": winner}
    return view


def _private_values(prompt, now, me):
    count = int(re.search(r"one of (\d) players", now)[1])
    players = [
        {"value": int(_line("Your value is ", now).partition(".")[0])} if seat == me else {}
        for seat in range(count)
    ]
    sales = [
        {"winner": int(winner), "bid": int(bid)} if winner else {"winner": None}
        for winner, bid in re.findall(r"player_(\d) won with a bid of (\d+)|stayed unsold", prompt)
    ]
    return {"players": players, "sales": sales}


def _presidency(prompt, now, me):
    turn, title, initiator = re.search(
        r"Turn (\d+) of at most \d+: (.*)\. The turn belongs to player_(\d)", now
    ).groups()
    view = {
        "turn": int(turn) - 1,
        "initiator": int(initiator),
        "event": _EVENTS.get(title, title.lower().replace(" ", "_")),
        "row": re.findall(r"[A-Z]{2}", _line("Face-up row:", now)),
        "players": list(map(_campaigner, re.findall(r"^- player_\d: (.*)$", now, re.MULTILINE))),
    }
    if not (up := re.search(r"^Up: .*?\((\w\w)\)", now, re.MULTILINE)):
        return view
    auction = view["auction"] = {"phase": "ask", "state": up[1]}
    if missed := re.search(r"missed a question: (\w+) (\w+)", now):
        auction |= {"phase": "call", "question": f"{missed[2]} {missed[1]}"}
        view["players"][me]["confidence"] = int(re.search(r"rightly is (\d+)%", now)[1])
    elif credited := _seats(_line("Trivia credit:", now)):
        difficulty, subject = re.search(r", for (\w+) (\w+)", now).groups()
        bids = {int(seat): float(bid) for seat, bid in re.findall(r"_(\d) \$([\d.]+)M", _line("Bids:", now))}
        auction |= {
            "phase": "bid",
            "question": f"{subject} {difficulty}",
            "passed": _seats(_line("Out of", now)),
        }
        auction["bids"] = [*map(bids.get, range(len(view["players"])))]
        auction |= {"challenger": credited[0]} if credited != [view["initiator"]] else {}
    return view


def _campaigner(line):
    skills = re.findall(r"(\w+) (\d+)/(\d+)", line)
    player = {
        "states": re.findall(r"\b[A-Z]{2}\b", line),
        "accuracy": {subject: {"easy": int(easy), "hard": int(hard)} for subject, easy, hard in skills},
    }
    if "Cash" not in line:
        return player | {"cards": int(re.search(r"(\d+) cards?\.", line)[1])}
    cards = re.findall(
        r"(?:(\d+) × )?(\d+(?:\.5)?)", line.partition("in the card")[2].partition("Accuracy")[0]
    )
    return player | {"hand": [float(value) for count, value in cards for _ in range(int(count or 1))]}


_READERS = {"paper_auction": _paper, "private_values": _private_values, "presidency": _presidency}
