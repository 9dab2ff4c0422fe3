"""The Paper auction's levels and heuristics under second price and all-pay, with three players.

    python benchmarks/payments.py

The champion also meets specialists, which are trained here as `bidzoo train` does by default.
"""

import argparse
from typing import Any

from champions import SEED, against_heuristics, ladder
from results import plus_minus, table, write_section

from bidzoo.agents import Agent, load_for
from bidzoo.envs import Game, make_game
from bidzoo.eval.benchmark import measure
from bidzoo.train import Config
from bidzoo.train.league.trainer import Trainer

GAMES = 12_000
DECISIONS, TRAINING_SEEDS = 1_500_000, (1, 2, 3)


def specialist(game: Game[Any], seed: int) -> Agent:
    rules = game.options.changed()
    trainer = Trainer(Config.read({"game": game.name, "rules": rules, "seed": seed, "steps": DECISIONS}))
    for _ in trainer.rollouts():
        pass
    return trainer.agent()


def against_specialists(tables: dict[str, Game[Any]]) -> str:
    rows = []
    for title, game in tables.items():
        champion = load_for("champion", game)
        for seed in TRAINING_SEEDS:
            rival = specialist(game, seed)
            both_ways = (measure(game, *pair, GAMES, SEED) for pair in ((champion, rival), (rival, champion)))
            rows.append([title, seed, *map(plus_minus, both_ways)])
    return table(["Payment", "Seed", "`champion` against two of it", "It against two champions"], rows)


def main() -> None:
    argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter).parse_args()
    tables = {f"`{payment}`": make_game("paper_auction", payment=payment) for payment in ("second", "all")}
    write_section(
        "The Paper auction's other payments",
        f"Win shares with three players, over {GAMES:,} games with the seats rotated. "
        "The fair share is 0.333.",
        against_heuristics(tables, GAMES),
        "The levels in both directions: the row's agent holds one seat, against a table of the column's.",
        *(ladder(game, title, GAMES) for title, game in tables.items()),
        f"Against a specialist from `bidzoo train paper_auction --rule payment=… --steps {DECISIONS}`:",
        against_specialists(tables),
    )


if __name__ == "__main__":
    main()
