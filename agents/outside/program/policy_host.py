"""The child process behind `GuardedPolicy`."""

import base64
import json
import os
import sys
import traceback
from typing import Any

import numpy as np

from bidzoo.agents.outside.imported import ImportedAgent
from bidzoo.agents.seated import Decisions
from bidzoo.envs import InputError, make_game
from bidzoo.support.arrays import Array


class Host:
    """Is told the game, then each agent, and answers batches."""

    def __init__(self) -> None:
        self.agents: dict[int, Any] = {}
        self.memories: dict[int, Any] = {}

    def handle(self, heading: dict[str, Any], body: bytes) -> bytes:
        if "game" in heading:
            self.game = make_game(heading["game"], **heading["rules"])
            return b"="
        if "name" in heading:
            return b"=" + json.dumps(self.load(heading, body)).encode()
        agent = self.agents[heading["key"]]
        memories = self.catch_up(agent, heading) if "memories" in heading else None
        return self.answer(agent, heading, bytearray(body), memories) if heading["rows"] else b"="

    def load(self, heading: dict[str, Any], content: bytes) -> list[Any]:
        self.agents = {key: self.agents[key] for key in heading["keep"]}
        if heading["module"]:
            sys.path.insert(0, os.getcwd())
            agent: Any = ImportedAgent(self.game, heading["module"])
        else:
            from bidzoo.agents.onnx_agent import OnnxAgent

            agent = OnnxAgent(self.game, heading["name"], content)
        self.agents[heading["key"]] = agent
        listens = agent.listens and agent.seated
        return [agent.seated, listens, agent.max_tables, getattr(agent, "state_size", 0)]

    def catch_up(self, agent: Any, heading: dict[str, Any]) -> list[Any]:
        """The memories that a request names, once they have been told what has happened."""
        for number in self.memories.keys() & heading["left"]:
            agent.leave(self.memories.pop(number))
        for number, seat, untold in heading["memories"]:
            if number not in self.memories:
                self.memories[number] = agent.sit(seat)
            for event in untold:
                if event is None:
                    agent.restart(self.memories[number])
                else:
                    agent.inform(self.memories[number], event)
        return [self.memories[number] for number, *_ in heading["memories"]]

    def answer(
        self, agent: Any, heading: dict[str, Any], body: bytearray, memories: list[Any] | None
    ) -> bytes:
        rows, state_size = heading["rows"], getattr(agent, "state_size", 0)
        seen = _rows(body, np.float32, rows, self.game.observation_size, 0)
        states = _rows(body, np.float32, rows, state_size, seen.nbytes)
        masks = _rows(body, np.int8, rows, self.game.action_count, seen.nbytes + states.nbytes)
        if not isinstance(agent, ImportedAgent):
            answer, states = agent.run_with_state(seen, masks, states)
        elif memories is None:
            answer = agent.call("probabilities", seen, masks)
        else:
            places = np.array([seat for _, seat, _ in heading["memories"]]), np.array(heading["tables"])
            views, legal = heading["views"].__getitem__, heading["legal"].__getitem__
            answer = agent.call("decide", Decisions(seen, masks, memories, *places, views, legal))
        try:
            chances = np.asarray(answer, np.float32)
        except (TypeError, ValueError):
            return b"?its answer is not numbers"
        if chances.shape != masks.shape:
            return f"?its answer has shape {chances.shape}, not {masks.shape}".encode()
        if states.shape != (rows, state_size):
            return b"?its next_state does not have the shape of its state"
        return b"=" + base64.b64encode(chances.tobytes() + states.tobytes())


def _rows(body: bytearray, kind: type, rows: int, width: int, offset: int) -> Array:
    return np.frombuffer(body, kind, rows * width, offset).reshape(rows, width)


def serve() -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for stream in (0, 1):  # an agent's own print() and input() must not touch the pipes
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    host = Host()
    while line := requests.readline():
        heading = json.loads(line)
        try:
            reply = host.handle(heading, requests.read(heading["bytes"]))
        except (Exception, SystemExit) as error:
            if cause := error.__cause__ if isinstance(error, InputError) else error:
                traceback.print_exception(cause)  # for `bidzoo check` to show
                sys.stderr.flush()
            told = str(error) if isinstance(error, InputError) else repr(error)
            reply = b"!" + " ".join(told.split())[:500].encode(errors="replace")
        replies.write(reply + b"\n")
        replies.flush()


if __name__ == "__main__":
    serve()
