"""The outputs of an agent's ONNX graph, and the part of the graph that each of them needs."""

from collections.abc import Collection, Iterator

import onnx

POLICY = ("probabilities", "next_state")
CRITIC = "expected_payoff"
"""Float32, batch × 1, in the units of `game.payoffs`. It must not read `action_mask`."""
CRITIC_PREFIX = "critic/"


def has_critic(model: onnx.ModelProto) -> bool:
    return any(port.name == CRITIC for port in model.graph.output)


def with_critic(model: onnx.ModelProto, critic: onnx.ModelProto) -> onnx.ModelProto:
    """A copy of a policy, with the one output of another graph over `observation` as its critic."""
    added = onnx.compose.add_prefix_graph(critic.graph, CRITIC_PREFIX, rename_inputs=False)
    (output,) = added.output
    for node in added.node:
        node.output[:] = [CRITIC if name == output.name else name for name in node.output]
    output.name = CRITIC
    joined = only(model, POLICY)
    joined.graph.MergeFrom(onnx.GraphProto(node=added.node, initializer=added.initializer, output=[output]))
    return joined


def without_critic(model: onnx.ModelProto) -> onnx.ModelProto:
    return only(model, POLICY) if has_critic(model) else model


def only(model: onnx.ModelProto, outputs: Collection[str]) -> onnx.ModelProto:
    """A copy with nothing that these outputs do not need. A runtime would work out the rest too."""
    graph, needed, nodes = model.graph, set(outputs), []
    for node in reversed(graph.node):
        if not needed.isdisjoint(node.output):
            nodes.append(node)
            needed.update(_names_read(node))
    kept = onnx.GraphProto(
        name=graph.name,
        node=nodes[::-1],
        input=graph.input,
        output=[port for port in graph.output if port.name in outputs],
        initializer=[tensor for tensor in graph.initializer if tensor.name in needed],
        sparse_initializer=graph.sparse_initializer,
    )
    others = {field.name: value for field, value in model.ListFields() if field.name != "graph"}
    return onnx.ModelProto(graph=kept, **others)


def _names_read(node: onnx.NodeProto) -> Iterator[str]:
    """A branch or a loop may read any tensor of the graph around it."""
    yield from filter(None, node.input)
    for attribute in node.attribute:
        if attribute.HasField("g"):
            yield from (port.name for port in attribute.g.output)
            for inner in attribute.g.node:
                yield from _names_read(inner)
