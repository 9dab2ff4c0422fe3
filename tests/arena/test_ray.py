import importlib.util
import json
import os
import signal
import subprocess
import sys
import tempfile

import pytest

from . import ray_cluster
from .hosting import UNTRIED, arena, arena_arguments, bot, games, is_alive, noted, wait_for, write

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def cluster():
    """The address, and the environment for a driver."""
    if not importlib.util.find_spec("ray"):
        pytest.skip("Ray is not installed")
    with tempfile.TemporaryDirectory(prefix="ray") as home:  # short, since it holds Unix sockets
        environment = os.environ | ray_cluster.environment(home)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(
            [sys.executable, ray_cluster.__file__], env=environment, text=True, **pipes
        ) as head:
            yield next(line.split()[1] for line in head.stdout if line.startswith("address ")), environment
            head.communicate()


def drive(cluster, *arguments):
    return subprocess.Popen([sys.executable, *arguments], env=cluster[1], stdout=subprocess.PIPE, text=True)


def test_ray_stores_the_same_games_though_a_worker_is_killed(cluster, tmp_path):
    entrants = [
        "random",
        "expert",
        "easy",
        f"bot={bot('trap', tmp_path)}",
        "--deals",
        4,
        "--seed",
        7,
        *UNTRIED,
    ]
    assert arena(tmp_path / "one.db", *entrants) == 0
    (tmp_path / "trap").touch()
    with drive(
        cluster, "-m", "bidzoo.cli", *arena_arguments(tmp_path / "ray.db", *entrants, "--ray", cluster[0])
    ) as run:
        os.kill(wait_for(lambda: noted(tmp_path / "worker"))[0], signal.SIGKILL)
        assert run.wait() == 0
    assert games(tmp_path / "ray.db") == games(tmp_path / "one.db")
    assert not any(map(is_alive, noted(tmp_path / "pids")))


def test_no_worker_imports_an_entry_from_the_working_folder(cluster, tmp_path):
    entries = write(tmp_path / "entries", {"gymnasium.py": f"open({str(tmp_path / 'ran')!r}, 'w')"})
    arguments = arena_arguments(tmp_path / "ray.db", "random", "paced", "--deals", 1, "--ray", cluster[0])
    command = [sys.executable, "-P", "-m", "bidzoo.cli", *arguments]
    assert subprocess.run(command, env=cluster[1], cwd=entries).returncode == 0
    assert not (tmp_path / "ran").exists()


MAPPING = """
import json, sys, time
from bidzoo.envs import InputError
from bidzoo.support.cluster import map_on_ray

def node(_):
    import ray
    time.sleep(1)
    return ray.get_runtime_context().get_node_id()

def refuse(number):
    raise InputError(f"Not {number}.")

nodes = set(map_on_ray(sys.argv[1], node, range(12)))
try:
    list(map_on_ray(sys.argv[1], refuse, [4]))
except InputError as error:
    print(json.dumps([len(nodes), str(error)]))
"""


def test_both_nodes_work_and_a_refusal_comes_back_as_it_was(cluster):
    assert json.loads(drive(cluster, "-c", MAPPING, cluster[0]).communicate()[0]) == [2, "Not 4."]


def test_training_over_seeds_on_ray_gives_the_agents_of_training_here(cluster, tmp_path):
    tiny = ["train", "paper_auction", "--rule", "tokens=5", "--steps", "2000", "--games", "3"]
    away = [*tiny, "--seeds", "1", "2", "--ray", cluster[0], "--out", str(tmp_path)]
    for arguments in (away, [*tiny, "--seed", "2", "--out", str(tmp_path / "here")]):
        with drive(cluster, "-m", "bidzoo.cli", *arguments) as run:
            run.communicate()
        assert run.returncode == 0
    first, second, here = (
        (tmp_path / run / "agent.onnx").read_bytes() for run in ("seed_1", "seed_2", "here")
    )
    assert first != second == here
