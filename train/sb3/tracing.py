"""From an actor to an ONNX graph: one file, with the user's layers named and no local paths."""

import io
import re
import warnings

import onnx
from torch import Tensor, nn
from torch.onnx import export

from bidzoo.agents.networks.graph import OPSET
from bidzoo.train.sb3.actors import Actor

PRODUCER = "bidzoo.save_agent"


class _Stateless(nn.Module):
    def __init__(self, actor: Actor) -> None:
        super().__init__()
        self.actor = actor

    def forward(self, observation: Tensor, action_mask: Tensor) -> Tensor:
        return self.actor.forward(observation, action_mask, observation)[0]


def trace(actor: Actor, example: tuple[Tensor, Tensor, Tensor]) -> onnx.ModelProto:
    sizes = {"observation": actor.game.observation_size, "action_mask": actor.game.action_count}
    results = {"probabilities": actor.game.action_count}
    if actor.state_size:
        sizes["state"] = results["next_state"] = actor.state_size
    content = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # whether the trace holds for other inputs is checked afterwards
        export(
            actor if actor.state_size else _Stateless(actor).eval(),
            example[: len(sizes)],
            content,  # type: ignore[arg-type]
            input_names=list(sizes),
            output_names=list(results),
            dynamic_axes={name: {0: "batch"} for name in sizes | results},
            opset_version=OPSET,
            dynamo=False,  # the other exporter needs onnxscript, and writes local paths and a second file
        )
    model = onnx.ModelProto.FromString(content.getvalue())
    model.producer_name, model.producer_version = PRODUCER, ""
    for port in model.graph.output:  # the exporter cannot always work these out
        size = results[port.name]
        port.CopyFrom(onnx.helper.make_tensor_value_info(port.name, onnx.TensorProto.FLOAT, ["batch", size]))
    for node in model.graph.node:
        node.doc_string = _layer_of(node.name, actor.model)
    return model


def _layer_of(node: str, model: nn.Module) -> str:
    """As in "GELU (body.1)". A node's name lists the modules that were called, as "/body/body.1/Erf"."""
    called = [re.sub(r"(?<=.)_\d+$", "", scope) for scope in node.split("/")[1:-1]]
    exact = node.split("/")[1:-1]
    layers = dict(model.named_modules(prefix="model"))
    for scopes in (exact, called):  # a module's second call has a number after its name
        pattern = "".join(rf"(?=.*\b{re.escape(scope)}\b)" for scope in scopes[:-1])
        for name, layer in layers.items():
            if scopes and re.fullmatch(rf"{pattern}(.*\.)?{re.escape(scopes[-1])}", name):
                place = name.removeprefix("model").removeprefix(".") or "its forward"
                return f"{type(layer).__name__} ({place})"
    return ""
