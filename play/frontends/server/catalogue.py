"""The agents that a server offers. A request picks one by name, and no name reaches a loader."""

import functools
import json
import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from bidzoo.agents import Agent, load_for, shipped
from bidzoo.agents.heuristics import roster_of
from bidzoo.agents.networks.general import GeneralNetwork, OutsideRangesWarning
from bidzoo.agents.onnx_agent import OnnxAgent
from bidzoo.agents.stamp import check_stamp, stamp_of
from bidzoo.envs import GAMES, Game, InputError, make_game
from bidzoo.envs.registry import game_type
from bidzoo.play.frontends.export.writing import public_name
from bidzoo.support import fields

MAX_RULE_SETS = 64


class RuleSet(NamedTuple):
    game: Game[Any]
    agents: dict[str, Agent]
    """Those that have played under these rules so far."""
    warnings: dict[str, str]
    """By name, for those of them that were not trained for such rules."""


class _Entry(NamedTuple):
    make: Callable[[Game[Any]], Agent]
    only: Game[Any] | None
    """The rules that it plays; None means any."""


class Catalogue:
    """Files are read at start-up. An agent for any rules is fitted to each set when it first meets it."""

    def __init__(self) -> None:
        self._offered: dict[str, dict[str, _Entry]] = defaultdict(dict)  # by game and name, the best first
        self._rule_set = functools.lru_cache(MAX_RULE_SETS)(self._compile)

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
        if spec in _for_any_rules(game):
            offer = _Entry(functools.partial(load_for, spec), None)
        elif isinstance(agent, OnnxAgent) and GeneralNetwork.from_onnx(agent.model, name):
            offer = _Entry(functools.partial(OnnxAgent, name=name, content=agent.content), None)
        else:
            offer = _Entry(functools.partial(load_for, agent), agent.game)
        self._offered[game.id][name] = offer

    def rule_set(self, game: str, rules: Mapping[str, Any]) -> RuleSet:
        served = fields.one_of(game_type(game).id, "game", self._offered)
        return self._rule_set(served, json.dumps(rules, sort_keys=True))

    def agent(self, rule_set: RuleSet, name: str | None) -> Agent:
        """The agent called `name`, or else the first that plays these rules."""
        offered = self._offered[rule_set.game.id]
        key = "" if name is None else fields.one_of(name, "agent", offered)
        if key not in rule_set.agents:
            rule_set.agents[key] = self._make(rule_set, key) if key else self._first_to_play(rule_set)
        return rule_set.agents[key]

    def listing(self) -> list[dict[str, Any]]:
        """Each agent, with the rules that it plays as they differ from the usual; null means any."""
        return [
            {"game": game, "agent": name, "rules": [_unusual(entry.only)] if entry.only else None}
            for game, offered in self._offered.items()
            for name, entry in offered.items()
        ]

    def _compile(self, game: str, rules: str) -> RuleSet:
        return RuleSet(make_game(game, **json.loads(rules)), {}, {})

    def _first_to_play(self, rule_set: RuleSet) -> Agent:
        refusals = []
        for name in self._offered[rule_set.game.id]:
            try:
                return self.agent(rule_set, name)
            except InputError as refusal:
                refusals.append(refusal)
        raise refusals[0]

    def _make(self, rule_set: RuleSet, name: str) -> Agent:
        game, offered = rule_set.game, self._offered[rule_set.game.id]
        make, only = offered[name]
        if only and not _plays(only, game):
            instead = next((f"; {other!r} plays any" for other in offered if not offered[other].only), "")
            plays, asked = (json.dumps(_unusual(each)) for each in (only, game))
            raise InputError(f"The agent {name!r} plays only the rules {plays}, not {asked}{instead}.")
        with warnings.catch_warnings(record=True) as caught:  # they concern the caller, not the host
            warnings.simplefilter("always", OutsideRangesWarning)
            agent = make(game)
        agent.name = name
        if caught:
            rule_set.warnings[name] = str(caught[0].message)
        return agent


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
