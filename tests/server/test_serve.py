"""The `bidzoo serve` command."""

import re
import signal
import subprocess
import sys

import httpx
import pytest

from bidzoo.agents import load
from bidzoo.envs import make_game
from bidzoo.play.frontends.server import running
from bidzoo.play.frontends.server.app import create_app
from bidzoo.play.frontends.server.catalogue import Catalogue

from .serving import in_background

OPENING = {"game": "paper_auction", "seat": 0, "view": {"prize": 3}, "explain": True}


@pytest.mark.skipif(sys.platform != "linux", reason="forks workers")
@pytest.mark.parametrize(("ending", "code"), [("SIGINT", 0), ("SIGKILL", -9)])
def test_serves_a_run_on_loopback_and_leaves_no_worker_behind(tmp_path, ending, code):
    (tmp_path / "monday").mkdir()
    (tmp_path / "monday/agent.onnx").write_bytes(load("easy", "paper_auction").content)
    command = [sys.executable, "-m", "bidzoo.cli", "serve", "paper_auction", "monday", "dice=random"]
    command += ["--port=0", "--workers=3"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as server:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline().decode())[0]
            with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
                assert [offer["agent"] for offer in client.get("/v1/agents").json()] == ["monday", "dice"]
                assert client.post("/v1/act", json=OPENING).json()["agent"] == "monday"
                assert client.post("/v1/act", json=OPENING | {"agent": "champion"}).status_code == 422
            server.send_signal(signal.Signals[ending])
            _, errors = server.communicate(timeout=120)  # the pipes close only when every worker has gone
            assert server.returncode == code
            assert b"Traceback" not in errors
        finally:
            server.kill()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["chess"], "Unknown game 'chess'"),
        (["presidency", "champoin"], "did you mean 'champion'?"),
        (["presidency", "easy", "Easy=random"], "Two agents are called 'Easy'"),
        (["--rule", "players=4"], "a request carries its own"),
        (["presidency", "random", "--allow-origin", "localhost"], "An origin is a scheme"),
        (["--port", "70000"], "from 0 to 65,535"),
    ],
)
def test_refusals_name_the_cause(bidzoo, arguments, cause):
    assert cause in bidzoo.refusal("serve", *arguments)


def test_a_busy_port_is_named(bidzoo):
    with running.listen(running.LOOPBACK, 0) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is in use" in bidzoo.refusal("serve", "presidency", "random", "--port", port)


def test_a_faulty_agent_is_not_blamed_on_the_request(tmp_path, monkeypatch):
    (tmp_path / "faulty.py").write_text("def agent(observations, masks):\n    return masks * 7\n")
    monkeypatch.syspath_prepend(tmp_path)
    catalogue = Catalogue()
    catalogue.add("mine=faulty:agent", make_game("paper_auction"))
    with in_background(create_app(catalogue)) as url:
        reply = httpx.post(f"{url}/v1/act", json=OPENING, trust_env=False, timeout=300)
    assert reply.status_code == 502
    assert "The agent mine did not answer with probabilities" in reply.json()["detail"]
