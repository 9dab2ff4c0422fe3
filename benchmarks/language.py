"""How much quicker `bidzoo eval` is with many calls at once, and how long Presidency's prompts get."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from results import table, write_section

from bidzoo.agents import load_for
from bidzoo.envs import presidency_v0

sys.path.append(str(Path(__file__).parents[1] / "tests" / "language"))
from scripted import Server, sensible

REPLY_SECONDS = 0.5
RUNS = {
    "The Paper auction, 96 games": "paper_auction --games 96",
    "Presidency, 24 games of 12 turns": "presidency --games 24 --rule max_turns=12",
}


def timed_eval(words: str, calls_at_once: int) -> tuple[float, int]:
    """The whole command's seconds, and its calls."""
    command = [
        sys.executable,
        "-m",
        "bidzoo.cli",
        "eval",
        *words.split(),
        "llm:scripted",
        "--against",
        "easy",
    ]
    with Server(lambda prompt: time.sleep(REPLY_SECONDS) or sensible(prompt)) as server:
        with tempfile.TemporaryDirectory() as folder:
            named = {"OPENAI_BASE_URL": server.address, "OPENAI_API_KEY": "", "NO_PROXY": "127.0.0.1"}
            flags = ["--calls-at-once", str(calls_at_once), "--replies", f"{folder}/replies.db", "--json"]
            began = time.perf_counter()
            done = subprocess.run([*command, *flags], env=os.environ | named, capture_output=True, check=True)
        return time.perf_counter() - began, json.loads(done.stdout)["models"]["llm:scripted"]["replies"]


def prompt_lengths(players: int, games: int) -> list[int]:
    env, lengths, rng = presidency_v0.text_env(players=players), [], np.random.default_rng(0)
    expert = load_for("expert", env.game)
    for seed in range(games):
        env.reset(seed=seed)
        while (snapshot := env.snapshot()).seat >= 0:
            lengths.append(len(env.last()[0]))
            action = expert.act(snapshot.observation(), rng)
            env.step(next(name for name, legal in snapshot.legal_actions().items() if legal == action))
    return lengths


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=10, help="whose prompts are measured")
    games, speeds, sizes = parser.parse_args().games, [], []
    for title, words in RUNS.items():
        timed_eval(words, 512)  # compiles
        (one, calls), (many, _) = timed_eval(words, 1), timed_eval(words, 16)
        speeds.append([title, calls, f"{one:.1f} s", f"{many:.1f} s", f"{one / many:.1f}"])
    for players in (3, 6):
        lengths = prompt_lengths(players, games)
        sizes.append([players, f"{np.mean(lengths):,.0f}", f"{max(lengths):,}"])
    write_section(
        "Language models",
        f"The whole of `bidzoo eval` against `easy`, with a server that takes {REPLY_SECONDS} s a reply.",
        table(["Run", "Calls", "One at a time", "16 at once", "Times as quick"], speeds),
        f"The characters of a Presidency prompt, over every decision of {games} games between experts.",
        table(["Players", "Mean", "Longest"], sizes),
        timed=True,
    )


if __name__ == "__main__":
    main()
