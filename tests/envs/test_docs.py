"""The manual's examples run, and its tables name every option and element."""

import json
import re
from pathlib import Path

import pytest

from bidzoo.envs import GAMES, make_game

from .playing import is_over, started

DOCS = Path(__file__).parents[2] / "docs"
WITH_A_PAGE = [name for name in GAMES if (DOCS / f"{name}.md").exists()]


def blocks(page, language):
    found = re.findall(rf"```{language}\n(.*?)```", (DOCS / f"{page}.md").read_text("utf-8"), re.DOTALL)
    assert found
    return found


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("page", ["environments", "open_spiel", *WITH_A_PAGE])
def test_the_code_runs(page):
    for code in blocks(page, "python"):
        exec(code, {})


@pytest.mark.parametrize("name", WITH_A_PAGE)
def test_the_positions_load(name):
    for position in blocks(name, "json"):
        assert not is_over(started(name, json.loads(position)))


@pytest.mark.parametrize("name", WITH_A_PAGE)
def test_every_option_field_and_element_is_described(name):
    page, game = (DOCS / f"{name}.md").read_text("utf-8"), make_game(name)
    game = make_game(name, **dict.fromkeys(game.options.observation_only, True))
    for word in (*game.options.as_json(), *game.position_fields):
        assert f"| `{word}" in page
    listed = re.findall(r"`([\w.]+)`", page.partition("## Observation")[2].partition("## Actions")[0])
    patterns = [re.sub("[A-Z]+", ".+", ".+" + word if word[0] == "." else word) for word in listed]
    assert [
        element for element in game.observation_names if not re.fullmatch("|".join(patterns), element)
    ] == []
