"""What we say we run on. The slow tests download libraries into environments of their own."""

import json
import re
import subprocess
import sys
import tomllib
import urllib.request
import venv

import pytest
from packaging.specifiers import SpecifierSet

from .test_install import REPO, checkout, run, wheel  # noqa: F401

PROJECT = tomllib.loads((REPO / "pyproject.toml").read_text())["project"]
PLAY = """
from bidzoo.envs import presidency_v0
env = presidency_v0.env(render_mode="rgb_array", max_turns=2)
env.reset(seed=0)
for agent in env.agent_iter():
    seen, _, over, *_ = env.last()
    env.step(None if over else seen["action_mask"].argmax())
print(env.position()["turn"], env.render().ndim)
"""


@pytest.mark.parametrize("name", ["environments", "table"])
def test_a_light_install_takes_the_same_ranges_as_the_full_one(name):
    lines = (REPO / "requirements" / f"{name}.txt").read_text().splitlines()
    assert {line for line in lines if line[0] not in "#-"} < set(PROJECT["dependencies"])


@pytest.mark.parametrize("minor", range(10, 17))
def test_the_makefile_accepts_the_pythons_that_pip_does(minor):
    check = re.search(r"-c '(import sys; .*)'", (REPO / "Makefile").read_text())[1]
    pretended = check.replace("sys.version_info", f"(3, {minor}, 0)")
    accepted = subprocess.run([sys.executable, "-S", "-c", pretended], capture_output=True).returncode == 0
    assert accepted == (f"3.{minor}.0" in SpecifierSet(PROJECT["requires-python"]))


@pytest.fixture
def installed(wheel, tmp_path):  # noqa: F811
    """Installs some requirements and then bidzoo without its own, and gives the folder of programs."""

    def install(*requirements):
        venv.create(tmp_path / "venv", with_pip=True, symlinks=True)
        programs = tmp_path / "venv" / "bin"
        run(programs / "pip", "install", "--quiet", "--no-compile", *requirements, cwd=REPO)
        run(programs / "pip", "install", "--quiet", "--no-deps", wheel, cwd=tmp_path)
        return programs

    return install


def complaint(programs, *command):
    done = subprocess.run([programs / "bidzoo", *command], cwd=programs, capture_output=True, text=True)
    assert (done.returncode, "Traceback" in done.stderr) == (2, False)
    return done.stderr


@pytest.mark.slow
def test_the_environments_alone(installed, tmp_path):
    programs = installed("-c", "constraints.txt", "-r", "requirements/environments.txt")
    assert run(programs / "python", "-c", PLAY, cwd=tmp_path).split() == ["2", "3"]
    assert "which is not installed" in complaint(programs, "serve")


@pytest.mark.slow
def test_the_server_and_the_table_alone(installed, tmp_path):
    programs = installed("-c", "constraints.txt", "-r", "requirements/table.txt")
    for command, page in (("serve", "/v1/agents"), ("play", "/api/setup")):
        words = [
            programs / "bidzoo",
            command,
            "paper_auction",
            "--port",
            "0",
            *["--no-browser"] * (command == "play"),
        ]
        with subprocess.Popen(words, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as server:
            try:
                address = re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())[0]
                with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
                    address + page
                ) as reply:
                    assert "medium" in reply.read().decode()
            finally:
                server.terminate()
    assert "which is not installed" in complaint(programs, "train", "paper_auction", "--out", "run")


@pytest.mark.slow
def test_the_lowest_versions_that_we_allow_run_the_main_job(installed, tmp_path):
    programs = installed(
        *(re.sub(r">=([\d.]+)(,<[\d.]+)?", r"==\1", each) for each in PROJECT["dependencies"])
    )
    bidzoo = programs / "bidzoo"
    run(bidzoo, "train", "paper_auction", "--out", "run", "--steps", "20000", "--games", "30", cwd=tmp_path)
    run(bidzoo, "arena", "paper_auction", "run", "champion", "--db", "a.db", "--deals", "5", cwd=tmp_path)
    board = json.loads(run(bidzoo, "leaderboard", "--db", "a.db", "--html", "a.html", "--json", cwd=tmp_path))
    assert [(entry["games"], entry["faults"]) for entry in board["entries"]] == [(30, 0)] * 2
    run(bidzoo, "export", "paper_auction", "run", "--out", "bot.mjs", cwd=tmp_path)
    large_budget = (
        "from sb3_contrib import MaskablePPO; from bidzoo.train import vec_env;"
        "env = vec_env('paper_auction', 64, 'random', tokens=1000, seed=0);"
        "print(MaskablePPO('MlpPolicy', env, n_steps=32, batch_size=512, seed=0).learn(8192).num_timesteps)"
    )
    assert run(programs / "python", "-c", large_budget, cwd=tmp_path).strip() == "8192"
