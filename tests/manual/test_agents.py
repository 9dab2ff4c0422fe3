import re
import shlex
import sys
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"


def test_the_examples_run_in_the_order_given(bidzoo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path, str(tmp_path)])
    names, reports = {}, []
    text = "".join((DOCS / page).read_text("utf-8") for page in ("agents.md", "measuring.md"))
    for language, code in re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL):
        if language == "bash":
            reports.append(bidzoo.json(*shlex.split(code)[1:]))
        elif module := re.match(r"# (\w+\.py)", code):
            (tmp_path / module[1]).write_text(code)
        else:
            exec(code, names)
    first, *_, last = reports[0]["results"][0]["by_game"]
    assert last > first + 0.5
    assert len(names["actions"]) >= 300 * 5
    assert bidzoo.json("eval", "paper_auction", "bidders:all_in", "--games", 3)["style"]["prizes_won"] >= 1
