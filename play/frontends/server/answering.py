"""From a request to an agent's action, with no word of HTTP."""

import json
import random
from typing import Any

import numpy as np

from bidzoo.agents.base import draw_actions
from bidzoo.envs import make_game
from bidzoo.envs.engine.records import MAX_SEATS
from bidzoo.envs.positions import view_of
from bidzoo.play.frontends.server.catalogue import Catalogue, Served, Wanted
from bidzoo.play.frontends.server.messages import ActReply, ActRequest
from bidzoo.play.frontends.server.visit import Visit, practise
from bidzoo.play.frontends.short_views.base import asker
from bidzoo.support import fields
from bidzoo.support.errors import InputError


def wanted_by(request: ActRequest) -> Wanted:
    rules = dict(request.rules or {})
    if "players" not in rules and isinstance(players := request.view.get("players"), list):
        rules["players"] = len(fields.listing(players, "view.players", 2, MAX_SEATS))
    return Wanted(request.game, json.dumps(rules, sort_keys=True), request.agent)


def answer(served: Served, request: ActRequest) -> ActReply:
    agent, views = served.agent, served.views
    decision = views.decision(request.view, request.seat)
    told: dict[str, Any] = {}
    if agent.seated:
        visit = Visit(agent, views, request.seat, request.memory, request.events or [])
        chances = views.chances(decision, visit.ask, request.legal)
        told["memory"] = visit.memory
    elif request.memory is not None:
        raise InputError(f"The agent {agent.name} has no memory; name the one that gave it, as `agent`.")
    else:
        chances = views.chances(decision, asker(agent), request.legal)
    if request.explain:
        told |= {"agent": agent.name, "probabilities": chances, "view": decision.view}
        if served.warning:
            told["warning"] = served.warning
    # Unlike a NumPy generator, the random module is seeded afresh in each forked worker.
    ticket = random.random() if request.seed is None else random.Random(request.seed).random()
    action = list(chances)[draw_actions(np.array([list(chances.values())]), np.array([ticket]))[0]]
    return ActReply(action=action, **told)


def warm_up(catalogue: Catalogue) -> None:
    """Ask every agent once, so that no caller waits while code compiles."""
    for offer in catalogue.listing():
        rules = offer["rules"][0] if offer["rules"] else {}
        game = make_game(offer["game"], **rules)
        state = game.deal(0)
        seat = int(state["seat"][0])
        view = view_of(game, state, seat)
        request = ActRequest(game=game.id, rules=rules, seat=seat, view=view, agent=offer["agent"])
        served = catalogue.fitted(wanted_by(request))
        if served.agent.listens:
            practise(served.agent)
        answer(served, request)
        game.act(state, min(game.legal_actions(state, seat, asked=True).values()))  # as `answered` needs
