"""Agents as ONNX files: one file that holds a policy and names its game, version and rules."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from google.protobuf.message import DecodeError, Message

from bidzoo.agents.base import Agent, BadPolicyError, checked
from bidzoo.agents.network import Network
from bidzoo.agents.stamp import check_stamp, stamp_of
from bidzoo.envs import Game, InputError
from bidzoo.support.arrays import Array
from bidzoo.support.files import read_limited, write_atomically
from bidzoo.support.formats import check_format

FORMAT = 1
MAX_BYTES = 64 * 2**20
_ROWS_A_CALL = 1024  # keeps the activations in the processor's cache


def describe(model: onnx.ModelProto, game: Game[Any]) -> None:
    """Record in any policy graph which game and rules it plays, so that `load` accepts it."""
    header = {"format": FORMAT, **stamp_of(game)}
    onnx.helper.set_model_props(model, {"bidzoo": json.dumps(header)})


def to_bytes(network: Network, game: Game[Any]) -> bytes:
    model = network.to_onnx(game.observation_size)
    describe(model, game)
    return bytes(model.SerializeToString())


def save(network: Network, game: Game[Any], path: Path) -> None:
    write_atomically(path, to_bytes(network, game))


class OnnxAgent(Agent):
    """Maps float32 `observation` and `action_mask` to `probabilities`. The file is treated as data only."""

    def __init__(self, game: Game[Any], name: str, content: bytes) -> None:
        super().__init__(game, name)
        self.content = content
        self.model = _parse(content, name)
        check_stamp(_header(self.model, name), game, name)
        settings = onnxruntime.SessionOptions()
        settings.intra_op_num_threads = settings.inter_op_num_threads = 1  # also keeps it safe across a fork
        settings.log_severity_level = 4
        try:
            self._session = onnxruntime.InferenceSession(content, settings, ["CPUExecutionProvider"])
        except Exception as error:  # onnxruntime's errors share no base class
            raise InputError(f"{name} cannot be run: {_first_line(error)}") from None
        self._check_interface()

    @classmethod
    def open(cls, game: Game[Any], path: Path) -> "OnnxAgent":
        return cls(game, str(path), read_limited(path, MAX_BYTES, "agent file"))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.game, self.name, self.content)

    def network(self) -> Network:
        return Network.from_onnx(self.model, self.name)

    def probabilities(self, observations: Array, masks: Array) -> Array:
        self._check_shapes(observations, masks)
        chances = np.empty(np.shape(masks), np.float32)
        for begin in range(0, len(masks), _ROWS_A_CALL):
            rows = slice(begin, begin + _ROWS_A_CALL)
            chances[rows] = checked(self.name, self.run(observations[rows], masks[rows]), masks[rows])
        return chances

    def run(self, observations: Array, masks: Array) -> object:
        """The graph's own answer, unchecked."""
        inputs = {
            "observation": np.asarray(observations, np.float32),
            "action_mask": np.asarray(masks, np.float32),
        }
        try:
            return self._session.run(["probabilities"], inputs)[0]
        except Exception as error:
            raise BadPolicyError(f"The agent {self.name} failed: {_first_line(error)}") from None

    def _check_interface(self) -> None:
        seen, actions = self.game.observation_size, self.game.action_count
        inputs, outputs = self._session.get_inputs(), self._session.get_outputs()
        found = {port.name: port for port in (*inputs, *outputs)}
        for name, size in (("observation", seen), ("action_mask", actions), ("probabilities", actions)):
            port = found.get(name)
            fits = port and port.type == "tensor(float)" and port.shape[1:] == [size]
            if not port or not fits or isinstance(port.shape[0], int):
                raise InputError(
                    f"{self.name} must have a float32 tensor {name} of shape (any batch, {size})."
                )
        if len(inputs) != 2:
            raise InputError(f"{self.name} must have no inputs but observation and action_mask.")


def _parse(content: bytes, name: str) -> onnx.ModelProto:
    try:
        model = onnx.ModelProto.FromString(content)
    except DecodeError:
        raise InputError(f"{name} is not an ONNX file, or it is damaged.") from None
    if any(tensor.external_data or tensor.data_location for tensor in _tensors(model)):
        raise InputError(f"{name} keeps weights in another file, but an agent must be one file.")
    return model


def _tensors(message: Message) -> Iterator[onnx.TensorProto]:
    """Every tensor at any depth: subgraphs, functions and attributes can all hold them."""
    if isinstance(message, onnx.TensorProto):
        yield message
        return
    for field, value in message.ListFields():
        if field.message_type is not None:
            for part in [value] if isinstance(value, Message) else value:
                yield from _tensors(part)


def _header(model: onnx.ModelProto, name: str) -> dict[str, Any]:
    try:
        header = json.loads({entry.key: entry.value for entry in model.metadata_props}["bidzoo"])
        file_format = header["format"]
    except (KeyError, TypeError, ValueError, RecursionError):
        raise InputError(f"{name} does not say which game it plays, so it is not a bidzoo agent.") from None
    check_format(file_format, FORMAT, f"The agent file {name}")
    return dict(header)


def _first_line(error: Exception) -> str:
    return repr(str(error).partition("\n")[0][:200])
