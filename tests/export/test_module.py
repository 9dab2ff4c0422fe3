"""The exported module as a frontend developer meets it."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from bidzoo.envs import make_game

ROOT = Path(__file__).parents[2]
USES = {
    "presidency": """
        const short: View = { players: [{}, { cash: 40 }, {}], auction: { state: "CO", question: "hard" } };
        const votes: number = about.board["CO"].votes;
        // @ts-expect-error
        act({ players: [], auction: { state: "CO", phase: "sell" } }, 0);
    """,
    "paper_auction": """
        const short: View = { prize: 3 };
        const prizes: number[] = about.rules.prizes;
        // @ts-expect-error
        act({ prize: 3 }, 0, { legal: ["pass"] });
    """,
}


def test_act_draws_each_action_as_often_as_its_probability(shipped, ask_module):
    exported, tickets = shipped("paper_auction"), [0, *((np.arange(500) + 0.5) / 500), 1 - 2**-53]
    (answer,) = ask_module(exported, [{"view": {"prize": 4}, "seat": 1, "tickets": tickets}])
    shares = {name: answer["drawn"].count(name) / len(tickets) for name in answer["names"]}
    assert shares == pytest.approx(answer["probabilities"], abs=0.006)
    assert all(answer["probabilities"][name] > 0 for name in answer["drawn"])


def test_wrong_calls_are_explained(shipped, ask_module):
    calls = [
        ({"view": '{"prize": 3}', "seat": 0}, "view must be an object"),
        ({"view": {"prize": 3}}, "seat must be a whole number from 0 to 2, not undefined."),
        ({"view": {"prize": 3, "players": [{}] * 4}, "seat": 0}, "export one with --rule players=4"),
        (
            {"view": {"prize": 3}, "seat": 0, "only": ["bid 31"]},
            "allows only bid 0, bid 1, bid 2, …, bid 30.",
        ),
        ({"view": {"prize": 3}, "seat": 0, "tickets": [1]}, "options.random returns must be"),
    ]
    answers = ask_module(shipped("paper_auction"), [call for call, _ in calls])
    for (_, cause), answer in zip(calls, answers, strict=True):
        assert cause in answer["error"]


def test_a_large_perceptron_fits_in_a_megabyte(untrained):
    exported = untrained(make_game("presidency", players=4), hidden=(256, 256))
    assert sum(weights.size for weights, _ in exported.agent.network().layers) > 168_000
    assert exported.module.stat().st_size < 1_000_000


def test_the_module_stands_alone_and_holds_no_path(untrained, tmp_path):
    text = untrained(make_game("presidency")).module.read_text("utf-8")
    assert not re.search(r"^import |\brequire\(|\bfetch\(", text, re.MULTILINE)
    assert '"agent":"mine"' in text
    assert tmp_path.name not in text


@pytest.mark.parametrize("game", ["paper_auction", "presidency"])
def test_the_types_fit_real_views_and_catch_mistakes(shipped, node, npm_packages, game):
    exported = shipped(game)
    script = exported.module.with_name("use.mts")
    script.write_text(f"""
        import {{ about, act, legalActions, observe, probabilities, ViewError }} from "./bot.mjs";
        import type {{ Action, About, View }} from "./bot.mjs";
        const views: View[] = {json.dumps([case["view"] for case in exported.cases[:60]])};
        const told: About = {node("--input-type=module", "-e", about_of(exported))};
        const action: Action = act(views[0], 0, {{ legal: legalActions(views[0], 0), random: Math.random }});
        const chance: number = probabilities(views[0], 0)[action];
        const seen: Float32Array = observe(views[0], 0).observation;
        const error: Error = new ViewError("");
        {USES[game]}
    """)
    options = "--strict", "--noEmit", "--module", "nodenext", "--lib", "es2022"
    assert node(npm_packages / "typescript/bin/tsc", *options, script.name, cwd=script.parent) == ""


def about_of(exported):
    return f'import {{ about }} from "{exported.module.as_uri()}"; console.log(JSON.stringify(about));'


def test_the_manual_s_first_bid_runs(shipped, node, tmp_path):
    code = re.search(r"```js\n(.*?)```", (ROOT / "docs/frontends.md").read_text("utf-8"), re.DOTALL)[1]
    shutil.copy(shipped("presidency").module, tmp_path / "champion.mjs")
    (tmp_path / "first.mjs").write_text(code, "utf-8")
    assert re.fullmatch(r"pass|bid [\d.]+", node("first.mjs", cwd=tmp_path).splitlines()[0])
