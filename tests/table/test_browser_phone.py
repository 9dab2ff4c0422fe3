"""What a decision needs is in sight on a small phone."""

import pytest

from bidzoo.envs import make_game
from bidzoo.envs.presidency_v0.questions import Question
from bidzoo.envs.replay import Replay
from bidzoo.play.table.app import replay_app, table_app

from .browsing import PHONE
from .conftest import RIVALS_KNOW

PLAYERS = [pytest.param(3, marks=pytest.mark.slow), 6]
MIXED = {
    "text": "The champion would mix its play:",
    "choices": [{"action": bid, "chance": 0.25} for bid in ("bid 20", "bid 22", "bid 28", "bid 30")],
}


@pytest.fixture(autouse=True)
def _phone(page):
    page.set_viewport_size(PHONE)


def review_fits(visitor):
    visitor.click("Leave")
    visitor.click("Finish it for me")
    assert visitor.prompt() == "over"
    return visitor.page.locator("dialog :is(th, td)").evaluate_all(
        "(cells) => cells.every((cell) => cell.getBoundingClientRect().right < innerWidth - 16)"
    )


@pytest.mark.parametrize("players", PLAYERS)
def test_presidency(page, visitor, house, players):
    typed = [Question("history", "easy", "Who?", "Grant", ())]
    rules = RIVALS_KNOW | {"accuracy": 100, "events": {"standard": 1, "recount": 99}, "max_turns": 4}
    visitor.sit(house(players=players, level="eager", questions=typed, **rules))
    visitor.until("answer")
    assert page.get_by_role("button", name="Answer").bounding_box()["height"] < 46
    page.keyboard.type("Grant\n")
    while visitor.until("bid") and not page.locator(".event").count():
        page.locator("#prompt .actions button").last.click()
    assert not visitor.unseen(".lot h2, .bidders tbody :is(th, td), .holds b, #prompt button")
    assert visitor.text(".bidders tbody th").startswith("★You")
    assert visitor.fits()
    assert review_fits(visitor)


@pytest.mark.parametrize("players", PLAYERS)
def test_the_paper_auction(page, visitor, house, players):
    visitor.sit(house("paper_auction", players=players, prizes=range(1, 21), max_rebids=0))
    assert not visitor.unseen(".prize.up small, .seat :is(h2, .points, .tokens), #prompt button")
    page.route("**/hint?*", lambda route: route.fulfill(json=MIXED))
    visitor.click("Hint")
    page.locator(".advice li").nth(3).wait_for()
    assert not visitor.unseen(".seat :is(h2, .points, .tokens), #prompt button")
    visitor.set_pace("Normal")
    visitor.press("9", "Enter")
    number, word = (page.locator(f".slip.won {part}").bounding_box() for part in ("b", "small"))
    assert word["y"] >= number["y"] + number["height"] - 1
    visitor.prompt()
    assert review_fits(visitor)
    visitor.click("Close")
    page.evaluate("scrollTo(0, document.querySelector('#side').offsetTop)")
    assert not visitor.unseen(".ledger tbody tr:last-child")


@pytest.mark.parametrize(
    ("game", "settings"),
    [
        ("paper_auction", {"prizes": range(1, 16)}),
        ("presidency", {"questions": [Question(f"Subject {n}", "", "Who?", "I", ()) for n in range(4)]}),
    ],
)
def test_the_lobby_and_the_top_buttons(page, visitor, house, game, settings):
    visitor.open(table_app(house(game, **settings)))
    page.locator("dialog form").wait_for()
    assert not visitor.unseen("dialog :is(.choice, select, button)")
    assert visitor.fits()
    visitor.click("Take your seat")
    visitor.prompt()
    for button in page.locator("nav :is(button, select)").all():
        assert min(button.bounding_box()[side] for side in ("width", "height")) >= 44


@pytest.mark.parametrize("players", PLAYERS)
def test_rebids_stay_in_their_columns(page, visitor, players):
    game = make_game("paper_auction", players=players, prizes=[2], tokens=900)
    visitor.open(replay_app(Replay.from_actions(game, 1, "abcdef"[:players], [888] * 4 * players)))
    visitor.click("Next turn")
    overflowing = "(cells) => cells.filter((cell) => cell.scrollWidth > cell.clientWidth).length"
    assert page.locator(".ledger td.won").count() == 1
    assert not page.locator(".ledger td").evaluate_all(overflowing)
    visitor.click("Review")
    assert not page.locator("dialog, dialog td").evaluate_all(overflowing)


def test_a_short_name_stays_whole_beside_long_runs_of_rebids(page, visitor):
    game = make_game("paper_auction", prizes=[2], tokens=900)
    visitor.open(replay_app(Replay.from_actions(game, 1, ["Ada", "Bo", "Cy"], [0, *[888] * 8])))
    visitor.click("Review")
    lines = """(cell) => {
        const text = document.createRange();
        text.selectNodeContents(cell);
        return text.getClientRects().length;
    }"""
    assert page.locator("dialog thead th", has_text="Ada").last.evaluate(lines) == 1
