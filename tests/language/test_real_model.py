"""All three games with a real small model behind `transformers serve`. Run it with `-s` to see how it did."""

import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from bidzoo.envs.replay import Replay

pytestmark = pytest.mark.slow

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
RULES = {
    "paper_auction": [],
    "private_values": [],
    "presidency": ["--rule", "states=CO,UT,WY,NM,AZ", "--rule", "max_turns=6"],
}


@pytest.fixture(scope="module")
def address():
    pytest.importorskip("transformers", reason='needs `pip install "transformers[serving]"`')
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    command = [Path(sys.executable).with_name("transformers"), "serve", "--host", "127.0.0.1", "--port", port]
    with subprocess.Popen([*map(str, command), "--device", "cpu", "--dtype", "float32"]) as server:
        try:
            while server.poll() is None and not _listens(port):
                time.sleep(1)
            assert server.poll() is None
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def _listens(port):
    with socket.socket() as probe:
        return not probe.connect_ex(("127.0.0.1", port))


@pytest.mark.parametrize("game", RULES)
def test_a_real_model_plays(bidzoo, address, game, monkeypatch, tmp_path, capsys):
    monkeypatch.setenv("OPENAI_BASE_URL", address)
    report = bidzoo.json(
        *("eval", game, f"llm:{MODEL}", *RULES[game], "--against", "random", "--games", 3),
        *("--temperature", 0, "--reply-tokens", 48, "--calls-at-once", 1),
        *("--replies", tmp_path / "replies.db", "--replay", tmp_path / "game.json"),
    )
    counts, replay = report["models"][f"llm:{MODEL}"], Replay.load(tmp_path / "game.json")
    remarks = [remark for move in replay.moves for remark in move.remarks]
    with capsys.disabled():
        print("", game, report["results"], counts, *remarks[:3], sep="\n")
    assert counts["games"] == 3
    assert counts["replies"] >= 3
    assert counts["prompt_tokens"] > counts["reply_tokens"] > 0
    assert 3 * counts["forfeits"] <= counts["unreadable"] <= counts["replies"]
    assert replay.payoffs()
    assert any(remark.text for remark in remarks)
