"""The agents that a server offers. A request picks one by name, and no name reaches a loader."""

import functools
import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from bidzoo.agents import Agent, champions, load_for
from bidzoo.agents.heuristics import roster_of
from bidzoo.agents.stamp import stamp_of
from bidzoo.envs import GAMES, Game, InputError, make_game
from bidzoo.envs.engine.records import MAX_SEATS
from bidzoo.play.export.writing import public_name
from bidzoo.support import fields

MAX_RULE_SETS = 64


class RuleSet(NamedTuple):
    game: Game[Any]
    agents: dict[str, Agent]
    """Those that have played under these rules so far."""


class Catalogue:
    """A trained agent is loaded at start-up and plays its own rules alone. A heuristic plays any."""

    def __init__(self) -> None:
        # By game and name, in order of preference. A heuristic has no entries.
        self._offered: dict[str, dict[str, list[Agent]]] = defaultdict(dict)
        self._rule_set = functools.lru_cache(MAX_RULE_SETS)(self._compile)

    @classmethod
    def shipped(cls, games: Sequence[str] = tuple(GAMES)) -> "Catalogue":
        """Every built-in agent but `optimal`, which may have to solve a game to answer."""
        catalogue = cls()
        for game in map(make_game, games):
            for name in (*champions.LEVELS, *_heuristics(game)):
                catalogue.add(name, game)
        return catalogue

    def add(self, entry: str, game: Game[Any]) -> None:
        """Offer a built-in agent, or `[NAME=]SPEC` under the rules of `game`."""
        named = re.fullmatch(r"([\w.-]+)=(.+)", entry)
        name, spec = named.groups() if named else (public_name(entry, game), entry)
        if name.lower() in map(str.lower, self._offered[game.name]):
            raise InputError(f"Two agents are called {name!r}; name them with NAME=SPEC.")
        agents = []
        if name != spec or spec not in _heuristics(game):
            agents = [load_for(spec, table) for table in _tables_for(spec, game)]
        for agent in agents:
            agent.name = name  # messages go to callers, who have no business with our paths
        self._offered[game.name][name] = agents

    def rule_set(self, game: str, rules: Mapping[str, Any]) -> RuleSet:
        return self._rule_set(fields.one_of(game, "game", self._offered), json.dumps(rules, sort_keys=True))

    def agent(self, rule_set: RuleSet, name: str | None) -> Agent:
        """The agent called `name`, or else the first that plays these rules."""
        game, made = rule_set
        offered = self._offered[game.name]
        key = "" if name is None else fields.one_of(name, "agent", offered)
        if key not in made:
            made[key] = self._first_to_play(game, [key] if key else list(offered))
        return made[key]

    def listing(self) -> list[dict[str, Any]]:
        """Each agent, with the rules that it plays as they differ from the usual; null means any."""
        return [
            {"game": game, "agent": name, "rules": [_unusual(agent.game) for agent in agents] or None}
            for game, offered in self._offered.items()
            for name, agents in offered.items()
        ]

    def _compile(self, game: str, rules: str) -> RuleSet:
        return RuleSet(make_game(game, **json.loads(rules)), {})

    def _first_to_play(self, game: Game[Any], names: list[str]) -> Agent:
        offered = self._offered[game.name]
        for name in names:
            if not offered[name]:
                return load_for(name, game)
            for agent in offered[name]:
                if stamp_of(agent.game) == stamp_of(game):
                    return agent
        plays = " or ".join(json.dumps(_unusual(agent.game)) for agent in offered[names[0]])
        instead = next((f"; {name!r} plays any" for name in offered if not offered[name]), "")
        raise InputError(
            f"The agent {names[0]!r} plays only the rules {plays}, not {json.dumps(_unusual(game))}{instead}."
        )


def _tables_for(spec: str, game: Game[Any]) -> list[Game[Any]]:
    """Under the standard rules, a shipped level is offered for every number of players that it has."""
    if spec not in champions.LEVELS or not champions.shipped_file(spec, game):
        return [game]
    tables = (type(game)(players=players) for players in range(2, MAX_SEATS + 1))
    return [table for table in tables if champions.shipped_file(spec, table)]


def _heuristics(game: Game[Any]) -> list[str]:
    return ["expert", *roster_of(game).players, "random"]


def _unusual(game: Game[Any]) -> dict[str, Any]:
    usual = stamp_of(type(game)(players=game.players))["rules"]
    rules = stamp_of(game)["rules"]
    return {name: value for name, value in rules.items() if name == "players" or value != usual[name]}
