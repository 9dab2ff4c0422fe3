"""From a request to an agent's action, with no word of HTTP."""

import random
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from bidzoo.agents import Agent
from bidzoo.agents.base import draw_actions
from bidzoo.envs import Game, InputError, Position
from bidzoo.envs.engine import sets
from bidzoo.envs.engine.records import MAX_SEATS
from bidzoo.envs.positions import state_from, view_of
from bidzoo.envs.seats import named
from bidzoo.play.server.catalogue import Catalogue
from bidzoo.play.server.messages import ActReply, ActRequest
from bidzoo.play.short_views import complete
from bidzoo.support import fields
from bidzoo.support.arrays import Array
from bidzoo.support.errors import shown

NO_CHANCE = 1e-30  # near where float32 ends


class Decision(NamedTuple):
    """What one seat faces."""

    view: Position
    observation: Array
    mask: Array
    legal: dict[str, int]


def answer(catalogue: Catalogue, request: ActRequest) -> ActReply:
    rules = dict(request.rules or {})
    if "players" not in rules and isinstance(players := request.view.get("players"), list):
        rules["players"] = len(fields.listing(players, "view.players", 2, MAX_SEATS))
    rule_set = catalogue.rule_set(request.game, rules)
    agent = catalogue.agent(rule_set, request.agent)
    decision = decision_in(rule_set.game, request.view, request.seat)
    chances = probabilities(agent, decision, request.legal)
    # Unlike a NumPy generator, the random module is seeded afresh in each forked worker.
    ticket = random.random() if request.seed is None else random.Random(request.seed).random()
    action = list(chances)[draw_actions(np.array([list(chances.values())]), np.array([ticket]))[0]]
    if not request.explain:
        return ActReply(action=action)
    return ActReply(action=action, agent=agent.name, probabilities=chances, view=decision.view)


def warm_up(catalogue: Catalogue) -> None:
    """Ask every agent once, so that no caller waits while code compiles."""
    for offer in catalogue.listing():
        rules = offer["rules"][0] if offer["rules"] else {}
        game = catalogue.rule_set(offer["game"], rules).game
        state = game.deal(0)
        seat = int(state["seat"][0])
        view = view_of(game, state, seat)
        answer(catalogue, ActRequest(game=game.name, rules=rules, seat=seat, view=view, agent=offer["agent"]))
        game.act(state, min(game.legal_actions(state, seat, asked=True).values()))  # as `answered` needs


def decision_in(game: Game[Any], view: Position, seat: int) -> Decision:
    """Read a view, however short."""
    seat = fields.whole(seat, "seat", 0, game.players - 1)
    view = complete(game, view, seat)
    state = state_from(game, view, seed=0)  # all that it deals is hidden from this seat
    asked = int(state["asked"][0])
    if not asked:
        raise InputError("The game in this view is over, so nobody is asked.")
    if not sets.has(asked, seat):
        raise InputError(f"This view asks {named(sets.listed(asked))}, not player_{seat}.")
    seen = game.observe(state, seat, asked=True)
    actions = np.flatnonzero(seen["action_mask"]).tolist()
    legal = dict(zip(game.name_actions(state, actions), actions, strict=True))
    return Decision(view, seen["observation"], seen["action_mask"], legal)


def probabilities(agent: Agent, decision: Decision, only: Sequence[str] | None = None) -> dict[str, float]:
    """The chance of each legal action, or of `only` these."""
    by_id = agent.probabilities(decision.observation[None], decision.mask[None])[0].tolist()
    chances = {name: by_id[action] for name, action in decision.legal.items()}
    return chances if only is None else _narrowed(chances, only)


def _narrowed(chances: dict[str, float], only: Sequence[str]) -> dict[str, float]:
    """A ruled-out bid goes to the nearest one allowed. Any other lost chance is shared in proportion."""
    if not only:
        raise InputError("legal must name at least one action.")
    names, wanted = list(chances), set(only)
    if strangers := [name for name in only if name not in chances]:
        listed = ", ".join(names if len(names) <= 6 else [*names[:3], "…", names[-1]])
        raise InputError(f"legal names {shown(strangers[0])}, but this view allows only {listed}.")
    kept = {name: chances[name] for name in names if name in wanted}
    bids = [name for name in names if name.startswith("bid ")]  # rising in even steps
    allowed = np.flatnonzero([name in kept for name in bids])
    for place, name in enumerate(bids):
        if name not in kept and len(allowed):
            kept[bids[allowed[np.abs(allowed - place).argmin()]]] += chances[name]
    total = sum(kept.values())
    return {name: chance / total if total > NO_CHANCE else 1 / len(kept) for name, chance in kept.items()}
