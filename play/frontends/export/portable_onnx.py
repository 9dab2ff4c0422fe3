"""An agent's ONNX file with all that a game engine needs to use it, and test vectors for that."""

import json
from typing import Any

import onnx

from bidzoo.agents.networks.outputs import CRITIC
from bidzoo.agents.onnx_agent import OnnxAgent
from bidzoo.agents.stamp import stamp_of
from bidzoo.envs import Game
from bidzoo.play.frontends.export.base import export_of
from bidzoo.play.frontends.export.samples import sample_decisions

FORMAT = 1
VECTORS = 64
TOLERANCE = 1e-5


def model_bytes(agent: OnnxAgent) -> bytes:
    """The graph is untouched, so the file is still an agent that `load` accepts."""
    game, model = agent.game, onnx.ModelProto.FromString(agent.content)
    described = {"export_format": FORMAT, **_layout(game)}
    kept = {entry.key: entry.value for entry in model.metadata_props}
    onnx.helper.set_model_props(model, kept | {key: json.dumps(value) for key, value in described.items()})
    model.doc_string = (
        f"Plays {game.title} for {game.players} players. Element i of `observation` is the fact "
        "observation_names[i] divided by observation_scales[i]. `action_mask` is 1 for each legal action of "
        "action_names, and otherwise 0. Draw an action by `probabilities`; do not take the likeliest."
    )
    if agent.seated:
        model.doc_string += " `state` starts as zeros, and is then the seat's last `next_state`."
    if agent.has_critic:
        model.doc_string += f" `{CRITIC}` is the seat's expected {game.result_kind.title}."
    return bytes(model.SerializeToString())


def vectors_text(agent: OnnxAgent) -> str:
    """JSON, with one case a line. It repeats the metadata, which some engines cannot read at run time."""
    game = agent.game
    header = {"format": FORMAT, **stamp_of(game), "tolerance": TOLERANCE, **_layout(game)}
    header |= export_of(game).components() | ({"state_size": agent.state_size} if agent.seated else {})
    cases = ",\n".join(json.dumps(case, separators=(",", ":")) for case in sample_decisions(agent, VECTORS))
    return f'{json.dumps(header).removesuffix("}")}, "cases": [\n{cases}\n]}}\n'


def _layout(game: Game[Any]) -> dict[str, Any]:
    return {
        "observation_names": game.observation_names,
        "observation_scales": [element.scale for element in game.elements],
        "action_names": export_of(game).action_names(),
    }
