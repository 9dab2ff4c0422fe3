"""Moves that are plainly right, as a narrowing of the action mask inside an agent's ONNX graph.

A game's `plain_moves` part is a function from `GraphFacts` to the narrowed mask. Since it becomes part of the
graph, Python, the ONNX export and the JavaScript module all obey it. It never leaves a mask empty.
"""

import copy
from typing import Any

import onnx

from bidzoo.agents.networks.graph import Tensor
from bidzoo.agents.networks.graph_facts import GraphFacts
from bidzoo.envs import Game

_PREFIX = "plain_moves/"
_NARROWED = f"{_PREFIX}mask"


def narrowed_mask(facts: GraphFacts) -> Tensor:
    """Actions × batch: the legal actions that are not plainly wrong."""
    narrow = facts.game.part("plain_moves")
    return facts.mask if narrow is None else narrow(facts)


def with_plain_moves(model: onnx.ModelProto, game: Game[Any]) -> onnx.ModelProto:
    """A copy of a finished policy graph, which is given the narrowed mask in place of `action_mask`."""
    facts = GraphFacts(game)
    rule = facts.graph.model({"mask": narrowed_mask(facts).permute(1, 0)}).graph
    rule = onnx.compose.add_prefix_graph(rule, _PREFIX, rename_inputs=False)
    policy = _reading(without_plain_moves(model), "action_mask", _NARROWED)
    _keep(policy.graph, [*rule.node, *policy.graph.node], [*policy.graph.initializer, *rule.initializer])
    return policy


def without_plain_moves(model: onnx.ModelProto) -> onnx.ModelProto:
    """The inverse of `with_plain_moves`. Any other graph is copied as it is."""
    policy = _reading(model, _NARROWED, "action_mask")
    nodes = [node for node in policy.graph.node if not node.output[0].startswith(_PREFIX)]
    constants = [tensor for tensor in policy.graph.initializer if not tensor.name.startswith(_PREFIX)]
    _keep(policy.graph, nodes, constants)
    return policy


def _reading(model: onnx.ModelProto, old: str, new: str) -> onnx.ModelProto:
    changed = copy.deepcopy(model)
    for node in changed.graph.node:
        node.input[:] = [new if name == old else name for name in node.input]
    return changed


def _keep(graph: onnx.GraphProto, nodes: list[onnx.NodeProto], constants: list[onnx.TensorProto]) -> None:
    kept = onnx.GraphProto(node=nodes, initializer=constants)
    del graph.node[:], graph.initializer[:]
    graph.MergeFrom(kept)
