"""The agents that a server offers. A request picks one by name, and no name reaches a loader."""

import functools
import json
import re
import threading
import warnings
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from bidzoo.agents import Agent, load_for, shipped
from bidzoo.agents.heuristics import roster_of
from bidzoo.agents.networks.general import GeneralNetwork, OutsideRangesWarning
from bidzoo.agents.onnx_agent import OnnxAgent
from bidzoo.agents.stamp import check_stamp, stamp_of
from bidzoo.envs import GAMES, Game, InputError, make_game
from bidzoo.envs.registry import game_type
from bidzoo.play.frontends.export.writing import public_name
from bidzoo.play.frontends.server.visit import ask_once
from bidzoo.play.frontends.short_views import ShortViews, views_of
from bidzoo.support import fields

MAX_FITTED = 128


class Served(NamedTuple):
    """An agent under one set of rules."""

    agent: Agent
    views: ShortViews
    warning: str | None
    """That it was not trained for such rules."""
    thinks: bool
    """Whether it works each answer out, which can take long."""


class Wanted(NamedTuple):
    """What a request names, as it wrote it."""

    game: str
    rules: str
    """As JSON."""
    agent: str | None


class _Entry(NamedTuple):
    make: Callable[[Game[Any]], Agent]
    only: Game[Any] | None
    """The rules that it plays; None means any."""
    thinks: bool


class Catalogue:
    """Files are read at start-up. An agent for any rules is fitted to each set when it first meets it."""

    def __init__(self) -> None:
        self._offered: dict[str, dict[str, _Entry]] = defaultdict(dict)  # by game and name, the best first
        self._fitted: dict[Wanted, Served] = {}  # the one used last comes last
        self._lock = threading.Lock()

    @classmethod
    def shipped(cls, games: Sequence[str] | None = None) -> "Catalogue":
        """Every built-in agent but those that may have to solve a game to answer. By default, all games'."""
        catalogue = cls()
        for game in map(make_game, GAMES if games is None else games):
            for name in _for_any_rules(game):
                catalogue.add(name, game)
        return catalogue

    @property
    def games(self) -> list[str]:
        return list(self._offered)

    def add(self, entry: str, game: Game[Any]) -> None:
        """Offer a built-in agent, or `[NAME=]SPEC` under the rules of `game`."""
        name, spec = split_entry(entry)
        name = name or public_name(spec, game)
        if name.lower() in map(str.lower, self._offered[game.id]):
            raise InputError(f"Two agents are called {name!r}; name them with NAME=SPEC.")
        agent = load_for(spec, game)
        agent.name = name  # messages go to callers, who have no business with our paths
        thinks = spec in game.parts.computed or (agent.seated and not isinstance(agent, OnnxAgent))
        if spec in _for_any_rules(game):
            offer = _Entry(functools.partial(load_for, spec), None, thinks)
        elif isinstance(agent, OnnxAgent) and GeneralNetwork.from_onnx(agent.model, name):
            offer = _Entry(functools.partial(OnnxAgent, name=name, content=agent.content), None, thinks)
        else:
            offer = _Entry(functools.partial(load_for, agent), agent.game, thinks)
        self._offered[game.id][name] = offer

    def ready(self, wanted: Wanted) -> Served | None:
        """What `fitted` has given before, if it is still kept."""
        with self._lock:
            if served := self._fitted.pop(wanted, None):
                self._fitted[wanted] = served
        return served

    def fitted(self, wanted: Wanted) -> Served:
        """The agent of that name, or else the first that plays those rules. One thread at a time may call."""
        if served := self.ready(wanted):
            return served
        offered = self._offered[fields.one_of(game_type(wanted.game).id, "game", self._offered)]
        game = make_game(wanted.game, **json.loads(wanted.rules))
        if wanted.agent is None:
            served = self._first_to_play(wanted, game)
        else:
            served = self._make(game, fields.one_of(wanted.agent, "agent", offered))
        with self._lock:
            self._fitted[wanted] = served
            if len(self._fitted) > MAX_FITTED:
                del self._fitted[next(iter(self._fitted))]
        return served

    def listing(self) -> list[dict[str, Any]]:
        """Each agent, with the rules that it plays as they differ from the usual; null means any."""
        return [
            {"game": game, "agent": name, "rules": [_unusual(entry.only)] if entry.only else None}
            for game, offered in self._offered.items()
            for name, entry in offered.items()
        ]

    def _first_to_play(self, wanted: Wanted, game: Game[Any]) -> Served:
        refusals = []
        for name in self._offered[game.id]:
            try:
                return self.fitted(wanted._replace(agent=name))
            except InputError as refusal:
                refusals.append(refusal)
        raise refusals[0]

    def _make(self, game: Game[Any], name: str) -> Served:
        offered = self._offered[game.id]
        make, only, thinks = offered[name]
        if only and not _plays(only, game):
            instead = next((f"; {other!r} plays any" for other in offered if not offered[other].only), "")
            plays, asked = (json.dumps(_unusual(each)) for each in (only, game))
            raise InputError(f"The agent {name!r} plays only the rules {plays}, not {asked}{instead}.")
        with warnings.catch_warnings(record=True) as caught:  # they concern the caller, not the host
            warnings.simplefilter("always", OutsideRangesWarning)
            agent = make(game)
        agent.name = name
        if not only:  # any other is shared, and may be answering in another thread
            ask_once(agent)
        outside = (str(each.message) for each in caught if each.category is OutsideRangesWarning)
        return Served(agent, views_of(game), next(outside, None), thinks)


def split_entry(entry: str) -> tuple[str | None, str]:
    """The parts of `[NAME=]SPEC`."""
    named = re.fullmatch(r"([\w.-]+)=(.+)", entry)
    return (named[1], named[2]) if named else (None, entry)


def _for_any_rules(game: Game[Any]) -> list[str]:
    """The strongest first. One with a memory comes last, since its caller has to carry that."""
    levels = [level for level in shipped.LEVELS if shipped.shipped_file(level, type(game)())]
    quick = [name for name, computed in game.parts.computed.items() if computed.quick]
    return [*levels, "expert", *roster_of(game).players, "random", *quick]


def _plays(made_for: Game[Any], game: Game[Any]) -> bool:
    try:
        check_stamp(stamp_of(made_for), game, "")
    except InputError:
        return False
    return True


def _unusual(game: Game[Any]) -> dict[str, Any]:
    changed = {name: value for name, value in game.options.changed().items() if name != "reward"}
    return {"players": game.players} | changed
