"""examples/frontend, played by clicks."""

import re
import shutil
from pathlib import Path

import pytest
from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from ..server.serving import in_background

PAGE = Path(__file__).parents[2] / "examples/frontend/index.html"


@pytest.fixture
def site(tmp_path):
    shutil.copy(PAGE, tmp_path)
    app = FastAPI()
    app.mount("/", StaticFiles(directory=tmp_path, html=True))
    with in_background(app) as url:
        yield url


def test_a_whole_game_needs_only_the_page_and_the_module(page, site, shipped, tmp_path):
    shutil.copy(shipped("presidency").module, tmp_path / "champion.mjs")
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    page.emulate_media(reduced_motion="reduce")
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(site)

    page.select_option("#amount", "bid 40")  # all that anyone has, so Nevada is ours
    page.click("#bid")
    while (
        control := page.locator("#pass:enabled, #bid:enabled, #again:visible").last
    ).inner_text() != "Play again":
        control.click()

    sales = page.locator("#log li").all_inner_texts()
    assert len(sales) == 11
    assert sales[-1] == "You won Nevada at $40M, and paid $40M."
    assert any(sale.startswith(("Ada won", "Boz won")) for sale in sales)
    assert re.fullmatch(r".+ won the West with \d+ votes", page.inner_text("#headline"))
    assert fetched == [f"{site}/", f"{site}/champion.mjs"]
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_without_the_module_the_page_says_what_it_needs(page, site):
    page.goto(site)
    assert page.is_visible("text=This page needs champion.mjs")
    assert page.is_hidden("#game")
