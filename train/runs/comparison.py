"""Training runs side by side: grouped by their settings, with means and intervals over seeds."""

import itertools
import json
import os
import string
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
from bidzoo.train.league.members import EXPLOITERS_OWN
from bidzoo.train.runs.results import FREE_SETTINGS, STILL_IMITATING, RunResult, find_runs

FORMAT = 1
MAX_GROUPS = len(string.ascii_uppercase)
_MOST_SEEDS_CROSSED = 8  # a lone group's seeds are the rows of the grid
_POINTS_A_CURVE = 60

Report = dict[str, Any]


def compare(
    runs: Iterable[str | os.PathLike[str]],
    against: Sequence[str] = (),
    games: int = 3000,
    seed: int = 0,
    rules: dict[str, Any] | None = None,
    on_progress: Callable[[float], None] = lambda _: None,
) -> Report:
    """Measure every run's agent on the same deals, and give the plain JSON that `bidzoo compare` prints.

    Args:
        runs: Run folders, or folders that hold them.
        against: Opponents in place of the benchmark's.
        games, seed: The games against each opponent and in each cell of the grid, and which deals.
        rules: Laid over the runs' own, for these games.
        on_progress: Is given the share of the work that is done.
    """
    notes: list[str] = []
    groups = _grouped([RunResult.read(path) for path in find_runs(runs)], notes)
    game, agents = _common_game(groups, rules or {})
    opponents = _opponents(game, against)
    names = list(string.ascii_uppercase[: len(groups)])
    sides = dict(zip(names, agents, strict=True))
    if len(groups) == 1 and len(groups[0]) <= _MOST_SEEDS_CROSSED:
        seeds = [f"seed {run.config.seed}" for run in groups[0]]
        if len(set(seeds)) == len(seeds):
            sides = {name: [agent] for name, agent in zip(seeds, agents[0], strict=True)}
    jobs, done = sum(map(len, groups)) + len(sides), itertools.count(1)

    def benchmark(agent: Agent) -> list[float]:
        shares = [measure(game, agent, opponent, games, seed).win_share for opponent in opponents.values()]
        on_progress(next(done) / jobs)
        return shares

    def cross(side: list[Agent]) -> list[float]:
        shares = [_cross_play(game, side, rivals, games, seed) for rivals in sides.values()]
        on_progress(next(done) / jobs)
        return shares

    shares = [np.array([benchmark(agent) for agent in group]) for group in agents]
    met = _met_by_all(groups, notes)
    return {
        "format": FORMAT,
        "game": game.id,
        "title": game.title,
        "rules": game.options.as_json(),
        "games": games,
        "seed": seed,
        "fair_share": 1 / game.players,
        "groups": [
            {
                "name": name,
                "settings": settings,
                "finished": group[0].finished,
                "runs": [_describe(run, opponents, row) for run, row in zip(group, table, strict=True)],
                "win_share": over_seeds(table.mean(axis=1)),
                "lead_over_first": lead(table.mean(axis=1), shares[0].mean(axis=1)) if name != "A" else None,
                "against": dict(zip(opponents, map(over_seeds, table.T), strict=True)),
                "curve": _curve(group, met),
            }
            for name, settings, group, table in zip(names, _differences(groups), groups, shares, strict=True)
        ],
        "cross_play": {"names": list(sides), "win_share": [cross(side) for side in sides.values()]},
        "notes": notes,
    }


def over_seeds(values: Array) -> Report:
    """The mean of some shares, with Student's 95% interval. One seed gives no interval."""
    mean, count = float(values.mean()), len(values)
    if count == 1:
        return {"mean": mean, "low": None, "high": None}
    _, low, high = Estimate.of(values)
    return {"mean": mean, "low": max(low, 0.0), "high": min(high, 1.0)}


def lead(values: Array, others: Array) -> Report:
    """The difference of the means, with Welch's 95% interval."""
    mean, counts = float(values.mean() - others.mean()), np.array([len(values), len(others)])
    if counts.min() == 1:
        return {"mean": mean, "low": None, "high": None}
    errors = np.array([values.var(ddof=1), others.var(ddof=1)]) / counts
    freedom = errors.sum() ** 2 / (errors**2 / (counts - 1)).sum() if errors.any() else 1
    reach = float(student(freedom) * errors.sum() ** 0.5)
    return {"mean": mean, "low": max(mean - reach, -1.0), "high": min(mean + reach, 1.0)}


def _settings(run: RunResult) -> Report:
    document = run.config.as_document()
    length = {key: document[key] for key in ("steps", "minutes") if key in document}
    settings = length | run.config.game.options.as_json() | document["settings"]
    plain: Report = json.loads(json.dumps(settings))
    return {name: value for name, value in plain.items() if name not in FREE_SETTINGS}


def _grouped(runs: list[RunResult], notes: list[str]) -> list[list[RunResult]]:
    groups: dict[tuple[str, bool], list[RunResult]] = {}
    originals: dict[object, RunResult] = {}
    for run in runs:
        path, key = run.folder.path, (json.dumps(_settings(run), sort_keys=True), run.finished)
        if run.config.game.id != runs[0].config.game.id:
            raise InputError(
                f"{runs[0].folder.path} plays {runs[0].config.game.id} and {path} plays "
                f"{run.config.game.id}; compare the runs of one game."
            )
        if not run.folder.agent.exists():
            notes.append(f"{path} is left out: it has no agent yet.")
        elif (twin := originals.setdefault((key, run.folder.agent.read_bytes()), run)) is not run:
            notes.append(f"{path} is left out: it has the very agent of {twin.folder.path}.")
        else:
            groups.setdefault(key, []).append(run)
            if not run.finished:
                notes.append(f"{path} is unfinished, so it is not grouped with finished runs.")
            elif run.still_imitating:
                notes.append(f"{path} {STILL_IMITATING}.")
    if not groups:
        raise InputError("None of these runs has an agent yet.")
    if len(groups) > MAX_GROUPS:
        raise InputError(f"These runs have {len(groups)} different settings, and the limit is {MAX_GROUPS}.")
    return list(groups.values())


def _differences(groups: list[list[RunResult]]) -> list[Report]:
    """Each group's settings, less those that all share."""
    each = [_settings(group[0]) for group in groups]
    return [
        {name: value for name, value in own.items() if any(other.get(name) != value for other in each)}
        for own in each
    ]


def _common_game(groups: list[list[RunResult]], rules: Report) -> tuple[Game[Any], list[list[Agent]]]:
    """The first of the runs' rules that every agent can play under."""
    refusals = []
    for own in (group[0].config.game for group in groups):
        game = type(own)(**{"players": own.players} | own.options.changed() | rules)
        try:
            return game, [[OnnxAgent.open(game, run.folder.agent) for run in group] for group in groups]
        except InputError as refusal:
            refusals.append(refusal)
    raise InputError(f"These runs cannot all play at one table: {refusals[0]}")


def _opponents(game: Game[Any], against: Sequence[str]) -> dict[str, Agent]:
    # `expert` is one of the others under a second name, and would count twice.
    names = against or dict.fromkeys(resolve_expert(name, game) for name in standard_opponents(game))
    opponents: dict[str, Agent] = {}
    for name in names:
        opponents |= crowd_of(game)[0] if name == CROWD else {name: load_for(name, game)}
    return opponents


def _describe(run: RunResult, opponents: Iterable[str], shares: Array) -> Report:
    return {
        "folder": str(run.folder.path),
        "seed": run.config.seed,
        "steps": run.steps,
        "still_imitating": run.still_imitating,
        "win_share": float(shares.mean()),
        "against": dict(zip(opponents, shares.tolist(), strict=True)),
    }


def _cross_play(game: Game[Any], side: list[Agent], rivals: list[Agent], games: int, seed: int) -> float:
    """The games are shared among the pairs of different runs, each pair on deals of its own."""
    pairs = [(agent, rival) for agent in side for rival in rivals if agent is not rival]
    shares = [
        measure(game, agent, rival, -(-games // len(pairs)), (seed + number) % SEED_RANGE).win_share
        for number, (agent, rival) in enumerate(pairs)
    ]
    return float(np.mean(shares)) if shares else 1 / game.players


def _met(run: RunResult) -> set[str]:
    return run.points[-1].payoffs.keys() - {EXPLOITERS_OWN} if run.points else set()


def _met_by_all(groups: list[list[RunResult]], notes: list[str]) -> set[str]:
    met = [names for group in groups for run in group if (names := _met(run))]
    shared = set.intersection(*met) if met else set()
    if met and not shared:
        notes.append("The runs trained against no opponent in common, so each curve is against its own.")
    return shared


def _curve(group: list[RunResult], met: set[str]) -> list[Report]:
    """Over the span of steps that all the group's curves cover."""
    curves = []
    for run in group:
        names = sorted(met or _met(run))
        points = [point for point in run.points if names and all(name in point.payoffs for name in names)]
        if points:
            shares = [np.mean([point.payoffs[name] for name in names]) for point in points]
            curves.append(([point.steps for point in points], shares))
    if not curves:
        return []
    last = min(steps[-1] for steps, _ in curves)
    first = max(steps[0] for steps, _ in curves)
    grid = np.unique(np.linspace(first, max(first, last), _POINTS_A_CURVE).round().astype(int))
    table = np.array([np.interp(grid, steps, shares) for steps, shares in curves])
    return [{"steps": steps, **over_seeds(row)} for steps, row in zip(grid.tolist(), table.T, strict=True)]


def label_of(group: Report) -> str:
    """What sets a group apart, as the flags would have it."""
    words = [f"{name}={as_flag(value)}" for name, value in group["settings"].items()]
    return " ".join(words + ["(unfinished)"] * (not group["finished"]))
