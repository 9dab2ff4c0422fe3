import pytest
from hypothesis import given
from hypothesis import strategies as st

from bidzoo.envs.text.reading import UnreadableError, read_answer, read_move

BIDS = {"pass": [], **{f"bid {bid}": [str(bid)] for bid in (1, 5, 7.5, 10, 12.5, 1000)}}
PICKS = {
    f"pick {code}": [code, name, f"pick {name}"]
    for code, name in (("CO", "Colorado"), ("OR", "Oregon"), ("OK", "Oklahoma"), ("VA", "Virginia"))
} | {"pick WV": ["WV", "West Virginia", "pick West Virginia"]}
CHOICES = {"A": "John Adams", "B": "1776", "C": "St. Louis", "D": "C"}


@pytest.mark.parametrize(
    "reply",
    [
        "Move: bid 12.5",
        "Bid 12.5",
        "MOVE: BID $12.50M.",
        "I could bid 5 or pass.\n\n**Move:** `bid 12.5`",
        "**Move: Bid \\$12.5 M**\nGood luck, everyone!",
        "### Final move:\n\n> _bid 12.5 million_",
        "It is cheap, so my move: bid 12.5",
        "Move: <bid 12.5>",
        "Move: 12.5",
        "Answer: bid 12.5",
        "Answer: 10\nMove: bid 12.5\nAnswer: B",
        r"Move: $\boxed{\text{bid } 12.5}$",
        '```json\n{"move": "bid 12.5"}\n```',
        "Move: bid 12.5 (a low bid, which leaves 30)",
        "Move: bid 12.5 because it is free",
        "Move: bid 12.5\r\nWhy I like this move: it is cheap.",
        "Move: bid 12.5\nAs I said, Move: bid 12.5",
        "Move: bid 99\nThat is too much.\nMove: bid 12.5",
        "Their last move: bid 10\nA safe move: pass. But it is worth more.\n\nMove: bid 12.5",
        "Move: I'll bid 12.5",
        "Move: bid $12.5M for Iowa",
        "Move:\n```text\nbid 12.5\n```",
        "<answer>Move: bid 12.5</answer>",
        "Move: bid 12.5<|im_end|>",
        "<thinking>\nMove: pass\n</thinking>\nMove: bid 12.5",
        "<think>\nMove: pass? No.\nMove: bid 5\n</think>\nMove: bid 12.5",
    ],
)
def test_a_move_is_read_however_it_is_written(reply):
    assert read_move(reply, BIDS) == "bid 12.5"


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        (" \n", "empty"),
        ("<think>\nMove: bid 5", "empty"),
        ("I think that I will bid 5.", "no line"),
        ("I could:\npass\nbid 5", "no line"),
        ("5", "no line"),
        ("Move: bid 6", "not one legal move"),
        ("Move: bid -5", "not one legal move"),
        ("Move: bid .5", "not one legal move"),
        ("Move: bid 12,5", "not one legal move"),
        ("Move: bid 5k", "not one legal move"),
        ("Move: do not pass", "not one legal move"),
        ("Move: I will not pass", "not one legal move"),
        ("Move: I 5", "not one legal move"),
        ("Move: bid 1 to bid 10, in steps of 1", "not one legal move"),
        ("Move: bid 5 or bid 10", "not one legal move"),
        ("Move: bid 5-10", "not one legal move"),
        ("Move: bid 5 - 11", "not one legal move"),
        ("Move: bid 5, or 10 if they raise", "not one legal move"),
        ("Move: bid 5 (or maybe more)", "not one legal move"),
        ("Move: bid 5\nMove: bid 99", "not one legal move"),
        ("Move: <one legal move>", "not one legal move"),
        ("Move: bid 5\nOn second thoughts:\nMove: pass", "more than one"),
        ("Move: bid 5\nNo, my real move: pass", "more than one"),
        ("A safe move: pass\nA bold move: bid 5", "more than one"),
        ("Move: pass on second thoughts bid 5", "more than one"),
        ("Move: bid 5. Better to bid 10.", "more than one"),
    ],
)
def test_nothing_is_guessed(reply, why):
    with pytest.raises(UnreadableError, match=why):
        read_move(reply, BIDS)


def test_a_state_goes_by_code_or_name_but_a_stray_word_is_none():
    said = ["pick or", "Pick West Virginia", "virginia", "pick CO (Colorado)", "pick CO (10 votes, or so)"]
    assert [read_move(f"Move: {each}", PICKS)[-2:] for each in said] == ["OR", "WV", "VA", "CO", "CO"]
    assert read_move("Move: bid 1,000", BIDS) == "bid 1000"
    for reply in ("OK", "Move: pick CO or VA", "Move: pick CO (Oregon)"):
        with pytest.raises(UnreadableError):
            read_move(reply, PICKS)


def test_moves_that_differ_only_in_signs_are_told_apart():
    moves = {"a1": [], "A1": [], "up_left": [], "x+": [], "x": []}
    assert [read_move(f"Move: {move}", moves) for move in moves] == list(moves)


@pytest.mark.parametrize(
    ("reply", "choice"),
    [
        ("Answer: a", "John Adams"),
        ("B", "1776"),
        ("It must be him.\n**Answer: (A) John Adams.**", "John Adams"),
        ("Answer: C. St. Louis", "St. Louis"),
        ("Answer: st louis", "St. Louis"),
        ("Answer: C", "St. Louis"),
        ("Answer: D. C", "C"),
        ("Move: 1776", "1776"),
        ("Answer: A. 1776", None),
        ("Answer: A or B", None),
        ("Answer: A, B", None),
        ("Answer: E", None),
        ("A good question!", None),
    ],
)
def test_a_choice_goes_by_letter_or_by_text(reply, choice):
    if choice:
        assert read_answer(reply, CHOICES) == choice
    else:
        with pytest.raises(UnreadableError):
            read_answer(reply, CHOICES)


def test_a_typed_answer_is_what_follows_its_label():
    assert read_answer("Ten squared.\nAnswer: **10²**", {}) == "10²"
    assert read_answer("That gives the answer: 42, I think.\nAnswer: 42", {}) == "42"
    with pytest.raises(UnreadableError, match="no line"):
        read_answer("I believe it is Paris.", {})


@given(
    st.text()
    | st.lists(st.sampled_from(["Move:", "bid", "5", "0.0", "$", "m", " ", "\n", "(", "-", ","])).map("".join)
)
def test_any_text_gives_a_legal_move_or_a_reason(reply):
    try:
        move = read_move(reply, BIDS)
    except UnreadableError as error:
        move = "pass" * bool(str(error))
    assert move in BIDS
