"""The tutorial works as it is written, but with less training and a smaller best response."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs" / "tutorial.md"
SHORTER = {
    "--minutes 2": "--steps 2000 --games 30 --set tables=64",
    "paper_auction bidders:Triple": "paper_auction bidders:Triple --games 30",
    "--table": "--games 30 --table",
    "runs/first --gap 0.01": "bidders:Triple --gap 0.01 --rule tokens=6 --rule prizes=1,2",
}


def test_from_an_environment_to_an_exported_opponent(bidzoo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path, str(tmp_path)])
    monkeypatch.delitem(sys.modules, "bidders", raising=False)
    text, printed = PAGE.read_text("utf-8"), {}
    for long, short in SHORTER.items():
        assert long in text
        text = text.replace(long, short)
    for language, code in re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL):
        if language == "bash":
            _, command, *words = shlex.split(code)
            printed[command] = bidzoo(command, *words).out
        elif language == "js":
            Path("ask.mjs").write_text(code)
            printed["node"] = subprocess.check_output(["node", "ask.mjs"], text=True)
        elif module := re.match(r"# (\w+\.py)", code):
            Path(module[1]).write_text(code)
        else:
            exec(code, {})
    del sys.modules["bidders"]
    assert "bidders:Triple + champion" in " ".join(printed["eval"].split())
    assert "Win share" in printed["exploit"]
    assert Path("bids.png").read_bytes().startswith(b"\x89PNG")
    assert 0 <= int(printed["node"].removeprefix("bid ")) <= 30
