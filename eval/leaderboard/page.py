"""The leaderboard as one web page, with no script and nothing to fetch."""

import importlib.metadata
from collections.abc import Callable
from pathlib import Path

import jinja2

from bidzoo.envs.registry import stored_game
from bidzoo.eval.leaderboard import text
from bidzoo.eval.leaderboard.rating import RESAMPLES
from bidzoo.eval.leaderboard.standings import Leaderboard, Standing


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
    even, others = 1 / board.rules["players"], board.rules["players"] - 1
    names = [row.name for row in board.entries]
    marked = {(pair["entrant"], pair["rival"]) for pair in board.marked}
    found.globals |= {
        "board": board,
        "text": text,
        "columns": text.columns(board),
        "places": {name: place for place, name in enumerate(names, 1)},
        "short": text.short_names(names),
        "marked": marked | {pair[::-1] for pair in marked},
        "even": even,
        "table_of": "one copy" if others == 1 else f"{others} copies",
        "interval": _intervals(board),
        "along": along,
        "lean": lambda share: (share - even) / (1 - even if share > even else even),
        "house_rules": stored_game(vars(board)).options.as_flags(),
        "resamples": RESAMPLES,
        "version": importlib.metadata.version("bidzoo"),
    }
    return found


def along(value: float, low: float = 0, high: float = 1) -> str:
    """Where a figure lies in a plot that runs from `low` to `high`."""
    return f"{3 + 94 * (value - low) / (high - low or 1):.2f}%"


def _intervals(board: Leaderboard) -> Callable[[Standing], list[str]]:
    """From a row to the places of the low end, the middle and the high end of the figure that ranks it."""
    keys = [board.rank_by + end for end in ("_low", "", "_high")]
    ends = [getattr(row, key) for row in board.entries if row.rank for key in keys]
    low, high = min(ends, default=0), max(ends, default=0)
    return lambda row: [along(getattr(row, key), low, high) for key in keys]
