"""From an actor to an ONNX graph: one file, with the user's layers named and no local paths."""

import ast
import contextlib
import io
import logging
import warnings
from collections.abc import Iterator

import onnx
import torch
from google.protobuf.message import Message
from torch import Tensor, nn
from torch.distributions import Distribution

from bidzoo.agents.networks.graph import IR_VERSION, OPSET
from bidzoo.agents.networks.outputs import CRITIC
from bidzoo.train.sb3.actors import Actor

PRODUCER = "bidzoo.save_agent"
_EXPORTERS_OPSET = 18  # the oldest that it writes


class _Ports(nn.Module):
    """An actor with just the inputs and outputs of its file."""

    def __init__(self, actor: Actor) -> None:
        super().__init__()
        self.actor = actor

    def forward(self, inputs: list[Tensor]) -> list[Tensor]:
        actor, (seen, mask, *state) = self.actor, inputs
        chances, after = actor.forward(seen, mask, state[0] if state else seen)
        return [chances, *([after] if state else []), *([actor.payoff(seen)] if actor.has_critic else [])]


def trace(actor: Actor, example: list[Tensor]) -> onnx.ModelProto:
    """`example` is a batch of observations, masks and states."""
    inputs, outputs = ["observation", "action_mask"], {"probabilities": actor.game.action_count}
    if actor.state_size:
        inputs.append("state")
        outputs["next_state"] = actor.state_size
    if actor.has_critic:
        outputs[CRITIC] = 1
    with _quietly():
        exported = torch.onnx.export(
            _Ports(actor).eval(),
            (example[: len(inputs)],),
            dynamic_shapes=([{0: torch.export.Dim.DYNAMIC}] * len(inputs),),
            dynamo=True,
            input_names=inputs,
            output_names=list(outputs),
            opset_version=_EXPORTERS_OPSET,
            verbose=False,
        )
    assert exported
    model: onnx.ModelProto = exported.model_proto
    sizes = dict(zip(inputs, (part.shape[1] for part in example), strict=False)) | outputs
    for port in (*model.graph.input, *model.graph.output):
        shape: list[str | int] = ["batch", sizes[port.name]]
        port.CopyFrom(onnx.helper.make_tensor_value_info(port.name, onnx.TensorProto.FLOAT, shape))
    del model.graph.value_info[:]
    for node in model.graph.node:
        node.doc_string = _layer_of(node)
    _drop_notes(model)
    model.producer_name, model.producer_version, model.ir_version = PRODUCER, "", IR_VERSION
    _lower_opset(model)
    return model


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    """The exporter's remarks are about torch itself. Whether the graph is right is checked afterwards."""
    logged, validating = logging.root.manager.disable, Distribution._validate_args
    logging.disable(logging.CRITICAL)
    Distribution.set_default_validate_args(False)  # its checks branch on the logits
    try:
        with warnings.catch_warnings(action="ignore"), contextlib.redirect_stderr(io.StringIO()):
            yield
    finally:
        logging.disable(logged)
        Distribution.set_default_validate_args(validating)


def _layer_of(node: onnx.NodeProto) -> str:
    """As in "GELU (body.1)", from the exporter's lists of the modules that were called, and the operator."""
    notes = {note.key.removeprefix("pkg.torch.onnx."): note.value for note in node.metadata_props}
    places, kinds = (
        ast.literal_eval(notes.get(key, "[]"))[:-1] for key in ("name_scopes", "class_hierarchy")
    )
    if not places or not kinds or not places[-1].startswith("actor.model"):
        return ""
    place = places[-1].removeprefix("actor.model").removeprefix(".") or "its forward"
    return f"{kinds[-1].rpartition('.')[2]} ({place})"


def _drop_notes(message: Message) -> None:
    """At any depth, since they hold the user's source and its paths."""
    for field, value in message.ListFields():
        if field.name == "metadata_props":
            message.ClearField(field.name)
        elif field.message_type is not None:
            for part in [value] if isinstance(value, Message) else value:
                _drop_notes(part)


def _lower_opset(model: onnx.ModelProto) -> None:
    """To the oldest in which every operator means the same, since game engines accept only old ones."""
    nodes = model.graph.node
    if not model.functions and not any(each.HasField("g") for node in nodes for each in node.attribute):
        schemas = (onnx.defs.get_schema(node.op_type, _EXPORTERS_OPSET) for node in nodes if not node.domain)
        for entry in model.opset_import:
            if not entry.domain:
                entry.version = max(OPSET, *(schema.since_version for schema in schemas))
