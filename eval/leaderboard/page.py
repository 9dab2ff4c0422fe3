"""The leaderboard as one web page, with no script and nothing to fetch."""

import functools
import importlib.metadata
from collections.abc import Callable
from pathlib import Path

import jinja2
import numpy as np

from bidzoo.eval.arena.season import RATING
from bidzoo.eval.leaderboard import text
from bidzoo.eval.leaderboard.rating import RESAMPLES
from bidzoo.eval.leaderboard.standings import FORMAT, Leaderboard, Standing


def to_html(board: Leaderboard) -> bytes:
    return templates(board).get_template("page.html").render(links={}).encode(errors="replace")


def templates(board: Leaderboard, *folders: Path) -> jinja2.Environment:
    """This folder's and those of `folders`, with all that they need to know of the board."""
    found = jinja2.Environment(
        loader=jinja2.FileSystemLoader([Path(__file__).parent, *folders]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    kind, others = board.game.result_kind, board.game.players - 1
    names = [row.name for row in board.rows]
    marked = {(pair["entrant"], pair["rival"]) for pair in board.marked}
    found.globals |= {
        "board": board,
        "text": text,
        "columns": text.columns(board),
        "places": {name: place for place, name in enumerate(names, 1)},
        "short": text.short_names(names),
        "marked": marked | {pair[::-1] for pair in marked},
        "kind": kind,
        "figure": functools.partial(text.figure, kind),
        "scaled": _scale(board),
        "table_of": "one copy" if others == 1 else f"{others} copies",
        "interval": _intervals(board),
        "along": along,
        "shades": _shades(board),
        "house_rules": board.game.options.as_flags(),
        "format": FORMAT,
        "resamples": RESAMPLES,
        "version": importlib.metadata.version("bidzoo"),
    }
    return found


def along(value: float, low: float = 0, high: float = 1) -> str:
    """Where a figure lies in a plot that runs from `low` to `high`."""
    return f"{3 + 94 * (value - low) / (high - low or 1):.2f}%"


def _scale(board: Leaderboard) -> Callable[[float], float]:
    """From a payoff to its place, 0 to 1, among those that the page shows."""
    ends = [end for row in board.rows for cell in row.head_to_head.values() for end in cell]
    ends += [payoff for row in board.rows for payoff in row.by_game or ()]
    low, high = (0, 1) if board.game.result_kind.has_winners else (min([0, *ends]), max([0, *ends]))
    return lambda payoff: (payoff - low) / (high - low or 1)


def _shades(board: Leaderboard) -> dict[tuple[str, str], tuple[str, float]]:
    """By row and column, a cell's class and how strongly it is coloured, from 0 to 1.

    Cells are set against the fair payoff, or where there is none, against their column's mean. One is
    coloured only if all that lie further out are too, or a better result could look worse.
    """
    kind, shades = board.game.result_kind, {}
    cells = {(row.name, rival): cell for row in board.rows for rival, cell in row.head_to_head.items()}
    columns = [{key: cell for key, cell in cells.items() if key[1] == row.name} for row in board.rows]
    for group in filter(None, columns if kind.fair is None else [cells]):
        means = [cell.mean for cell in group.values()]
        centre = float(np.mean(means)) if kind.fair is None else kind.fair
        low, high = (min(means), max(means)) if kind.fair is None else (kind.low, kind.high)
        level = [centre, *(cell.mean for cell in group.values() if cell.low <= centre <= cell.high)]
        least, most = min(level), max(level)
        for key, (mean, *_) in group.items():
            side, end = (
                ("ahead", high) if mean > most else ("behind", low) if mean < least else ("level", centre)
            )
            shades[key] = side, (mean - centre) / (end - centre) if side != "level" else 0
    return shades


def _intervals(board: Leaderboard) -> Callable[[Standing], list[str]]:
    """From a row to the places of the low end, the middle and the high end of the figure that ranks it."""
    keys = [(RATING if board.rank_by == RATING else "payoff") + end for end in ("_low", "", "_high")]
    ends = [getattr(row, key) for row in board.rows if row.rank for key in keys]
    low, high = min(ends, default=0), max(ends, default=0)
    return lambda row: [along(getattr(row, key), low, high) for key in keys]
