"""Puts a rival's habits into words. Each count checks the bids that were made against those very words."""

from typing import NamedTuple

import numpy as np

from bidzoo.agents.paper_auction.adaptive.habits import sales as by
from bidzoo.agents.paper_auction.adaptive.habits.forecasts import LEAF
from bidzoo.agents.paper_auction.adaptive.habits.formulas import make_sheet
from bidzoo.agents.paper_auction.adaptive.memory import Memory
from bidzoo.agents.paper_auction.adaptive.plain_habits import PlainHabit, plain_habit
from bidzoo.agents.paper_auction.adaptive.reading import TableReader
from bidzoo.support.arrays import Array
from bidzoo.support.text import counted, joined

MOST_HABITS, MOST_BOUNDS = 2, 2
LEAST_EVIDENCE, BOUND_COST = 4.5, 3.0
"""In nats. The tree has picked each bound from many, so a habit under one must show more."""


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


class _Told(NamedTuple):
    bounds: list[_Bound]
    habit: PlainHabit
    cut: int
    """The bids that the habit's count leaves out."""

    @property
    def evidence(self) -> float:
        """Beyond what it takes to be told."""
        return self.habit.evidence - LEAST_EVIDENCE - BOUND_COST * len(self.bounds)


def noticed(reader: TableReader, memory: Memory, seat: int, name: str | None) -> list[str]:
    setting, habits = reader.setting(memory), reader.habits(memory)
    sheet = make_sheet(memory.sales, setting)
    sheet = sheet[:, sheet[by.SEAT] == seat]

    def under(at: int, bids: Array, bounds: list[_Bound]) -> list[_Told]:
        """The habits that the seat bids by now, in this node's branches or in the whole of it."""
        node = habits[at]
        if node.asks == by.SEAT:
            return under(node.over if seat >= node.threshold else node.under, bids, bounds)
        habit = None if node.asks == by.GAME else plain_habit(bids, sheet, max(reader.options.tokens))
        whole = [_Told(bounds, habit, bids.shape[1] - habit.free)] if habit else []
        whole = [each for each in whole if each.evidence > 0]
        if node.asks == LEAF:
            return whole
        parts = []
        for over in [True] if node.asks == by.GAME else [False, True]:
            wider = [bound for bound in bounds if (bound.asks, bound.over) != (node.asks, over)]
            if len(wider) < MOST_BOUNDS:
                side = bids[:, (bids[node.asks] >= node.threshold) == over]
                bound = _Bound(int(node.asks), node.threshold, over)
                parts += under(node.over if over else node.under, side, [*wider, bound])
        has_changed = any(bound.asks == by.GAME for each in parts for bound in each.bounds[len(bounds) :])
        return (
            parts if has_changed else max(whole, parts, key=lambda some: sum(each.evidence for each in some))
        )

    told = sorted(under(0, sheet, []), key=lambda each: -each.habit.free)[:MOST_HABITS]
    found, whose = [_sentence(each, name) for each in told], "your" if name is None else f"{name}'s"
    if not sheet.size:
        found = [f"It has seen none of {whose} bids yet."]
    elif not found:
        found = [f"It remembers {sheet.shape[1]} of {whose} first bids, and sees no simple pattern in them."]
    return [*found, *_conduct(memory)]


def _sentence(told: _Told, name: str | None) -> str:
    (bounds, habit, cut), (subject, own) = (
        told,
        ("you bid", "your") if name is None else (f"{name} bids", "their"),
    )
    how = f"within {counted(habit.reach, 'token')} of that" if habit.reach else "exactly that"
    sentence = f"{joined(bounds)}, " if bounds else ""
    sentence += f"{subject} {habit.words.format(own=own)}: {habit.hits} of {own} last {habit.free} "
    sentence += f"{'such ' * bool(bounds)}first bids were {how}"
    sentence += f", not counting {cut} with too few tokens to tell." if cut else "."
    return sentence[0].upper() + sentence[1:] if bounds or name is None else sentence


def _conduct(memory: Memory) -> list[str]:
    note, game = memory.this_game, "this game"
    if not note.bids and memory.games:
        note, game = memory.games[-1], "the last game"
    if not note.planned:
        return [f"In {game} it bid as the champion would."] if note.bids else []
    return [f"In {game} it planned {note.planned} of its {counted(note.bids, 'bid')} by its model."]
