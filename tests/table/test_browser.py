"""Whole games in headless Chromium, and the viewer in a plain folder."""

import re

import pytest
from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles
from playwright.sync_api import expect

from bidzoo.envs.presidency_v0.questions import Question
from bidzoo.envs.replay import Replay
from bidzoo.play.table.app import replay_app
from bidzoo.play.table.viewer import viewer_files, viewer_json

from .browsing import PHONE
from .conftest import RIVALS_MISS, SAMPLES


@pytest.mark.parametrize(
    "settings",
    [
        pytest.param({"states": ["AZ", "CO", "KS", "NM", "UT"], **RIVALS_MISS}, id="five states"),
        pytest.param({"states": None, "level": "hard"}, id="standard", marks=pytest.mark.slow),
    ],
)
def test_a_whole_game_of_presidency_by_clicks(page, visitor, house, clock, right_answers, tmp_path, settings):
    visitor.sit(house(**settings))
    told, timed_out = "", False
    while (kind := visitor.prompt()) != "over":
        told += page.inner_text("#log")
        if kind == "pick":
            page.locator(".map .label.offered .code").first.click()
        elif kind == "ask":
            page.locator("#prompt .choice").last.click()
        elif kind == "call":
            visitor.click("Challenge")
        elif kind == "answer":
            if not timed_out and page.inner_text("#prompt h2") == "Your question":
                clock.now += 31  # so the right answer comes too late
                timed_out = True
            answer = right_answers[page.inner_text(".question .text")]
            page.get_by_role("button", name=answer, exact=True).click()
        else:
            visitor.click("Higher")
            page.locator("[data-action=bid]").click()
    told += page.inner_text("#log")
    for event in ("You challenged and got it right", "Out of time", "and missed", " owed. Paid the bank"):
        assert event in told
    expect(page.get_by_role("dialog")).to_contain_text("Where you overpaid")
    with page.expect_download() as download:
        page.get_by_role("dialog").get_by_role("link", name="Save replay").click()
    download.value.save_as(tmp_path / "game.json")
    [winner] = Replay.load(tmp_path / "game.json").winners()
    assert page.inner_text("#dialog-title") == f"{['You', 'Fox', 'Owl'][winner]} won"


@pytest.mark.slow
def test_a_paper_auction_against_rivals_who_remember_through_play_again(page, visitor, house):
    made = house("paper_auction", level="adaptive", prizes=[1, 2, 3])
    made.warm_up()
    visitor.sit(made)
    visitor.click("Hint")
    expect(page.locator(".advice")).to_contain_text("would")
    noticed = []
    for _ in range(2):
        visitor.until("over")
        noticed.append(visitor.text("dialog section"))
        visitor.click("Play again")
        visitor.click("Take your seat")
        expect(page.locator("#heading")).to_have_text("Prize 1 of 3")
    assert [re.search(r"(\d) of your ", text)[1] for text in noticed] == ["3", "6"]


def test_bids_turn_over_together_and_a_reload_keeps_the_game(page, visitor, house):
    visitor.sit(house("paper_auction"))
    expect(page.locator(".slip.sealed")).to_have_count(3)
    visitor.set_pace("Normal")
    page.get_by_label("Amount").fill("30")
    visitor.click("Bid 30")
    expect(page.locator(".slip.open")).to_have_count(3)
    visitor.prompt()
    before = page.inner_text("main")
    page.reload()
    visitor.prompt()
    assert page.inner_text("main") == before


@pytest.mark.slow
def test_presidency_by_keyboard_alone_on_a_narrow_screen(page, visitor, house):
    page.set_viewport_size(PHONE)
    visitor.sit(house(states=["CO", "NM", "UT"], players=6))
    while (kind := visitor.prompt()) != "over":
        assert visitor.fits()
        visitor.press(*{"call": ["p"], "bid": ["ArrowRight", "Enter"], "sealed": ["Enter"]}.get(kind, ["1"]))
    owners = page.locator(".map .label.owned .owner").all_text_contents()
    assert owners
    assert set(owners) <= set("★▲●■◆✚")


def test_a_question_that_is_left_alone_times_out_and_its_markup_stays_text(page, visitor, house, clock):
    markup = '<img src=x onerror="throw 1"><b>Who?</b>'
    questions = [Question("history", "hard", markup, "<i>A</i>", ("&amp;", "</button>"))]
    visitor.sit(house(questions=questions, seconds=1, accuracy=100, events={"standard": 1}))
    visitor.until("answer")
    expect(page.locator(".question .text")).to_have_text(markup)
    expect(page.get_by_role("button", name="</button>")).to_be_visible()
    clock.now += 2
    page.clock.run_for(2_000)
    expect(page.locator("#log")).to_contain_text(f"Out of time. {markup} Answer: <i>A</i>.")
    assert not page.locator("img").count()


@pytest.mark.slow
def test_a_game_with_no_story_is_played_and_watched(page, visitor, house):
    kept = []
    visitor.sit(house("goofspiel", cards=3, keep=kept.append))
    visitor.press("3", "Enter")
    expect(page.locator("#log")).to_contain_text("You: bid 3")
    visitor.until("over")
    visitor.open(replay_app(kept[0]))
    expect(page.locator("pre")).to_contain_text("Hand: 1 2 3")
    visitor.step_to("Game over")
    expect(page.locator("#log")).to_contain_text("Person: bid 3")


def test_the_viewer_plays_from_a_plain_folder_that_holds_no_seed(page, visitor, tmp_path):
    replay = Replay.load(SAMPLES / "presidency.json")
    files = viewer_files(replay.game) | {"games/one.json": viewer_json(replay, back="../index.html")}
    for name, content in files.items():
        (tmp_path / "viewer" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "viewer" / name).write_bytes(content)
    (tmp_path / "index.html").write_text("<link rel=icon href=data:,>The ranking")
    site = FastAPI()
    site.mount("/", StaticFiles(directory=tmp_path, html=True))
    visitor.open(site)
    page.goto(f"{page.url}viewer/index.html?game=one")
    expect(page.locator(".hand")).to_have_count(3)
    visitor.click("Next turn")
    page.reload()
    expect(page.locator("#heading")).to_contain_text("Turn 2")
    visitor.click("Review")
    expect(page.locator("#dialog-title")).to_contain_text(replay.seats[replay.winners()[0]])
    visitor.click("Close")
    page.get_by_role("link", name="Back").click()
    expect(page.locator("body")).to_have_text("The ranking")
    assert b"seed" not in files["games/one.json"]
