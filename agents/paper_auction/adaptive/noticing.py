"""Puts a rival's habits into words. Each count checks the bids that were made against those very words."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bidzoo.agents.paper_auction.adaptive import trust
from bidzoo.agents.paper_auction.adaptive.habits import sales as by
from bidzoo.agents.paper_auction.adaptive.habits.forecasts import LEAF, Habit
from bidzoo.agents.paper_auction.adaptive.habits.formulas import BID, make_sheet
from bidzoo.agents.paper_auction.adaptive.memory import Memory
from bidzoo.agents.paper_auction.adaptive.reading import TableReader
from bidzoo.support.arrays import Array
from bidzoo.support.text import counted, joined

LEAST_BIDS, LEAST_HITS, MOST_HABITS = 4, 0.75, 2

_TERMS = {
    by.PRIZE: "the prize",
    by.TOKENS: "{own} tokens",
    by.SHARE: "the prize's share of {own} tokens (by the points left)",
    by.TOKENS_A_PRIZE: "{own} tokens divided by the prizes left",
    by.TOKENS_BY_PRIZE: "{own} tokens times the prize",
    by.SOLD: "the number of prizes sold",
    by.PACE: "the prize's share of {own} tokens (by the points needed for a majority, or else those left)",
    by.PRIZE_SQUARED: "the square of the prize",
    by.RICHEST: "{own} richest rival's tokens",
    by.RICHEST_SHARE: "the prize's share of {own} richest rival's tokens",
    by.TABLE_SHARE: "the prize's share of all tokens at the table",
    by.PART_OF_REST: "the prize's share of the points left",
    by.POOREST: "{own} poorest rival's tokens",
    by.MEAN_TOKENS: "the mean of {own} rivals' tokens",
    by.LAST_PRICE: "the last winning bid",
    by.GOING_RATE: "the prize's price at the going rate",
    by.BID_BEFORE: "its own bid on that prize in the game before",
    by.PRICE_BEFORE: "the highest first bid on that prize in the game before",
    by.POINTS: "{own} points",
    by.LEAD: "{own} lead in points",
    by.TOKEN_LEAD: "{own} lead in tokens",
}


class _Bound(NamedTuple):
    asks: int
    threshold: float
    over: bool

    def __str__(self) -> str:
        edge = int(np.ceil(self.threshold))
        under, over = {
            by.PRIZE: (f"on prizes under {edge}", f"on prizes of {edge} or more"),
            by.SOLD: (f"before sale {edge + 1}", f"from sale {edge + 1} on"),
            by.LEAD: ("when not ahead", "when ahead") if edge else ("when behind", "when not behind"),
            by.TOKEN_LEAD: ("when a rival is as rich or richer", "when richer than any rival")
            if edge
            else ("when a rival is richer", "when no rival is richer"),
            by.TOKENS: (f"with under {counted(edge, 'token')}", f"with {counted(edge, 'token')} or more"),
            by.POINTS: (f"with under {counted(edge, 'point')}", f"with {counted(edge, 'point')} or more"),
            by.REACH: (
                f"when the prize would not make {edge} points",
                f"when the prize would make {edge} points",
            ),
            by.OVER_BEST: ("while a bigger prize is to come", "on the biggest prize left"),
            by.OVER_MEAN: (
                "on prizes under the mean of those left",
                "on prizes of at least the mean of those left",
            ),
            by.WON_LAST: ("unless just after a win", "just after taking a prize"),
            by.GAME: ("", f"since game {edge + 1}"),
        }[self.asks]
        return over if self.over else under


def noticed(reader: TableReader, memory: Memory, seat: int, name: str | None) -> list[str]:
    setting, habits = reader.setting(memory), reader.habits(memory)
    sheet = make_sheet(memory.sales, setting)
    sheet = sheet[:, sheet[by.SEAT] == seat]
    subject, own, whose = (
        ("you bid", "your", "your") if name is None else (f"{name} bids", "their", f"{name}'s")
    )
    found = []
    # A formula can be found in any few bids. It is worth telling only if the model has foreseen some.
    if len(memory.sales) and trust.edges(memory)[-1, seat] > 1:
        for bounds, habit, bids in sorted(
            _leaves(habits, 0, seat, sheet, []), key=lambda leaf: -leaf[2].shape[1]
        ):
            formula, amounts = _formula(habit, bids)
            if evidence := _evidence(amounts, bids, max(reader.options.tokens), bool(bounds)):
                sentence = f"{joined(bounds)}, " if bounds else ""
                sentence += f"{subject} {formula.format(own=own)}: {evidence.format(own=own)}."
                found.append(sentence[0].upper() + sentence[1:] if bounds or name is None else sentence)
    if not sheet.size:
        found = [f"It has seen none of {whose} bids yet."]
    elif not found:
        seen = f"{sheet.shape[1]} of {whose} first bids"
        found = [f"It remembers {seen}, and sees no simple pattern in them."]
    return [*found[:MOST_HABITS], *_conduct(memory)]


def _leaves(
    habits: Array, at: int, seat: int, sheet: Array, bounds: list[_Bound]
) -> Iterator[tuple[list[_Bound], Habit, Array]]:
    """Those that a seat bids by now: when, how, and the bids."""
    habit = habits[at]
    if habit.asks == LEAF:
        yield bounds, habit, sheet
        return
    for over in {by.SEAT: [seat >= habit.threshold], by.GAME: [True]}.get(habit.asks, [False, True]):
        bound = _Bound(int(habit.asks), habit.threshold, bool(over))
        kept = [wider for wider in bounds if (wider.asks, wider.over) != (bound.asks, bound.over)]
        side = sheet[:, (sheet[habit.asks] >= habit.threshold) == over]
        narrowed = bounds if habit.asks == by.SEAT else [*kept, bound]
        yield from _leaves(habits, habit.over if over else habit.under, seat, side, narrowed)


def _formula(habit: Habit, bids: Array) -> tuple[str, Array]:
    """In round numbers, and what exactly those words come to for each bid."""
    offset = 0 if 0 <= habit.offset < 1 else int(np.floor(habit.offset))
    words, amounts = "", np.full(bids.shape[1], float(offset))
    for term, exact in ((habit.term, habit.slope), (habit.second_term, habit.second_slope)):
        if slope := float(f"{exact:.3g}" if abs(exact) >= 1 else f"{exact:.2g}"):
            size = abs(slope)
            times = "" if size == 1 else f"{size:g} times " if size > 1 else f"{100 * size:g}% of "
            words += f" {'plus' if slope > 0 else 'less'} {times}{_TERMS[term]}"
            amounts += slope * bids[term]
    if words == " plus " + _TERMS[by.TOKENS] and offset >= 0:
        return "all {own} tokens", amounts
    if not words:
        return ("about " + str(offset) if offset > 0 else "nothing"), amounts
    if words.startswith(" less"):
        return f"about {offset}{words}", amounts
    extra = f", {'plus' if offset > 0 else 'less'} {abs(offset)}" if offset else ""
    return f"about {words.removeprefix(' plus ')}{extra}", amounts


def _evidence(amounts: Array, bids: Array, budget: int, conditional: bool) -> str | None:
    count, tokens = bids.shape[1], bids[by.TOKENS]
    misses = np.abs(bids[BID] - amounts.clip(0, tokens))
    for reach in sorted({0, 1, max(budget // 15, 1)}) if count >= LEAST_BIDS else ():
        near = misses <= reach + 1e-9
        if near.sum() >= LEAST_HITS * count:
            how = f"within {counted(reach, 'token')} of that" if reach else "exactly that"
            if (amounts > tokens)[near].any():
                how += ", as far as the tokens went"
            return f"{near.sum()} of {{own}} last {count} {'such ' * conditional}first bids were {how}"
    return None


def _conduct(memory: Memory) -> list[str]:
    note, game = memory.this_game, "this game"
    if not note.bids and memory.games:
        note, game = memory.games[-1], "the last game"
    if not note.planned:
        return [f"In {game} it bid as the champion would."] if note.bids else []
    return [f"In {game} it planned {note.planned} of its {counted(note.bids, 'bid')} by its model."]
