"""bidzoo as users install it: from a wheel or a git URL, and run beside their own envs/ and train.py."""

import json
import os
import shutil
import site
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

REPO = Path(__file__).parents[2]
PACKAGES = ("agents", "cli", "envs", "eval", "play", "solve", "support", "train")
# The dependencies and the build tools are this environment's, so nothing is downloaded.
OFFLINE = ("--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir")


def run(*command, cwd):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A repository of the working tree, so that a build leaves nothing in the real one."""
    folder = tmp_path_factory.mktemp("checkout")
    for package in PACKAGES:
        shutil.copytree(REPO / package, folder / package, ignore=shutil.ignore_patterns("__pycache__"))
    for file in REPO.iterdir():
        if file.is_file() and file.name != ".git":
            shutil.copy(file, folder)
    git = ("git", "-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false")
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Everything"]):
        run(*git, *arguments, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(checkout, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "pip", "wheel", *OFFLINE, checkout, cwd=folder)
    (built,) = folder.glob("*.whl")
    return built


@pytest.fixture
def git_url(checkout):
    return f"git+{checkout.as_uri()}"


def test_the_wheel_holds_every_file_under_one_namespace(checkout, wheel):
    tracked = run("git", "ls-files", *PACKAGES, cwd=checkout).splitlines()
    with zipfile.ZipFile(wheel) as archive:
        shipped = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert shipped == {f"bidzoo/{name}" for name in tracked}
    assert {f"bidzoo/{package}/py.typed" for package in PACKAGES} <= shipped


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git_url"])
def test_train_and_eval_work_beside_a_users_own_modules(source, request, tmp_path):
    home, project = tmp_path / "venv", tmp_path / "project"
    venv.create(home, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", {"base": home, "platbase": home})
    python, bidzoo = (Path(paths["scripts"], program) for program in ("python", "bidzoo"))
    # A folder named in a .pth file lends its packages, but not its editable install of bidzoo.
    Path(paths["purelib"], "dependencies.pth").write_text("\n".join(site.getsitepackages()))
    (project / "envs").mkdir(parents=True)
    for own in ("envs/__init__.py", "train.py", "agents.py"):
        (project / own).write_text("raise SystemExit('The wrong module was imported.')")

    run(python, "-m", "pip", "install", *OFFLINE, "-I", request.getfixturevalue(source), cwd=tmp_path)

    origin = run(python, "-c", "import bidzoo.envs; print(bidzoo.envs.__file__)", cwd=project)
    assert Path(origin.strip()).is_relative_to(home)
    run(bidzoo, "train", "paper_auction", "--out", "run", "--steps", "2000", "--games", "30", cwd=project)
    for command, agent in (([bidzoo], "run/agent.onnx"), ([python, "-m", "bidzoo.cli"], "champion")):
        arguments = ("eval", "paper_auction", agent, "--against", "random", "--games", "30", "--json")
        (result,) = json.loads(run(*command, *arguments, cwd=project))["results"]
        assert (result["against"], result["games"]) == ("random", 30)
        assert 0 < result["win_share"] <= 1
