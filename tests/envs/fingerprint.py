"""Prints a digest of many games. The tests run it in fresh processes, under different conditions."""

import hashlib
import multiprocessing
import sys

import numpy as np

from bidzoo.envs import AecGame, Batch, make_game

GAMES = {
    "paper_auction": [{}, {"players": 6, "tokens": 1000, "prizes": [100_000] * 20, "history": True}],
    "presidency": [
        {"events": {"standard": 2, "october_surprise": 1, "recount": 1, "super_tuesday": 1, "debate": 1}},
        {"players": 6, "reward": "score", "cash_cards": {7.5: 1, 100: 1}, "row_size": 51, "max_turns": 3},
    ],
}


def fingerprint(names, threads=2):
    digest, rng = hashlib.sha256(), np.random.default_rng(0)
    for name in names:
        for options in GAMES[name]:
            game = make_game(name, **options)
            batch, env = Batch(game, 3, illegal="raise", threads=threads), AecGame(game)
            batch._head_start = 1  # or so few games would not be shared among threads
            step = batch.reset(seeds=[0, 2**63, 2**64 - 1])
            for number in range(150):
                step = batch.step((rng.random(step.action_mask.shape) * step.action_mask).argmax(axis=1))
                digest.update(b"".join(field.tobytes() for field in step))
                if number % 10 == 0:
                    env.reset(seed=number, options={"position": batch.view(0)})
                    env.step(env.last()[0]["action_mask"].argmax())
                    digest.update(repr(env.position()).encode())
    return digest.hexdigest()


if __name__ == "__main__":
    games, methods = sys.argv[1].split(","), sys.argv[2:]
    print(fingerprint(games))  # which starts this process's threads before any fork
    for method in methods:
        with multiprocessing.get_context(method).Pool(1) as pool:
            print(pool.apply_async(fingerprint, [games]).get(timeout=300))
