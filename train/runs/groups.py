"""Sorts runs into groups that differ only in their seeds."""

import json
import string
from typing import Any, NamedTuple

import numpy as np

from bidzoo.envs import InputError
from bidzoo.support.arrays import Array
from bidzoo.train.league.members import EXPLOITERS_OWN
from bidzoo.train.league.settings import Settings
from bidzoo.train.runs.results import FREE_SETTINGS, STILL_IMITATING, RunResult

NAMES = string.ascii_uppercase
_POINTS_A_CURVE = 60


class Group(NamedTuple):
    name: str
    runs: list[RunResult]
    settings: dict[str, Any]
    """Its length, rules and settings, less those that all groups share."""


def grouped(runs: list[RunResult], notes: list[str]) -> list[Group]:
    """What is left out or may mislead is added to `notes`."""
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
            if run.rescheduled:
                notes.append(f"{path} was given another length on the way, which changed its schedules.")
    if not groups:
        raise InputError("None of these runs has an agent yet.")
    if len(groups) > len(NAMES):
        raise InputError(f"These runs have {len(groups)} different settings, and the limit is {len(NAMES)}.")
    differing = _differences([group[0] for group in groups.values()])
    return [Group(*parts) for parts in zip(NAMES, groups.values(), differing, strict=False)]


def met_by_all(groups: list[Group], notes: list[str]) -> set[str]:
    """The opponents that every run trained against."""
    met = [names for group in groups for run in group.runs if (names := _met(run))]
    shared = set.intersection(*met) if met else set()
    if met and not shared:
        notes.append("The runs trained against no opponent in common, so each curve is against its own.")
    return shared


def curves(group: Group, met: set[str]) -> dict[int, Array]:
    """By steps, each run's mean payoff against those opponents, over the span that all its curves cover."""
    each = []
    for run in group.runs:
        names = sorted(met or _met(run))
        points = [point for point in run.points if names and all(name in point.payoffs for name in names)]
        if points:
            payoffs = [np.mean([point.payoffs[name] for name in names]) for point in points]
            each.append(([point.steps for point in points], payoffs))
    if not each:
        return {}
    first, last = max(steps[0] for steps, _ in each), min(steps[-1] for steps, _ in each)
    grid = np.unique(np.linspace(first, max(first, last), _POINTS_A_CURVE).round().astype(int))
    table = np.array([np.interp(grid, steps, payoffs) for steps, payoffs in each])
    return dict(zip(grid.tolist(), table.T, strict=True))


def _settings(run: RunResult) -> dict[str, Any]:
    config = run.config
    settings = config.length | config.game.options.as_json() | config.settings.model_dump(mode="json")
    return {name: value for name, value in settings.items() if name not in FREE_SETTINGS}


def _differences(runs: list[RunResult]) -> list[dict[str, Any]]:
    """A setting that only follows the rules, as their default, sets no run apart."""
    each = [_settings(run) for run in runs]
    usual = [Settings.read(run.config.game, {}).model_dump(mode="json") for run in runs]

    def differs(name: str) -> bool:
        values = [own.get(name) for own in each]
        return values not in ([values[0]] * len(runs), [defaults.get(name) for defaults in usual])

    return [{name: value for name, value in own.items() if differs(name)} for own in each]


def _met(run: RunResult) -> set[str]:
    return run.points[-1].payoffs.keys() - {EXPLOITERS_OWN} if run.points else set()
