"""Whole games in headless Chromium."""

import contextlib
from pathlib import Path

import pytest
from playwright.sync_api import expect

from bidzoo.envs.replay import Replay
from bidzoo.play.questions import Question
from bidzoo.play.server.running import in_background
from bidzoo.play.table.app import replay_app, table_app

SAMPLES = Path(__file__).parent / "samples"
PHONE = {"width": 360, "height": 740}
PATIENCE = 30_000  # ms, for a loaded machine
# The rivals miss every question, so the person gets to challenge.
SHORT_CAMPAIGN = {
    "states": ["AZ", "CO", "KS", "NM", "UT"],
    "events": {"standard": 1},
    "accuracy": [50, 0, 0],
    "binary_percent": 0,
}

expect.set_options(timeout=PATIENCE)


@pytest.fixture
def visit(page):
    """Serves an app and opens it. The page may ask for nothing but that app's files, and get them all."""
    requested, failed = [], []
    page.on("request", lambda request: requested.append(request.url))
    page.on("response", lambda response: response.status >= 400 and failed.append(response.url))
    page.emulate_media(reduced_motion="reduce")
    page.add_init_script("localStorage.setItem('pace', '0')")
    with contextlib.ExitStack() as servers:

        def serve(app):
            page.goto(servers.enter_context(in_background(app)))

        yield serve
    assert all(url.startswith("http://127.0.0.1:") for url in requested)
    assert not [url for url in failed if "/api/" not in url]


def click(page, name):
    page.get_by_role("button", name=name).click()


def prompt(page):
    """Waits for the person's next decision, and gives its kind."""
    return page.locator("#prompt[aria-busy=false]").get_attribute("data-kind")


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.parametrize(
    "settings",
    [
        pytest.param(SHORT_CAMPAIGN, id="five states"),
        pytest.param({"states": None, "level": "hard"}, id="standard", marks=pytest.mark.slow),
    ],
)
def test_a_whole_game_of_presidency_by_clicks(page, visit, house, clock, right_answers, tmp_path, settings):
    visit(table_app(house(**settings)))
    click(page, "Take your seat")
    told, timed_out = "", False
    while (kind := prompt(page)) != "over":
        told += page.inner_text("#log")
        if kind == "pick":
            page.locator(".map .label.offered .code").first.click()
        elif kind == "ask":
            page.locator("#prompt .choice").last.click()
        elif kind == "call":
            click(page, "Challenge")
        elif kind == "answer":
            if not timed_out and page.inner_text("#prompt h2") == "Your question":
                clock.now += 31  # so the right answer comes too late
                timed_out = True
            answer = right_answers[page.inner_text(".question .text")]
            page.get_by_role("button", name=answer, exact=True).click()
        else:
            click(page, "Higher")
            page.locator("[data-action=bid]").click()
    told += page.inner_text("#log")
    for event in (
        "You challenged and got it right",
        "Out of time",
        "You missed",
        " trivia ",
        " owed. Paid the bank",
    ):
        assert event in told
    expect(page.get_by_role("dialog")).to_contain_text("Where you overpaid")
    with page.expect_download() as download:
        page.get_by_role("dialog").get_by_role("link", name="Save replay").click()
    download.value.save_as(tmp_path / "game.json")
    [winner] = Replay.load(tmp_path / "game.json").winners()
    assert page.inner_text("#dialog-title").startswith(f"{['You', 'Fox', 'Owl'][winner]} won")


def test_a_whole_paper_auction_by_clicks_on_a_phone(page, visit, house):
    page.set_viewport_size(PHONE)
    visit(table_app(house("paper_auction", players=4, level="hard")))
    click(page, "Take your seat")
    click(page, "Hint")
    expect(page.locator(".advice")).to_contain_text("would")
    while prompt(page) != "over":
        assert fits(page)
        assert not page.locator(".slip.open").count()
        click(page, "Higher")
        page.locator("[data-action=bid]").click()
    expect(page.locator(".ledger tbody tr")).to_have_count(5)
    expect(page.get_by_role("dialog")).to_contain_text("How each player bid")
    page.get_by_role("dialog").get_by_role("button", name="Play again").click()
    click(page, "Take your seat")
    expect(page.locator("#heading")).to_have_text("Prize 1 of 5")


def test_bids_turn_over_together_and_a_reload_keeps_the_game(page, visit, house):
    visit(table_app(house("paper_auction")))
    click(page, "Take your seat")
    expect(page.locator(".slip.sealed")).to_have_count(3)
    page.clock.install()
    page.clock.pause_at(2**32)  # holds the frame that shows the bids
    page.get_by_label("Pace").select_option("Normal")
    page.get_by_label("Amount").fill("30")
    click(page, "Bid 30")
    expect(page.locator(".slip.open")).to_have_count(3)
    click(page, "Skip")
    prompt(page)
    before = page.inner_text("main")
    page.reload()
    prompt(page)
    assert page.inner_text("main") == before


def test_presidency_by_keyboard_alone_on_a_narrow_screen(page, visit, house):
    page.set_viewport_size(PHONE)
    visit(table_app(house(states=["CO", "NM", "UT", "WY"], players=6)))
    expect(page.get_by_role("button", name="Take your seat")).to_be_focused()
    page.keyboard.press("Enter")
    while (kind := prompt(page)) != "over":
        assert fits(page)
        keys = {"call": ["p"], "bid": ["ArrowRight", "Enter"], "sealed": ["Enter"]}.get(kind, ["1"])
        for key in keys:
            page.keyboard.press(key)
    owners = page.locator(".map .label.owned .owner").all_text_contents()
    assert owners
    assert set(owners) <= set("★▲●■◆✚")


def test_a_question_that_is_left_alone_times_out_and_its_markup_stays_text(page, visit, house, clock):
    markup = '<img src=x onerror="throw 1"><b>Who?</b>'
    questions = [Question("history", "hard", markup, "<i>A</i>", ("&amp;", "</button>"))]
    visit(table_app(house(questions=questions, seconds=1, accuracy=100, events={"standard": 1})))
    click(page, "Take your seat")
    while (kind := prompt(page)) != "ask":
        page.keyboard.press("1" if kind == "pick" else "p")
    page.keyboard.press("1")
    expect(page.locator(".question .text")).to_have_text(markup)
    expect(page.get_by_role("button", name="</button>")).to_be_visible()
    clock.now += 2
    expect(page.locator("#log")).to_contain_text(f"Out of time. {markup} Answer: <i>A</i>.")
    assert not page.locator("img").count()


def test_a_replay_is_stepped_through(page, visit):
    replay = Replay.load(SAMPLES / "presidency.json")
    visit(replay_app(replay))
    expect(page.locator(".hand")).to_have_count(3)
    click(page, "Next turn")
    page.reload()
    expect(page.locator("#heading")).to_contain_text("Turn 2")
    click(page, "Previous step")
    expect(page.locator("#heading")).to_contain_text("Turn 1")
    click(page, "Review")
    expect(page.locator("#dialog-title")).to_contain_text(replay.seats[replay.winners()[0]])
