"""How near `bidzoo train private_values` comes to the equilibrium, with default settings and three seeds."""

import argparse
from typing import Any, NamedTuple

from results import table, write_section

from bidzoo.solve import best_response
from bidzoo.support.workers import map_on_cores
from bidzoo.train import Config
from bidzoo.train.league.config import as_flag
from bidzoo.train.league.trainer import Trainer

SEEDS = (0, 1, 2)
USUAL = [{"payment": payment} for payment in ("first", "second", "all")]
OTHER_SIZES = [
    {"payment": payment, **size}
    for size in ({"players": 2}, {"players": 6}, {"top": 1000})
    for payment in ("first", "second")
]
HARDER = [
    {"payment": "first", "items": 2},
    {"payment": "second", "items": 2},
    {"payment": "first", "reserve": 50},
    {"payment": "first", "players": 2, "top": [100, 50]},
]


class Run(NamedTuple):
    steps: int
    loss: float
    distance: float
    revenue: float


def trained(job: tuple[int, dict[str, Any]]) -> tuple[int, Run]:
    place, document = job
    trainer = Trainer(Config.read(document))
    for _ in trainer.rollouts():
        pass
    found, top = best_response(trainer.agent()), trainer.config.game.result_kind.unit
    run = Run(trainer.steps, found.utility_loss / top, found.distance / top, found.revenue)
    print(document, run, flush=True)
    return place, run


def row(rules: dict[str, Any], minutes: float, runs: list[Run]) -> list[str]:
    def each(field: str, digits: int) -> str:
        return ", ".join(f"{getattr(run, field):.{digits}f}" for run in runs)

    flags = " ".join(f"{name}={as_flag(value)}" for name, value in rules.items())
    steps = f"{sum(run.steps for run in runs) / len(runs) / 1e6:.0f} M"
    return [f"`{flags}`", f"{minutes:g}", steps, each("loss", 5), each("distance", 3), each("revenue", 1)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=1, help="for one item, like seats and no reserve")
    parser.add_argument("--harder-minutes", type=float, default=5, help="for the other rules")
    parser.add_argument("--workers", type=int, default=1, help="runs at once; each needs a free core")
    args = parser.parse_args()

    cases = [(rules, args.minutes) for rules in USUAL + OTHER_SIZES]
    cases += [(rules, args.harder_minutes) for rules in HARDER]
    documents = [
        {"game": "private_values", "rules": rules, "minutes": minutes, "seed": seed}
        for rules, minutes in cases
        for seed in SEEDS
    ]
    done = dict(map_on_cores(args.workers, trained, list(enumerate(documents))))
    runs = (done[place] for place in range(len(documents)))
    write_section(
        "Learning the equilibrium of Private values",
        "`bidzoo train private_values` from scratch, on one core, with default settings and the seeds 0, 1 "
        "and 2. There are three players and `top` is 100, unless the rules say otherwise. Every figure is "
        "exact, for a table of the trained agent. The utility loss and the root mean square distance from "
        "the known bids are shares of `top`, and the distance includes the agent's own randomness.",
        table(
            ["Rules", "Minutes", "Decisions", "Utility loss", "Distance", "Revenue"],
            [row(rules, minutes, [next(runs) for _ in SEEDS]) for rules, minutes in cases],
        ),
        timed=True,
    )


if __name__ == "__main__":
    main()
