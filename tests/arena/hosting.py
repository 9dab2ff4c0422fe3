"""What the arena's tests do as a host."""

import contextlib
import io
import shlex
import sqlite3
import sys
import time
import zipfile
from pathlib import Path

import onnx.parser

from bidzoo.agents.onnx_agent import describe
from bidzoo.cli.main import main

ROOT = Path(__file__).parents[2]
SANDBOXED = ["--limit", "move_seconds=60", "--limit", "start_seconds=120"]  # the machine may be busy
PATIENT = [*SANDBOXED, "--no-sandbox"]  # bot.py leaves its traces outside its own folder
UNTRIED = [*PATIENT, "--no-trial"]  # for entrants that are to misbehave in the season itself


def bot(mode, folder):
    return "cmd:" + shlex.join(
        [sys.executable, "-I", "-S", str(Path(__file__).with_name("bot.py")), mode, str(folder)]
    )


def bidding(amount):
    """A shell script that bids this much while it can. `amount` may be $(cat FILE)."""
    player = """import json, sys
for line in sys.stdin:
    legal, bid = json.loads(line)["legal"], "bid " + sys.argv[1]
    print(json.dumps({"action": bid if bid in legal else legal[0]}), flush=True)"""
    return f"exec {shlex.join([sys.executable, '-I', '-S', '-c', player])} {amount}\n"


def arena_arguments(db, *rest, game="paper_auction"):
    return ["arena", game, *map(str, rest), "--db", str(db)]


def arena(db, *rest, game="paper_auction"):
    """Without a sandbox. Returns the exit status."""
    workers = [] if {"--workers", "--ray"} & {*rest} else ["--workers", "1"]
    return main(arena_arguments(db, *rest, *workers, "--no-sandbox", game=game))


def sql(db, query, *parameters):
    with contextlib.closing(sqlite3.connect(db)) as connection, connection:
        return connection.execute(query, parameters).fetchall()


def games(db):
    """Every stored game, with hashes in place of ids."""
    return sql(
        db,
        "SELECT one.hash, other.hash, deal, seat, share, moves, offender, fault FROM games "
        "JOIN entrants one ON one.id = entrant JOIN entrants other ON other.id = rival ORDER BY 1, 2, 3, 4",
    )


def wait_for(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return found


def noted(path):
    """The process ids that `bot.py` wrote to a file."""
    return [int(line) for line in path.read_text().split()] if path.exists() else []


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def graph(game, body, seen=None):
    """An ONNX file, in whose `body` `even` is the policy of `random`."""
    actions = game.action_count
    model = onnx.parser.parse_model(
        f"""<ir_version: 8, opset_import: ["": 15]>
        policy (float[N, {seen or game.observation_size}] observation, float[N, {actions}] action_mask)
            => (float[N, {actions}] probabilities) {{
            axes = Constant <value_ints = [1]> ()
            total = ReduceSum (action_mask, axes)
            even = Div (action_mask, total)
            {body} }}"""
    )
    describe(model, game)
    return model.SerializeToString()


def evenly(game):
    return graph(game, "probabilities = Identity (even)")


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def write(folder, files):
    """Text or bytes, by relative path. Returns the folder."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder
