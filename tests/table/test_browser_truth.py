"""The screen says what happened, and why."""

import re

import pytest
from playwright.sync_api import expect

from bidzoo.envs import make_game
from bidzoo.envs.presidency_v0.questions import Question
from bidzoo.envs.replay import Replay
from bidzoo.play.table.app import replay_app, table_app

from .conftest import RIVALS_KNOW, RIVALS_MISS

FIVES = {"cash_cards": {5: 1}, "starting_cards": 4}


def test_a_penalty_is_shown_as_paid_and_then_each_draw(page, visitor, house, right_answers):
    visitor.sit(house(players=2, **FIVES, **RIVALS_MISS | {"accuracy": [50, 0]}, challenge_penalty=[15, 15]))
    visitor.until("call")
    cash, cards = map(int, re.findall(r"\d+", " ".join(page.locator("td.holds").all_inner_texts())))
    visitor.click("Challenge")
    visitor.prompt()
    visitor.set_pace("Normal")
    right = right_answers[page.inner_text(".question .text")]
    page.locator("button.choice:enabled").filter(has_not_text=right).first.click()
    expect(page.locator("#prompt h2")).to_have_text("Wrong")
    for told, held in [
        ("The penalty was $15M. Paid Fox the cards 3 × 5", [cash - 15, cards + 3]),
        ("Fox drew a card instead", [cash - 15, cards + 4]),
        ("You drew a $5M card", [cash - 10, cards + 4]),
    ]:
        while told not in visitor.text("#spoken"):
            page.clock.run_for(400)
        assert page.locator("td.holds").all_inner_texts() == [f"${held[0]}M", f"{held[1]} cards"]
        assert visitor.text(".hand h2 b") == f"${held[0]}M"
        assert re.search(r"You lost a challenge.* \$15M penalty.* paid to Fox", visitor.text(".outcome"))


@pytest.mark.slow
def test_the_paper_review_keeps_the_persons_bids_apart(page, visitor, house):
    visitor.sit(house("paper_auction", level="eager", prizes=[1, 1, 1], tokens=[30, 9, 0]))
    visitor.press("2", "Enter")
    visitor.prompt()
    visitor.click("Leave")
    visitor.click("Finish it for me")
    assert visitor.prompt() == "over"
    review = visitor.text("dialog")
    assert "None of your own bids won by more than 1." in review
    assert re.search(r"You 1 2.0 2.0 2 Your stand-in \d \S+ \S+ 1 Fox", review)
    assert "1* marks" not in review
    assert "* marks your stand-in's bids" in review
    assert "Bids: Your stand-in 1" in page.text_content("#log")


@pytest.mark.slow
def test_a_debate_says_who_is_still_in_and_that_a_lot_decided(page, visitor, house, right_answers):
    visitor.sit(house(events={"debate": 1}, accuracy=[0, 100, 0]))
    for number, left in enumerate(["you, Fox and Owl", "you and Fox", "you and Fox"], 1):
        visitor.until("answer")
        assert visitor.text("#prompt h2") == f"Debate, round {number}. Still in: {left}"
        page.get_by_role("button", name=right_answers[page.inner_text(".question .text")], exact=True).click()
    visitor.prompt()
    assert "Owl wrong. Still in: you and Fox." in visitor.text("#log")
    assert " by lot. You and Fox were still in, so they drew lots." in visitor.text("#log")


@pytest.mark.slow
def test_a_forced_pass_gives_its_reason(page, visitor, house):
    visitor.sit(house(starting_cards=0, cash_cards={2.5: 1}, events={"super_tuesday": 1}))
    expect(page.locator("#log")).to_contain_text(
        "You had to pass: $2.5M in cash did not cover the lowest bid."
    )


def test_the_verdict_on_a_substituted_question_shows_at_any_pace_but_only_once(page, visitor, house):
    visitor.sit(house(questions=[Question("history", "hard", "Which book?", "Catch-22", ())], **RIVALS_KNOW))
    visitor.until("answer")
    assert "No easy history question is left, so this one is hard history" in visitor.text("#log")
    page.keyboard.type("catch 23\n")
    expect(page.locator("#prompt h2")).to_have_text("Wrong")
    assert page.locator("#prompt .choice span").all_text_contents() == [
        "You typedcatch 23",
        "The answerCatch-22",
    ]
    page.reload()
    page.locator(
        "#prompt[aria-busy=false]"
    ).wait_for()  # the page's clock stands still, so a verdict would stay
    assert "You typed “catch 23”" in visitor.text("#log")


def test_no_question_is_turned_over_or_runs_out_behind_a_dialog(page, visitor, house, clock):
    visitor.sit(house(events={"debate": 1}, seconds=8))
    visitor.until("ask")
    visitor.set_pace("Normal")
    page.locator("button.choice").first.click()
    page.locator("#prompt[data-kind=waiting] button").wait_for()
    for left in (8, 5):  # first before the question shows, and then over it
        visitor.click("Rules")
        while "The game waits" not in (panel := visitor.text("#prompt")) and "Skip" not in panel:
            page.clock.run_for(100)
        clock.now += 60
        page.clock.run_for(60_000)
        assert not page.locator(".question").count()
        visitor.click("Close")
        assert visitor.prompt() == "answer"
        assert visitor.text(".clock") == f"{left} s"
        clock.now += 3


def test_a_win_by_lot_is_marked(page, visitor, house):
    visitor.sit(house("paper_auction", prizes=[2], max_rebids=0))
    visitor.press("Enter")
    assert visitor.prompt() == "over"
    assert "the most points won" in visitor.text("dialog .aim")
    assert "0 ✓ by lot" in visitor.text("dialog")
    assert "0 ✓ by lot" in visitor.text(".ledger")


def test_enter_on_a_hints_row_sets_the_bid_and_a_second_makes_it(page, visitor, house):
    visitor.sit(house("paper_auction"))
    visitor.click("Hint")
    row = page.locator(".advice button").first
    amount = row.inner_text().split()[1]
    row.focus()
    visitor.press("Enter", "Enter")
    expect(page.locator("#log")).to_contain_text(f"Bids: You {amount},")


def test_the_lobby_chooses_subjects_and_choices_keep_their_letters(page, visitor, house):
    order = (("A", "Ann"), ("B", "Bo"), ("D", "Both A and B"))
    quiz = [Question(f"<b>{n}", "", f"Who {n}?", "Ann", ("Bo", "Both A and B"), order) for n in range(9)]
    visitor.open(table_app(house(questions=quiz, **RIVALS_KNOW)))
    for place, number in enumerate((7, 2, 4), 1):
        page.get_by_label(f"Subjects {place}").select_option(f"<b>{number}")
    visitor.click("Take your seat")
    visitor.until("ask")
    assert page.locator("#prompt .choice b").all_inner_texts()[::2] == ["Easy <b>2", "Easy <b>4", "Easy <b>7"]
    visitor.until("answer")
    assert page.locator("#prompt .choice span").all_inner_texts() == ["A) Ann", "B) Bo", "D) Both A and B"]


def test_a_payoff_game_shows_no_rivals_value(page, visitor, house):
    visitor.sit(house("private_values", seed=5))
    [value] = re.findall(r"player_\d +value (\d+)(?!\d| to)", page.inner_text("pre"))
    visitor.press("7", "Enter")
    assert visitor.prompt() == "over"
    assert visitor.text("#dialog-title") == f"Your payoff is {int(value) - 7}"
    assert visitor.text(".standings").count("Payoff not shown") == 2
    assert visitor.text("dialog section p") == "You won with a bid of 7, and paid 7."
    assert page.inner_text("pre").count("value 0 to 100") == 2


def test_a_replay_ends_with_the_winner_and_the_ledger_holds_every_round(page, visitor):
    game = make_game("paper_auction", prizes=[2, 2])
    visitor.open(replay_app(Replay.from_actions(game, 1, ["Ada", "Bo", "Cy"], [5, 5, 3, 6, 4, 0, 9, 0])))
    expect(page.locator("#heading")).to_have_text("Prize 1 of 2")
    visitor.step_to("Game over")
    assert visitor.text(".ledger tbody tr") == "2 5 → 6 ✓ 5 → 4 3"
    assert visitor.text("#heading") == "Game over"
    assert (
        "the most points won. Ada and Bo were level on points, so the most tokens left decided."
        in visitor.text(".felt")
    )
    assert visitor.text(".seat:has(.slip.won)").startswith("Winner ★Ada")
    assert page.locator(".slip.won").count() == 1


@pytest.mark.slow
def test_a_forfeit_is_given_as_the_reason(page, visitor):
    visitor.open(replay_app(Replay.from_actions(make_game("presidency"), 1, "abc", [], forfeit=True)))
    visitor.click("Next turn")
    expect(page.locator(".lot")).to_contain_text(re.compile(r"shared the win. forfeited the game"))


@pytest.mark.slow
def test_the_rules_follow_the_options(page, visitor, house):
    amounts = {"trivia_credit": [7.5, 20], "challenge_penalty": [0, 25], "border_credit": 10}
    for made, told in [
        (
            house(**amounts),
            ["Easy earns a $7.5M credit, Hard $20M", "$0M on Easy and $25M", "a $10M credit, to"],
        ),
        (house("paper_auction", payment="all", max_rebids=0), ["everyone pays", "for highest draw lots"]),
    ]:
        visitor.sit(made)
        visitor.click("Rules")
        assert [words for words in told if words not in visitor.text("dialog")] == []
