"""Best responses to the entrants. Each can take minutes, so it is kept in the arena file."""

import contextlib
import functools
from collections.abc import Callable

from bidzoo.agents.outside.program import GuardedPolicy
from bidzoo.envs import InputError
from bidzoo.eval.arena.built_ins import StoredBuiltIns
from bidzoo.eval.arena.loaded import loaded
from bidzoo.eval.arena.store import Store


def add_best_responses(store: Store, watcher: Callable[[str, float], None]) -> dict[str, str]:
    """For each entrant that lacks one. Returns why some got none, by name.

    `watcher` is told an entrant's name and the part of its work that is done.
    """
    season, built_ins, passed_over = store.season(), StoredBuiltIns(store), {}
    solver = season.game.require("solver", "--best-response")
    if not solver.has_exact_answer(season.game):
        raise InputError("--best-response needs an exact answer, and this season's rules have none.")
    for entrant in store.entrants():
        if store.query("SELECT 1 FROM best_responses WHERE entrant = ?", [entrant.id]).fetchone():
            continue
        try:
            if entrant.is_code:
                raise InputError("it is code, which may have a memory")
            if built_ins.has_changed(entrant):
                raise InputError("this bidzoo plays it otherwise than in its stored games")
            with contextlib.closing(loaded()):
                agent = loaded().agent(store.with_content(entrant), season)
                if isinstance(agent, GuardedPolicy):
                    agent.start()
                if agent.seated:
                    raise InputError("it has a memory, or needs its view")
                found = solver.best_response(
                    agent, gap=0, on_progress=functools.partial(watcher, entrant.name)
                )
        except InputError as error:
            passed_over[entrant.name] = str(error).rstrip(".")
            continue
        has_winners = season.game.result_kind.has_winners
        bounds = (found.win_share, found.high) if has_winners else (found.best_response_payoff,) * 2
        store.query("REPLACE INTO best_responses VALUES (?, ?, ?)", [entrant.id, *bounds])
    return passed_over
