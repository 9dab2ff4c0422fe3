"""Keys and clicks do what the person meant."""

import pytest
from playwright.sync_api import expect

from bidzoo.envs.replay import Replay
from bidzoo.play.table.app import replay_app

from .browsing import PHONE
from .conftest import RIVALS_KNOW, SAMPLES


@pytest.mark.slow
def test_the_arrows_and_enter_work_after_any_click(page, visitor, house):
    visitor.sit(house("paper_auction"))
    for bid, clicks in [(2, ["Higher"]), (1, ["Hint"]), (1, ["Rules", "Close"])]:
        for name in clicks:
            visitor.click(name)
        expect(page.get_by_label("Amount")).to_be_focused()
        visitor.press("ArrowRight", "ArrowRight", "ArrowLeft", "Enter")
        visitor.prompt()
        assert page.locator(".ledger td.seat-0").last.inner_text().startswith(str(bid))
    page.locator(".felt").click()
    visitor.press("ArrowRight", "Enter")
    expect(page.locator(".ledger tbody tr")).to_have_count(4)


def test_a_double_press_bids_once(page, visitor, house):
    visitor.sit(house("paper_auction"))
    visitor.press("ArrowRight", "Enter")
    expect(page.locator("#heading")).to_have_text("Prize 2 of 5")
    page.keyboard.press("Enter")
    assert page.get_attribute("#prompt", "aria-busy") == "false"
    visitor.click("Higher")
    page.locator("[data-action=bid]").dblclick()
    visitor.prompt()
    assert page.locator(".ledger td.seat-0").all_inner_texts() == ["1\xa0✓"] * 2


def test_a_bid_is_typed_or_taken_from_a_hint(page, visitor, house):
    visitor.sit(house(starting_cards=20, **RIVALS_KNOW))
    visitor.until("bid")
    visitor.press("h")
    row = page.locator(".advice button").first
    row.wait_for()
    if (label := row.locator("span").inner_text()) != "Pass":
        page.get_by_label("Amount").fill("20")
        row.click()
        expect(page.locator("[data-action=bid] span")).to_have_text(label)
    visitor.press("4", "1", "Enter")
    expect(page.locator(".cost")).to_contain_text("in steps of 2.5.")
    visitor.press("Backspace", "2", ",", "5", "Enter")
    expect(page.locator("#log")).to_contain_text("You bid $42.5M.")
    visitor.until("pick")
    visitor.press("h")
    state = row.locator("span").inner_text()
    row.click()
    expect(page.locator("#log")).to_contain_text(f"You put up {state}")


def test_a_stale_tab_says_that_its_bid_was_not_made(page, visitor, house):
    visitor.sit(house("paper_auction"))
    address, key = page.url.split("#")
    page.request.post(f"{address}api/tables/{key}/moves", data={"step": 0, "kind": "act", "value": "bid 7"})
    visitor.click("Bid 0")
    expect(page.get_by_role("alert")).to_contain_text("in another tab, so your move was not made")
    expect(page.locator("#heading")).to_have_text("Prize 2 of 5")


@pytest.mark.parametrize("fetched", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_a_replay_is_saved_or_refused_aloud_when_the_server_is_gone(page, visitor, house, fetched):
    visitor.sit(house("paper_auction", prizes=[1], max_rebids=0))
    if not fetched:
        page.route("**/replay", lambda route: route.abort())
    with page.expect_event("requestfinished" if fetched else "requestfailed", lambda r: "replay" in r.url):
        visitor.click("Bid 0")
    visitor.servers.close()
    save = page.get_by_role("dialog").get_by_role("link", name="Save replay")
    if fetched:
        with page.expect_download() as download:
            save.click()
        assert Replay.load(download.value.path()).winners()
    else:
        save.click()
        expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("The replay was not saved")


@pytest.mark.slow
def test_the_viewers_buttons_stay_put_and_a_reload_keeps_the_place(page, visitor):
    visitor.open(replay_app(Replay.load(SAMPLES / "presidency.json")))
    visitor.click("Next step")
    visitor.press("ArrowRight")
    expect(page.locator("#prompt h2")).to_contain_text("Step 3 ")
    visitor.press("Enter")
    page.clock.run_for(1_000)
    place = visitor.text("#prompt h2")
    assert "Step 3 " not in place
    page.reload()
    expect(page.locator("#prompt h2")).to_have_text(place)
    for size in (page.viewport_size, PHONE):
        page.set_viewport_size(size)
        seen = page.evaluate(
            """() => {
                const [slider, button] = document.querySelectorAll("[type=range], [title='Next step']");
                return Array.from({ length: Math.ceil(slider.max / 3) + 1 }, (_, step) => {
                    slider.value = 3 * step;
                    slider.oninput();
                    const isEvent = Boolean(document.querySelector(".event"));
                    return [JSON.stringify(button.getBoundingClientRect()), isEvent];
                });
            }"""
        )
        assert len({box for box, _ in seen}) == 1
        assert {event for _, event in seen} == {True, False}


@pytest.mark.slow
def test_the_home_stretch_of_a_small_board_leaves_the_person_a_move(visitor, house):
    assert (
        visitor.sit(house(states=["CO", "UT", "WY", "NM", "AZ"], seed=3, level="expert"), late=True) != "over"
    )
