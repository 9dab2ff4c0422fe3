"""The leaderboard in words and figures: for the terminal, Markdown and spreadsheets."""

import collections
import csv
import dataclasses
import io
import itertools
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from bidzoo.envs.game import game_id
from bidzoo.envs.registry import game_type
from bidzoo.eval.arena.trial import duration
from bidzoo.eval.leaderboard.standings import Leaderboard, Standing
from bidzoo.support.text import counted, printable

BLANK = "–"
WORDY = ("Entrant", "Owner", "Worst matchup")
"""The columns that hold names."""
_NESTED = ("tied_with", "head_to_head", "fault_kinds", "by_game")
_LATER = ("owner", "counted_as")  # in a spreadsheet, they come after `tied`
SHORT_NAME = 22


def title(board: Leaderboard) -> str:
    game = game_type(game_id(board.game, board.version)).title.removeprefix("the ")
    return game[:1].upper() + game[1:] + (f": {board.season}" if board.season else "")


def short_names(names: Sequence[str], longest: int = SHORT_NAME) -> dict[str, str]:
    """Each name, cut down to the start and the part that tells it from the most similar, or its place."""
    short = {}
    for name in names:
        shared = max((_agreeing(name, other) for other in names if other != name), default=0)
        if len(name) <= longest:
            short[name] = name
        elif shared < longest - 4:
            short[name] = f"{name[: longest - 1]}…"
        else:
            room = longest - 8
            start = min(shared - 3, len(name) - room)
            room += start + room + 1 == len(name)  # one more character is no longer than an ellipsis
            short[name] = f"{name[:6]}…{name[start : start + room]}" + "…" * (start + room < len(name))
    uses = collections.Counter(short.values())
    return {
        name: label if uses[label] == 1 or label == name else f"{label[: longest - 5]}… {place}"
        for place, (name, label) in enumerate(short.items(), 1)
    }


def _agreeing(one: str, other: str) -> int:
    """How many characters they begin with alike."""
    return sum(1 for _ in itertools.takewhile(bool, map(str.__eq__, one, other)))


def owner(row: Standing) -> str:
    """Nothing, for an entry that is its own owner."""
    return "" if row.owner in (row.name, row.name.rpartition("@")[0]) else row.owner


def ties(row: Standing, places: Mapping[str, int]) -> str:
    """The rows that it is tied with, as in "2, 4–7"."""
    tied = sorted(places[name] for name in row.tied_with)
    runs = [
        [place for _, place in run]
        for _, run in itertools.groupby(enumerate(tied), lambda each: each[1] - each[0])
    ]
    return ", ".join(f"#{run[0]}" + f"–#{run[-1]}" * (len(run) > 1) for run in runs)


def surprise(pair: Mapping[str, Any]) -> str:
    return (
        f"{pair['entrant']} took {pair['share']:.0%} of the games with {pair['rival']}, "
        f"where their other games predict {pair['expected']:.0%}."
    )


def percent(share: float | None) -> str:
    return BLANK if share is None else f"{share:.1%}"


def rank(row: Standing) -> str:
    """A range of places if the row is tied with others."""
    return BLANK if row.rank is None else f"{row.rank}" + f"–{row.worst_rank}" * bool(row.tied_with)


def rating(row: Standing) -> str:
    if row.rating is None or row.rating_high is None:
        return BLANK
    return f"{row.rating:.0f} ±{row.rating_high - row.rating:.0f}"


def worst_matchup(row: Standing) -> str:
    return BLANK if row.worst_rival is None else f"{percent(row.worst_win_share)} {row.worst_rival}"


def best_response(row: Standing) -> str:
    return "–".join(dict.fromkeys(map(percent, (row.best_response_win_share, row.best_response_high))))


def move_time(row: Standing) -> str:
    return BLANK if row.seconds_a_move is None else duration(row.seconds_a_move)


def columns(board: Leaderboard) -> dict[str, Callable[[Standing], str]]:
    """Each heading, with how to write a row's cell."""
    listed: dict[str, Callable[[Standing], str]] = {
        "Rank": rank,
        "Entrant": lambda row: row.name + " (ref)" * row.reference + " (retired)" * row.retired,
        "Owner": owner,
        "Rating": rating,
        "Win share": lambda row: percent(row.win_share),
        "First game": lambda row: percent(row.by_game[0] if row.by_game else None),
        "Last game": lambda row: percent(row.by_game[-1] if row.by_game else None),
        "Worst matchup": worst_matchup,
        "Best response": best_response,
        "Faults": lambda row: f"{row.faults:,}",
        "Time a move": move_time,
    }
    if all(row.best_response_win_share is None for row in board.entries):
        del listed["Best response"]
    if not any(map(owner, board.entries)):
        del listed["Owner"]
    if board.series == 1:
        del listed["First game"], listed["Last game"]
    return listed


def summary(board: Leaderboard) -> str:
    players = board.rules["players"]
    rivals = "the references (ref)" if board.references else "all other entrants"
    missing = f" {board.missing_games:,} more are still to be played." if board.missing_games else ""
    ties = " A range of ranks is a tie." if any(row.tied_with for row in board.entries) else ""
    deals = counted(board.deals, "deal") + f" in series of {board.series}" * (board.series > 1)
    ties += " Ranks go by win share." * (board.rank_by == "win_share")
    return (
        f"{counted(board.games, 'game')} on {deals}, {players} players.{missing} "
        f"Win share is against {rivals}; {1 / players:.1%} is even. ± is a 95% interval.{ties}"
    )


def to_markdown(board: Leaderboard) -> str:
    cells = columns(board)
    rows = [[_markdown_text(write(row)) for write in cells.values()] for row in board.entries]
    rule = ["---" if heading in WORDY else "--:" for heading in cells]
    table = "".join(f"| {' | '.join(row)} |\n" for row in (list(cells), rule, *rows))
    marks = "".join(f"\nMarked: {_markdown_text(surprise(pair))}\n" for pair in board.marked)
    return f"{table}\n{summary(board)}\n{marks}"


def _markdown_text(text: str) -> str:
    return re.sub(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", printable(text))


def to_csv(board: Leaderboard) -> bytes:
    """UTF-8 with a byte-order mark, without which Excel misreads names."""
    headings = [field.name for field in dataclasses.fields(Standing) if field.name not in _NESTED + _LATER]
    headings += ["tied", *_LATER]
    written = io.StringIO()
    sheet = csv.writer(written)
    sheet.writerow(
        [*headings, *(f"game_{number + 1}" for number in range(board.series * (board.series > 1)))]
    )
    for row in board.entries:
        cells = vars(row) | {"tied": bool(row.tied_with)}
        sheet.writerow([*(_sheet_text(cells[heading]) for heading in headings), *(row.by_game or [])])
    return written.getvalue().encode("utf-8-sig")


def _sheet_text(value: object) -> object:
    """An apostrophe stops a spreadsheet from reading a formula, also one that splits cells at semicolons."""
    if not isinstance(value, str):
        return value
    return re.sub(r'(^(?=\s*[-+=@])|;(?="?[-+=@]))', r"\1'", printable(value))
