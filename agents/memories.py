"""A memory as JSON, for a caller who carries it from one request to the next."""

import json
from typing import Any

from bidzoo.agents.answers import BadPolicyError
from bidzoo.agents.base import short_name
from bidzoo.agents.seated import SeatedAgent
from bidzoo.agents.stamp import check_stamp, stamp_of
from bidzoo.envs import InputError
from bidzoo.support import fields
from bidzoo.support.errors import shown
from bidzoo.support.formats import check_format

FORMAT = 1
_FIELDS = ("format", "agent", "game", "version", "rules", "seat", "content")


def pack_memory(agent: SeatedAgent, memory: Any, seat: int) -> dict[str, Any]:
    try:
        content = _through_json(agent.write_memory(memory))
    except InputError:
        raise
    except (TypeError, ValueError, RecursionError) as error:
        raise BadPolicyError(f"The memory of {agent.name} cannot be written as JSON: {error}.") from None
    stamp = stamp_of(agent.game) | {"rules": agent.game.options.changed()}
    return {"format": FORMAT, "agent": short_name(agent), **stamp, "seat": seat, "content": content}


def unpack_memory(agent: SeatedAgent, document: object, seat: int) -> Any:
    given = fields.mapping(document, "memory", _FIELDS)
    if missing := [name for name in _FIELDS if name not in given]:
        raise InputError(f"The memory has no {missing[0]}; send it back as it came.")
    check_format(given["format"], FORMAT, "The memory")
    check_stamp(given, agent.game, "The memory")
    for field, wanted in (("agent", short_name(agent)), ("seat", seat)):
        if given[field] != wanted:
            raise InputError(f"The memory belongs to {field} {shown(given[field])}, not {shown(wanted)}.")
    try:
        content = _through_json(given["content"])
    except (TypeError, ValueError, RecursionError):
        raise InputError("The memory's content must be plain JSON, with finite numbers only.") from None
    return agent.read_memory(content, seat)


def _through_json(content: object) -> Any:
    return json.loads(json.dumps(content, allow_nan=False))
