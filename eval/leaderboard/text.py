"""The leaderboard in words and figures: for the terminal, Markdown and spreadsheets."""

import csv
import dataclasses
import io
import re
from collections.abc import Callable

from bidzoo.envs import GAMES
from bidzoo.eval.leaderboard.standings import Leaderboard, Standing
from bidzoo.support.text import counted, printable

BLANK = "–"
WORDY = ("Entrant", "Worst matchup")
"""The columns that hold names."""
_NESTED = ("tied_with", "head_to_head", "fault_kinds")


def title(board: Leaderboard) -> str:
    return GAMES[board.game].title.removeprefix("the ") + (f": {board.season}" if board.season else "")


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
    if row.seconds_a_move is None:
        return BLANK
    micros = float(f"{row.seconds_a_move * 1e6:.2g}")
    return f"{micros:g} µs" if micros < 1000 else f"{micros / 1000:g} ms"


def columns(board: Leaderboard) -> dict[str, Callable[[Standing], str]]:
    """Each heading, with how to write a row's cell."""
    listed: dict[str, Callable[[Standing], str]] = {
        "Rank": rank,
        "Entrant": lambda row: row.name + " (ref)" * row.reference + " (retired)" * row.retired,
        "Rating": rating,
        "Win share": lambda row: percent(row.win_share),
        "Worst matchup": worst_matchup,
        "Best response": best_response,
        "Faults": lambda row: f"{row.faults:,}",
        "Time a move": move_time,
    }
    if all(row.best_response_win_share is None for row in board.entries):
        del listed["Best response"]
    return listed


def summary(board: Leaderboard) -> str:
    players = board.rules["players"]
    rivals = "the references (ref)" if board.references else "all other entrants"
    missing = f" {board.missing_games:,} more are still to be played." if board.missing_games else ""
    ties = " A range of ranks is a tie." if any(row.tied_with for row in board.entries) else ""
    return (
        f"{counted(board.games, 'game')} on {counted(board.deals, 'deal')}, {players} players.{missing} "
        f"Win share is against {rivals}; {1 / players:.1%} is even. ± is a 95% interval.{ties}"
    )


def to_markdown(board: Leaderboard) -> str:
    cells = columns(board)
    rows = [[_markdown_text(write(row)) for write in cells.values()] for row in board.entries]
    rule = ["---" if heading in WORDY else "--:" for heading in cells]
    return "".join(f"| {' | '.join(row)} |\n" for row in (list(cells), rule, *rows)) + f"\n{summary(board)}\n"


def _markdown_text(text: str) -> str:
    return re.sub(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", printable(text))


def to_csv(board: Leaderboard) -> bytes:
    """UTF-8 with a byte-order mark, without which Excel misreads names."""
    headings = [field.name for field in dataclasses.fields(Standing) if field.name not in _NESTED]
    written = io.StringIO()
    sheet = csv.writer(written)
    sheet.writerow([*headings, "tied"])
    for row in board.entries:
        sheet.writerow([*(_sheet_text(getattr(row, heading)) for heading in headings), bool(row.tied_with)])
    return written.getvalue().encode("utf-8-sig")


def _sheet_text(value: object) -> object:
    """An apostrophe stops a spreadsheet from reading a formula, also one that splits cells at semicolons."""
    if not isinstance(value, str):
        return value
    return re.sub(r'(^(?=\s*[-+=@])|;(?="?[-+=@]))', r"\1'", printable(value))
