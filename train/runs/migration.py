"""Brings the checkpoints that earlier releases wrote to the present format."""

import re
from typing import Any

import numpy as np

from bidzoo.train.league.members import EXPLOITER
from bidzoo.train.league.settings import SCRATCH

State = dict[str, Any]
_MILESTONES = 20


def migrate(run: State) -> State:
    """Changes `run` in place."""
    if run["format"] < 2:
        _to_format_2(run["trainer"], run["config"]["settings"])
    if run["format"] < 3:
        _to_format_3(run["trainer"])
    return run


def _to_format_2(trainer: State, settings: State) -> None:
    past_warm_up = trainer["milestone"] > settings["warm_up"] * _MILESTONES
    trainer["warmed_up"] = settings["start"] == SCRATCH or past_warm_up
    trainer["league"]["noise"] = trainer["league"].pop("whims")
    for learner in trainer["learners"]:
        learner["agreement"] = None
        learner["open_decisions"]["sure"] = np.zeros(len(learner["open_decisions"]["actions"]), np.bool_)


def _to_format_3(trainer: State) -> None:
    """Fixed rules are one room, both kinds of network name their layers alike, and a record holds payoffs."""
    trainer.setdefault("lost", "[]")
    if "rooms" not in trainer:
        trainer["rooms"] = [{key: trainer.pop(key) for key in ("games", "games_layout")}]
    for holder in (trainer, *trainer["rooms"]):
        if league := holder.get("league"):
            totals = league["totals"] = league.pop("wins")
            totals[EXPLOITER] = league["games"][EXPLOITER] - totals[EXPLOITER] * (
                len(league["seating"].T) - 1
            )
    for learner in trainer["learners"]:
        _rename_layers(learner)
    policy = trainer["learners"][0]["policy"]
    trainer["widths"] = [
        [len(value) for name, value in policy.items() if re.fullmatch(rf"{part}\.trunk_\d\.bias", name)]
        for part in ("actor", "critic")
    ]


def _rename_layers(learner: State) -> None:
    """The optimiser knows a tensor by its place, and the actor's now all come before the critic's."""
    depth = sum(name.startswith("mlp_extractor.policy_net.") for name in learner["policy"]) // 2
    layers = {"action_net": "actor.choices", "value_net": "critic.value"}
    for layer in range(8):
        layers[f"mlp_extractor.policy_net.{2 * layer}"] = f"actor.trunk_{layer}"
        layers[f"mlp_extractor.value_net.{2 * layer}"] = f"critic.trunk_{layer}"
        layers[f"slow_actor.{2 * layer}"] = f"slow_actor.trunk_{layer}"
    layers[f"slow_actor.{2 * depth}"] = "slow_actor.choices"
    renamed = {}
    for name, value in learner["policy"].items():
        layer_name, _, tensor = name.rpartition(".")
        renamed[f"{layers.get(layer_name, layer_name.replace('action_net.', 'actor.'))}.{tensor}"] = value
    before, after = list(renamed), sorted(renamed, key=lambda name: name.partition(".")[0])
    learner["policy"] = renamed
    learner["optimizer"] = [(after.index(before[place]), state) for place, state in learner["optimizer"]]
