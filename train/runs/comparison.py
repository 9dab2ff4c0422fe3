"""Training runs side by side: grouped by their settings, with means and intervals over seeds."""

import itertools
import math
import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from bidzoo.agents import Agent, load_for
from bidzoo.agents.heuristics import resolve_expert
from bidzoo.agents.loading import crowd_of
from bidzoo.agents.onnx_agent import OnnxAgent
from bidzoo.agents.specs import CROWD
from bidzoo.envs import Game, InputError
from bidzoo.envs.engine.chance import SEED_RANGE
from bidzoo.eval.benchmark import measure, standard_opponents
from bidzoo.support.arrays import Array
from bidzoo.support.intervals import Estimate, student
from bidzoo.train.league.config import as_flag
from bidzoo.train.runs.groups import Group, curves, grouped, met_by_all
from bidzoo.train.runs.results import RunResult, find_runs
from bidzoo.train.runs.self_play import self_play

FORMAT = 1
_MOST_SEEDS_CROSSED = 8  # a lone group's seeds are the rows of the grid

Report = dict[str, Any]


def compare(
    runs: Iterable[str | os.PathLike[str]],
    against: Sequence[str] = (),
    games: int = 3000,
    seed: int = 0,
    rules: dict[str, Any] | None = None,
    on_progress: Callable[[float], None] = lambda _: None,
    *,
    own_rules: bool = False,
) -> Report:
    """Measure every run's agent on the same deals, and give the plain JSON that `bidzoo compare` prints.

    Args:
        runs: Run folders, or folders that hold them.
        against: Opponents in place of the benchmark's.
        games, seed: The games against each opponent and in each cell of the grid, and which deals.
        rules: Laid over the runs' own, for these games.
        on_progress: Is given the share of the work that is done.
        own_rules: Measure each run under its own rules, even if there are some that all can play under.
    """
    notes: list[str] = []
    groups = grouped([RunResult.read(path) for path in find_runs(runs)], notes)
    agents = _agents(groups, rules or {}, own_rules)
    played = [group[0].game for group in agents]
    opponents = _opponents(played, against)
    sides = _sides(groups, agents)
    jobs, done = sum(map(len, agents)) + len(sides), itertools.count(1)

    def benchmark(agent: Agent, rivals: dict[str, Agent]) -> Report:
        payoffs = {name: measure(agent.game, agent, rivals[name], games, seed).payoff for name in rivals}
        figures = {agent.game.result_kind.key: float(np.mean(list(payoffs.values()))), "against": payoffs}
        figures["self_play"] = self_play(agent, games, seed)
        on_progress(next(done) / jobs)
        return figures

    def cross(side: list[Agent]) -> list[float | None]:
        payoffs = [_cross_play(side, rivals, games, seed) for rivals in sides.values()]
        on_progress(next(done) / jobs)
        return payoffs

    measured = [
        [_describe(run) | benchmark(agent, rivals) for run, agent in zip(group.runs, own, strict=True)]
        for group, own, rivals in zip(groups, agents, opponents, strict=True)
    ]
    met, first = met_by_all(groups, notes), played[0]
    return {
        "format": FORMAT,
        "game": first.id,
        "title": first.title,
        "result": first.result_kind.key,
        "own_rules": any(game.options != first.options for game in played),
        "rules": _shared([game.options.as_json() for game in played]),
        "games": games,
        "seed": seed,
        "fair_share": _shared([{"fair": game.result_kind.fair} for game in played]).get("fair"),
        "groups": [
            _summary(group, game, own, measured[0], met)
            for group, game, own in zip(groups, played, measured, strict=True)
        ],
        "cross_play": {"names": list(sides), first.result_kind.key: [cross(side) for side in sides.values()]},
        "notes": notes,
    }


def over_seeds(values: Array, low: float = -math.inf, high: float = math.inf) -> Report:
    """The mean, with Student's 95% interval, which is kept within the bounds. One seed gives no interval."""
    if len(values) == 1:
        return {"mean": float(values[0]), "low": None, "high": None}
    found = Estimate.of(values)
    mean = found.mean
    return {"mean": mean, "low": max(found.low, min(low, mean)), "high": min(found.high, max(high, mean))}


def lead(values: Array, others: Array, most: float = math.inf) -> Report:
    """The difference of the means, with Welch's 95% interval. No difference can exceed `most`."""
    mean, counts = float(values.mean() - others.mean()), np.array([len(values), len(others)])
    if counts.min() == 1:
        return {"mean": mean, "low": None, "high": None}
    errors = np.array([values.var(ddof=1), others.var(ddof=1)]) / counts
    freedom = errors.sum() ** 2 / (errors**2 / (counts - 1)).sum() if errors.any() else 1
    reach = float(student(freedom) * errors.sum() ** 0.5)
    return {"mean": mean, "low": max(mean - reach, -most), "high": min(mean + reach, most)}


def label_of(group: Report) -> str:
    """What sets a group apart, as the flags would have it."""
    words = [f"{name}={as_flag(value)}" for name, value in group["settings"].items()]
    return " ".join(words + ["(unfinished)"] * (not group["finished"]))


def heading_of(report: Report) -> str:
    players = [f"{report['rules']['players']} players"] if "players" in report["rules"] else []
    return ", ".join([report["title"], *players, *["each group under its own rules"] * report["own_rules"]])


def _agents(groups: list[Group], rules: Report, own_rules: bool) -> list[list[Agent]]:
    """Under the first of the runs' rules that every agent can play under, or else each under its own."""

    def loaded(group: Group, game: Game[Any]) -> list[Agent]:
        return [OnnxAgent.open(game, run.folder.agent) for run in group.runs]

    trained = [group.runs[0].config.game for group in groups]
    own = [type(game)(**{"players": game.players} | game.options.changed() | rules) for game in trained]
    for game in () if own_rules else own:
        try:
            return [loaded(group, game) for group in groups]
        except InputError:
            continue
    return list(map(loaded, groups, own))


def _opponents(played: list[Game[Any]], against: Sequence[str]) -> list[dict[str, Agent]]:
    """For each group, by the same names."""
    names = list(against)
    if not names:  # `expert` is one of the others under a second name, and would count twice
        names = list(dict.fromkeys(resolve_expert(name, played[0]) for name in standard_opponents(played[0])))
    loaded: dict[str, dict[str, Agent]] = {}
    for game in played:
        if not (opponents := loaded.setdefault(str(game.options), {})):
            for name in names:
                opponents |= crowd_of(game)[0] if name == CROWD else {name: load_for(name, game)}
    return [loaded[str(game.options)] for game in played]


def _sides(groups: list[Group], agents: list[list[Agent]]) -> dict[str, list[Agent]]:
    """The rows of the cross-play grid."""
    seeds = {f"seed {run.config.seed}": [agent] for run, agent in zip(groups[0].runs, agents[0], strict=True)}
    if len(groups) == 1 and len(seeds) == len(agents[0]) <= _MOST_SEEDS_CROSSED:
        return seeds
    return {group.name: own for group, own in zip(groups, agents, strict=True)}


def _cross_play(side: list[Agent], rivals: list[Agent], games: int, seed: int) -> float | None:
    """The games are shared among the pairs of different runs, each pair on deals of its own."""
    game = side[0].game
    if rivals[0].game.options != game.options:
        return None
    pairs = [(agent, rival) for agent in side for rival in rivals if agent is not rival]
    if not pairs and game.result_kind.fair is not None:
        return game.result_kind.fair
    pairs = pairs or [(side[0], side[0])]
    payoffs = [
        measure(game, agent, rival, -(-games // len(pairs)), (seed + number) % SEED_RANGE).payoff
        for number, (agent, rival) in enumerate(pairs)
    ]
    return float(np.mean(payoffs))


def _describe(run: RunResult) -> Report:
    return {
        "folder": str(run.folder.path),
        "seed": run.config.seed,
        "steps": run.steps,
        "still_imitating": run.still_imitating,
    }


def _summary(
    group: Group, game: Game[Any], runs: list[Report], firsts: list[Report], met: set[str]
) -> Report:
    kind = game.result_kind
    means, first_means = (np.array([run[kind.key] for run in side]) for side in (runs, firsts))

    def each_of(part: str, least: Callable[[str], float], most: float = math.inf) -> Report:
        known = [name for name in runs[0][part] if all(run[part].get(name) is not None for run in runs)]
        return {
            name: over_seeds(np.array([run[part][name] for run in runs]), least(name), most) for name in known
        }

    return {
        "name": group.name,
        "settings": group.settings,
        "rules": game.options.as_json(),
        "fair_share": kind.fair,
        "finished": group.runs[0].finished,
        "runs": runs,
        kind.key: over_seeds(means, kind.low, kind.high),
        "lead_over_first": None if runs is firsts else lead(means, first_means, kind.high - kind.low),
        "against": each_of("against", lambda _: kind.low, kind.high),
        "self_play": each_of("self_play", lambda name: kind.low if name == kind.key else 0),
        "curve": [
            {"steps": steps, **over_seeds(payoffs, kind.low, kind.high)}
            for steps, payoffs in curves(group, met).items()
        ],
    }


def _shared(each: list[Report]) -> Report:
    return {name: value for name, value in each[0].items() if all(other[name] == value for other in each)}
