"""Best responses to the entrants. Each can take minutes, so it is kept in the arena file."""

import functools
from collections.abc import Callable

from bidzoo.agents.outside.program import GuardedPolicy
from bidzoo.envs import InputError
from bidzoo.eval.arena.store import Store


def add_best_responses(store: Store, watcher: Callable[[str, float], None]) -> dict[str, str]:
    """For each entrant that lacks one. Returns why some got none, by name.

    `watcher` is told an entrant's name and the part of its work that is done.
    """
    season, passed_over = store.season(), {}
    solver = season.game.require("solver", "--best-response")
    solver.map_game(season.game)  # refuses rules that have no exact answer
    for entry in store.entries():
        if store.query("SELECT 1 FROM best_responses WHERE entrant = ?", [entry.entrant]).fetchone():
            continue
        entrant = store.entrant(entry.entrant)
        if (
            reason := "it is code, which may have a memory"
            if entrant.is_code
            else entrant.absence(season.game)
        ):
            passed_over[entry.name] = reason
            continue
        agent = entrant.agent(season.game, season.limits)
        try:
            if isinstance(agent, GuardedPolicy):
                agent.start()
            if agent.seated:
                raise InputError("it has a memory")
            found = solver.best_response(agent, gap=0, on_progress=functools.partial(watcher, entry.name))
        except InputError as error:
            passed_over[entry.name] = str(error).rstrip(".")
            continue
        finally:
            if isinstance(agent, GuardedPolicy):
                agent.close()
        store.query(
            "REPLACE INTO best_responses VALUES (?, ?, ?)", [entry.entrant, found.win_share, found.high]
        )
    return passed_over
