"""Agents as ONNX files: one file that holds a policy and names its game, version and rules."""

import dataclasses
import functools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from google.protobuf.message import DecodeError, Message

from bidzoo.agents.answers import BadPolicyError, checked
from bidzoo.agents.networks.compiled import Program, translated
from bidzoo.agents.networks.general import refit
from bidzoo.agents.networks.outputs import CRITIC, has_critic, only, without_critic
from bidzoo.agents.networks.perceptron import Network
from bidzoo.agents.networks.plain_moves import without_plain_moves
from bidzoo.agents.seated import Decisions, SeatedAgent
from bidzoo.agents.stamp import HOW_TO_SAVE, MAX_BYTES, check_stamp, known_columns, stamp_of
from bidzoo.envs import Game, InputError
from bidzoo.support import fields
from bidzoo.support.arrays import Array
from bidzoo.support.files import read_limited
from bidzoo.support.formats import check_format

FORMAT = 1
MAX_STATE_SIZE = 4096
_ROWS_A_CALL = 1024  # keeps the activations in the processor's cache


def describe(model: onnx.ModelProto, game: Game[Any]) -> None:
    """Record in any policy graph which game and rules it plays, so that `load` accepts it."""
    header = {"format": FORMAT, **stamp_of(game)}
    others = {entry.key: entry.value for entry in model.metadata_props}
    onnx.helper.set_model_props(model, others | {"bidzoo": json.dumps(header)})


def read_stamp(path: Path) -> dict[str, Any]:
    """The game, version and rules that an agent file names."""
    return _header(_parse(read_limited(path, MAX_BYTES, "agent file"), str(path)), str(path))


class OnnxAgent(SeatedAgent):
    """Maps float32 `observation` and `action_mask` to `probabilities`. The file is treated as data only.

    It is `seated` only if the graph also maps `state` to `next_state`, which is then its memory.
    A further output, `expected_payoff`, is its critic.
    """

    thread_safe = True

    def __init__(self, game: Game[Any], name: str, content: bytes) -> None:
        super().__init__(game, name)
        self.content = content
        self.model = _parse(content, name)
        header = _header(self.model, name)
        if _has_other_rules(header, game) and (refitted := refit(self.model, game, name)):
            describe(refitted, game)
            self.model, self.content, header = refitted, refitted.SerializeToString(), stamp_of(game)
        self.made_for = check_stamp(header, game, name)
        """The game whose observations the graph reads, which may have less history than `game`."""
        self._columns = None if self.made_for is game else known_columns(self.made_for, game)
        self.has_critic = has_critic(self.model)
        policy = without_critic(self.model)
        self._program = translated(policy, "probabilities", self.made_for, game.action_count)
        self.state_size = 0
        if self._program is None:
            self._session = _session(policy, name)
            self.state_size = self._check_interface()
        else:  # so that compiling the loop is part of loading, and not of a move that may be timed
            self.run(np.zeros((0, game.observation_size)), np.zeros((0, game.action_count)))
        self.seated = self.state_size > 0

    @classmethod
    def open(cls, game: Game[Any], path: Path) -> "OnnxAgent":
        return cls(game, str(path), read_limited(path, MAX_BYTES, "agent file"))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.game, self.name, self.content)

    def network(self) -> Network:
        network = Network.from_onnx(without_plain_moves(self.model), self.name)
        if self._columns is None:
            return network
        return dataclasses.replace(network, columns=self._columns[network.columns])

    def probabilities(self, observations: Array, masks: Array) -> Array:
        self._check_shapes(observations, masks)
        return self._answer(observations, masks, np.zeros((len(masks), self.state_size), np.float32))

    def values(self, observations: Array) -> Array:
        """The seat's expected payoff at each observation, by the critic. A memory is taken as blank."""
        if not self.has_critic:
            raise InputError(f"{self.name} has no critic, so it gives no values.")
        count = len(observations)
        masks = np.ones((count, self.game.action_count), np.int8)
        self._check_shapes(observations, masks)
        values, critic = np.empty(count, np.float32), self._critic
        if isinstance(critic, Program):
            critic.run(self._known(observations), masks, np.arange(count), values[:, None])
        else:
            inputs = self._inputs(observations, masks, np.zeros((count, self.state_size), np.float32))
            try:
                values[:] = np.reshape(critic.run([CRITIC], inputs)[0], count)
            except Exception as error:
                raise BadPolicyError(f"The critic of {self.name} failed: {_first_line(error)}") from None
        if not np.isfinite(values).all():
            raise BadPolicyError(f"The critic of {self.name} did not answer with finite numbers.")
        return values

    def sit(self, seat: int) -> Array:
        return np.zeros(self.state_size, np.float32)

    def decide(self, asked: Decisions) -> Array:
        states = np.array(asked.memories)
        chances = self._answer(asked.observations, asked.masks, states)
        for memory, state in zip(asked.memories, states, strict=True):
            memory[:] = state
        return chances

    def write_memory(self, memory: Array) -> Any:
        return memory.tolist()

    def read_memory(self, document: Any, seat: int) -> Array:
        most = float(np.finfo(np.float32).max)
        values = fields.listing(document, "The memory's content", self.state_size, self.state_size)
        if not all(fields.is_number(value) and abs(value) <= most for value in values):
            raise fields.wrong("The memory's content", "a list of float32 numbers", document)
        return np.array(values, np.float32)

    def run(self, observations: Array, masks: Array) -> object:
        """The graph's own answer, unchecked."""
        blank = np.zeros((len(masks), self.state_size), np.float32)
        return self.run_with_state(observations, masks, blank)[0]

    def run_with_state(self, observations: Array, masks: Array, states: Array) -> tuple[object, Any]:
        """The graph's own answer and next states, unchecked."""
        if self._program:
            chances = np.array(masks, np.float32, order="C")  # which stands where the move is forced
            free = np.flatnonzero(np.einsum("ij->i", chances) != 1)
            self._program.run(self._known(observations), masks, free, chances)
            return chances, states
        inputs = self._inputs(observations, masks, states)
        try:
            if not self.state_size:
                return self._session.run(["probabilities"], inputs)[0], states
            answer, after = self._session.run(["probabilities", "next_state"], inputs)
        except Exception as error:
            raise BadPolicyError(f"The agent {self.name} failed: {_first_line(error)}") from None
        return answer, after

    @functools.cached_property
    def _critic(self) -> Program | onnxruntime.InferenceSession:
        critic = only(self.model, [CRITIC])
        return translated(critic, CRITIC, self.made_for, 1) or _session(critic, self.name)

    def _known(self, observations: Array) -> Array:
        return observations if self._columns is None else np.take(observations, self._columns, axis=1)

    def _inputs(self, observations: Array, masks: Array, states: Array) -> dict[str, Array]:
        known = self._known(observations)
        inputs = {"observation": np.asarray(known, np.float32), "action_mask": np.asarray(masks, np.float32)}
        return inputs | {"state": states} if self.state_size else inputs

    def _answer(self, observations: Array, masks: Array, states: Array) -> Array:
        """Checked probabilities. `states` are moved on in place."""
        chances = np.empty(np.shape(masks), np.float32)
        for begin in range(0, len(masks), _ROWS_A_CALL):
            rows = slice(begin, begin + _ROWS_A_CALL)
            answer, after = self.run_with_state(observations[rows], masks[rows], states[rows])
            chances[rows] = checked(self.name, answer, masks[rows])
            if self.state_size:
                if after.shape != states[rows].shape or not np.isfinite(after).all():
                    raise BadPolicyError(
                        f"The agent {self.name} did not give a finite next_state of the shape of its state."
                    )
                states[rows] = after
        return chances

    def _check_interface(self) -> int:
        """The size of its state, or 0."""
        inputs = {port.name: port for port in self._session.get_inputs()}
        outputs = {port.name: port for port in self._session.get_outputs()}
        seen, actions = self.made_for.observation_size, self.game.action_count
        wanted = [(inputs, "observation", seen), (inputs, "action_mask", actions)]
        wanted.append((outputs, "probabilities", actions))
        state_size = 0
        if "state" in inputs:
            state_size = (inputs["state"].shape or [0])[-1]
            if not isinstance(state_size, int) or not 1 <= state_size <= MAX_STATE_SIZE:
                raise InputError(f"The state of {self.name} must have a fixed size, 1 to {MAX_STATE_SIZE:,}.")
            wanted += [(inputs, "state", state_size), (outputs, "next_state", state_size)]
        for ports, name, size in wanted:
            port = ports.get(name)
            fits = port and port.type == "tensor(float)" and port.shape[1:] == [size]
            if not port or not fits or isinstance(port.shape[0], int):
                raise InputError(
                    f"{self.name} must have a float32 tensor {name} of shape (any batch, {size})."
                )
        if inputs.keys() - {"observation", "action_mask", "state"}:
            raise InputError(f"{self.name} must have no inputs but observation, action_mask and state.")
        return state_size


def _session(model: onnx.ModelProto, name: str) -> onnxruntime.InferenceSession:
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = settings.inter_op_num_threads = 1  # also keeps it safe across a fork
    settings.log_severity_level = 4
    try:
        return onnxruntime.InferenceSession(model.SerializeToString(), settings, ["CPUExecutionProvider"])
    except Exception as error:  # onnxruntime's errors share no base class
        raise InputError(f"{name} cannot be run: {_first_line(error)}") from None


def _has_other_rules(header: dict[str, Any], game: Game[Any]) -> bool:
    same_game = (header.get("game"), header.get("version")) == (game.name, game.version)
    try:
        return same_game and check_stamp(header, game, "") is not game
    except InputError:
        return True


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
        raise InputError(
            f"{name} does not say which game it plays, so it is not a bidzoo agent; {HOW_TO_SAVE}."
        ) from None
    check_format(file_format, FORMAT, f"The agent file {name}")
    return dict(header)


def _first_line(error: Exception) -> str:
    return repr(str(error).partition("\n")[0][:200])
