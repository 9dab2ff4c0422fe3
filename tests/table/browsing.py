"""Driving the page as a person would."""

import contextlib

from playwright.sync_api import expect

from bidzoo.play.table.app import table_app

from ..server.serving import in_background

PHONE = {"width": 375, "height": 600}
PATIENCE = 30_000  # ms, for a loaded machine

expect.set_options(timeout=PATIENCE)


class Visitor:
    """The page's clock stands still: a pause lasts until it is skipped, and nothing depends on speed."""

    def __init__(self, page):
        self.page, self.servers = page, contextlib.ExitStack()
        page.emulate_media(reduced_motion="reduce")
        page.add_init_script("localStorage.pace ??= '0'")
        page.clock.install(time=0)
        page.clock.pause_at(1)

    def open(self, app):
        self.page.goto(self.servers.enter_context(in_background(app)))

    def sit(self, house, late=False):
        self.open(table_app(house, late=late))
        self.click("Take your seat")
        return self.prompt()

    def click(self, name):
        self.page.get_by_role("button", name=name).last.click()

    def press(self, *keys):
        """After a moment's thought."""
        self.page.clock.run_for(500)
        for key in keys:
            self.page.keyboard.press(key)

    def text(self, selector):
        return " ".join(self.page.inner_text(selector).split())

    def prompt(self):
        """Waits for the person's next decision, past any verdict, and gives its kind."""
        ready = self.page.locator("#prompt[aria-busy=false]")
        while True:
            self.page.locator("#prompt[aria-busy=false], #prompt[data-kind=waiting] button").first.wait_for()
            if kind := ready.evaluate_all("([panel]) => panel?.dataset.kind"):
                return kind
            self.page.keyboard.press("s")
            self.page.clock.run_for(1)

    def until(self, *kinds):
        """Takes the first choice, or passes."""
        while (kind := self.prompt()) not in kinds:
            assert kind != "over"
            choices = self.page.locator(
                "#prompt :is([data-action=pass], [data-action=bid], button.choice:enabled)"
            )
            (choices.last if kind in ("bid", "sealed", "call") else choices.first).click()
        return kind

    def set_pace(self, name):
        self.page.get_by_label("Pace").select_option(name)

    def step_to(self, words):
        """In a replay, on to the step that says this."""
        while words not in self.text("#spoken"):
            step, last = self.text("#prompt h2").split()[1::2]
            assert step != last
            self.page.keyboard.press("ArrowRight")

    def unseen(self, selector):
        """The texts of all that it matches and that is cut, out of the window or under something."""
        found = self.page.locator(selector)
        assert found.count()
        return found.evaluate_all(
            """(all) => all.filter((each) => {
                const { left, top, right, bottom } = each.getBoundingClientRect();
                const isOnTop = (y) => each.contains(document.elementFromPoint((left + right) / 2, y));
                const inside = left >= 0 && right <= innerWidth && each.scrollWidth <= each.clientWidth + 1;
                return !(inside && isOnTop(top + 2) && isOnTop(bottom - 2));
            }).map((each) => each.textContent)"""
        )

    def fits(self):
        return self.page.evaluate("document.documentElement.scrollWidth <= innerWidth")
