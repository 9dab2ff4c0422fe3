"""A committed game each, so that any change of rules, chance, observations or format shows as a diff.

After a deliberate change, raise the game's version and rewrite them with
`REWRITE_PLAYTHROUGHS=1 pytest -k playthrough`.
"""

import hashlib
import json
import os
from pathlib import Path

import pytest

from bidzoo.envs import AecGame, make_game

from .playing import decisions, restarted

FOLDER = Path(__file__).parent / "playthroughs"

pytestmark = pytest.mark.parametrize("name", sorted(path.stem for path in FOLDER.glob("*.txt")))


def playthrough(name):
    """Under the options of the file's first line. One that was added later has its default."""
    heading = (FOLDER / f"{name}.txt").read_text().splitlines()[0]
    game = make_game(name, **json.loads(heading.removeprefix("options: ")))
    env = AecGame(game, render_mode="ansi", illegal="raise")
    env.reset(seed=1)
    lines, turn = [heading, *env.observation_names], None
    for action in decisions(env, 1):
        agent, position = env.agent_selection, env.position()
        if turn != (turn := position.get("turn", position.get("prize"))):
            lines += ["", f"position: {json.dumps(position)}"]
        names = {number: move for move, number in env.legal_actions(agent).items()}
        digest = hashlib.sha256(env.state().astype("<f4").tobytes()).hexdigest()[:8]
        lines.append(f"{agent}: {names[action]} (id {action} of {len(names)} legal; observations {digest})")
    return env, "\n".join([*lines, "", env.render(), f"rewards: {env.rewards}", ""])


def test_the_playthrough_has_not_drifted(name):
    path, (_, text) = FOLDER / f"{name}.txt", playthrough(name)
    if os.environ.get("REWRITE_PLAYTHROUGHS"):
        path.write_text(text)
    assert text.splitlines() == path.read_text().splitlines()


def test_the_stored_positions_still_load(name):
    env, _ = playthrough(name)
    lines = (FOLDER / f"{name}.txt").read_text().splitlines()
    stored = [json.loads(line.removeprefix("position: ")) for line in lines if line.startswith("position: ")]
    assert len(stored) >= 5
    assert [restarted(env, position).position() for position in stored] == stored
