"""The leaderboard as one web page, with no script and nothing to fetch."""

import importlib.metadata
from collections.abc import Callable
from pathlib import Path

import jinja2

from bidzoo.envs import make_game
from bidzoo.eval.leaderboard import text
from bidzoo.eval.leaderboard.rating import RESAMPLES
from bidzoo.eval.leaderboard.standings import Leaderboard


def to_html(board: Leaderboard) -> bytes:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    even = 1 / board.rules["players"]
    page = templates.get_template("page.html").render(
        board=board,
        text=text,
        columns=text.columns(board),
        even=even,
        along=_axis(board),
        lean=lambda share: (share - even) / (1 - even if share > even else even),
        house_rules=make_game(board.game, **board.rules).options.as_flags(),
        resamples=RESAMPLES,
        version=importlib.metadata.version("bidzoo"),
    )
    return page.encode(errors="replace")


def _axis(board: Leaderboard) -> Callable[[float], str]:
    """From a rating to how far along the column of intervals it lies."""
    ends = [end for row in board.entries for end in (row.rating_low, row.rating_high) if end is not None]
    low, high = min(ends, default=0), max(ends, default=0)
    return lambda rating: f"{3 + 94 * (rating - low) / (high - low or 1):.2f}%"
