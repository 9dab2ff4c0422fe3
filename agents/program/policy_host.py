"""The child process behind `GuardedPolicy`."""

import base64
import json
import os
from typing import Any

import numpy as np

from bidzoo.agents.imported import ImportedAgent
from bidzoo.agents.onnx_agent import OnnxAgent
from bidzoo.envs import InputError, make_game


class Host:
    """Is told the game, then the agent, and then answers batches."""

    def handle(self, heading: dict[str, Any], body: bytes) -> bytes:
        if "game" in heading:
            self.game = make_game(heading["game"], **heading["rules"])
        elif "name" not in heading:
            return self.answer(heading["rows"], bytearray(body))
        elif heading["module"]:
            self.policy: Any = ImportedAgent(self.game, heading["module"])._answer
        else:
            self.policy = OnnxAgent(self.game, heading["name"], body).run
        return b"="

    def answer(self, rows: int, body: bytearray) -> bytes:
        seen = np.frombuffer(body, np.float32, rows * self.game.observation_size).reshape(rows, -1)
        masks = np.frombuffer(body, np.int8, offset=seen.nbytes).reshape(rows, -1)
        answer = self.policy(seen, masks)
        try:
            chances = np.asarray(answer, np.float32)
        except (TypeError, ValueError):
            return b"?its answer is not numbers"
        if chances.shape != masks.shape:
            return f"?its answer has shape {chances.shape}, not {masks.shape}".encode()
        return b"=" + base64.b64encode(chances.tobytes())


def serve() -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for stream in (0, 1):  # an agent's own print() and input() must not touch the pipes
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    host = Host()
    while line := requests.readline():
        heading = json.loads(line)
        try:
            reply = host.handle(heading, requests.read(heading["bytes"]))
        except Exception as error:
            told = str(error) if isinstance(error, InputError) else repr(error)
            reply = b"!" + " ".join(told.split())[:500].encode(errors="replace")
        replies.write(reply + b"\n")
        replies.flush()


if __name__ == "__main__":
    serve()
