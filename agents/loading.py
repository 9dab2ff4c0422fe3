"""From a name, a file or `module:attribute` to an agent."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bidzoo.agents import shipped
from bidzoo.agents.base import Agent, RandomAgent, name_of
from bidzoo.agents.fitting import fitted
from bidzoo.agents.heuristics import resolve_expert, roster_of
from bidzoo.agents.outside.checks import vetted
from bidzoo.agents.outside.imported import ImportedAgent
from bidzoo.agents.outside.program import program_agent
from bidzoo.agents.specs import CROWD, MODEL, WHERE_MODELS_PLAY, Kind, read_spec
from bidzoo.agents.stamp import HOW_TO_SAVE, check_stamp, stamp_of
from bidzoo.envs import Game, InputError, make_game
from bidzoo.envs.parts import resolve
from bidzoo.envs.registry import game_type
from bidzoo.support import fields
from bidzoo.support.errors import shown, unknown

if TYPE_CHECKING:
    from bidzoo.agents.language.service import Service

AgentSpec = str | os.PathLike[str] | Agent


def load(spec: AgentSpec, game: str, /, **rules: Any) -> Agent:
    """An agent for `game` under `rules`.

    Args:
        spec: A built-in name such as "champion", "expert" or "random"; an .onnx or .npz file, or the
            run folder that holds one; "crowd/NAME"; or "module:attribute".
        game: A name that `make_game` takes.
        rules: The game's options. A file that was made for other rules is refused, unless it holds a
            general network.
    """
    return load_for(spec, make_game(game, **rules))


def load_for(
    spec: AgentSpec, game: Game[Any], *, programs: bool = False, service: "Service | None" = None
) -> Agent:
    """`load`, for a game that is already made.

    With `programs`, "cmd:COMMAND" starts an outside program. With a `service`, "llm:MODEL" calls a model.
    """
    if isinstance(spec, Agent):
        check_stamp(stamp_of(vetted(spec, game).game), game, name_of(spec))
        return fitted(spec, game) if hasattr(spec, "game") else vetted(spec, game)
    if not isinstance(spec, str | os.PathLike):
        raise fields.wrong("An agent", "a name, a path or an Agent", spec)
    kind, name, path = read_spec(spec, built_in(game))
    if kind == "built-in":
        return _load_built_in(name, game)
    if kind == "crowd":
        return _load_member(name, game)
    if kind == "module":
        return ImportedAgent(game, name)
    if kind == "program":
        if not programs:
            raise InputError(
                f"{shown(name)} is a program, and those play only in `bidzoo eval` and the arena."
            )
        return program_agent(game, name)
    if kind == "model":
        if service is None:
            raise InputError(f"{shown(name)} is a language model, and {WHERE_MODELS_PLAY}.")
        return service.model(game, name.removeprefix(MODEL))
    if path:
        return _load_file(kind, path, game)
    if name in shipped.LEVELS:
        game.require("shipped", f"The agent {name!r}")
    raise unknown(f"{game.id} agent", name, built_in(game))


def built_in(game: str | Game[Any]) -> dict[str, str]:
    """Each built-in agent of a game, with a line on how it plays."""
    roster = roster_of(game)
    names = {"random": "Chooses evenly among the legal actions"}
    names |= {name: str(player.__doc__).rstrip(".") for name, player in roster.players.items()}
    names["expert"] = "The strongest heuristic under these rules"
    parts = (game_type(game) if isinstance(game, str) else game).parts
    names |= {name: agent.meaning for name, agent in parts.computed.items()}
    return names | (shipped.LEVELS if parts.shipped else {})


def _load_built_in(name: str, game: Game[Any]) -> Agent:
    if resolve_expert(name, game) == "random":
        return RandomAgent(game, name)
    if name in shipped.LEVELS:
        return shipped.load_level(name, game)
    if name in game.parts.computed:
        computed: Agent = resolve(game.parts.computed[name].maker)(game)
        return computed
    agent = roster_of(game).players[resolve_expert(name, game)](game)
    agent.name = name
    return agent


def crowd_of(game: Game[Any]) -> tuple[dict[str, Agent], list[str]]:
    """The members of its crowd by the names that `load` takes, and the names of those held out."""
    crowd = game.require("crowd", f"{CROWD!r}")
    members = {f"{CROWD}/{name}": member for name, member in crowd.members(game).items()}
    return members, [name for name in members if name.partition("/")[2] in crowd.HELD_OUT]


def _load_member(name: str, game: Game[Any]) -> Agent:
    members, _ = crowd_of(game)
    if name == CROWD:
        raise InputError(f"The crowd is {len(members)} agents; name one, such as {next(iter(members))}.")
    if name not in members:
        raise unknown("member of the crowd", name, members)
    return members[name]


def _load_file(kind: Kind, path: Path, game: Game[Any]) -> Agent:
    if kind == "strategy":
        strategy: Agent = game.require("solver", "A strategy file").load_strategy(path, game)
        return strategy
    if kind == "pickle":
        raise InputError(
            f"{path} would have to be unpickled, which runs its code; agents travel as ONNX files, "
            f"and {HOW_TO_SAVE}."
        )
    from bidzoo.agents.onnx_agent import OnnxAgent  # here, because onnxruntime is slow to import

    return OnnxAgent.open(game, path)
