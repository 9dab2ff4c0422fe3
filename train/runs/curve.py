"""The learning curve: the learner's payoff against each opponent, as a table and a picture."""

import csv
import io
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from matplotlib.figure import Figure

from bidzoo.envs import Game, InputError
from bidzoo.support.files import read_text

_MAX_BYTES = 2**26


class Point(NamedTuple):
    steps: int
    seconds: float
    payoffs: dict[str, float]
    """As `League.record_by_name` gives them."""


def _names(curve: Sequence[Point]) -> list[str]:
    return list(dict.fromkeys(name for point in reversed(curve) for name in point.payoffs))


def as_csv(curve: Sequence[Point], game: Game[Any]) -> bytes:
    text, names = io.StringIO(), _names(curve)
    rows = csv.writer(text, lineterminator="\n")
    # The prefix also keeps a spreadsheet from taking a file's name for a formula.
    rows.writerow(["steps", "seconds", *(f"{game.result_kind.key}/{name}" for name in names)])
    for steps, seconds, payoffs in curve:
        rows.writerow(
            [steps, f"{seconds:.1f}", *(f"{payoffs[name]:.4f}" if name in payoffs else "" for name in names)]
        )
    return text.getvalue().encode()


def read_csv(path: Path) -> list[Point]:
    rows = csv.DictReader(io.StringIO(read_text(path, _MAX_BYTES, "curve")))
    try:
        points = [
            Point(
                int(row.pop("steps")),
                float(row.pop("seconds")),
                {name.split("/", 1)[1]: float(cell) for name, cell in row.items() if cell != ""},
            )
            for row in rows
        ]
        if all(math.isfinite(payoff) for point in points for payoff in point.payoffs.values()):
            return sorted(points, key=lambda point: point.steps)
    except (AttributeError, LookupError, TypeError, ValueError, csv.Error):
        pass
    raise InputError(f"{path} is not as its run wrote it; `bidzoo train --resume` there writes it again.")


def as_picture(curve: Sequence[Point], game: Game[Any]) -> bytes:
    figure = Figure((8, 4.5), dpi=100, layout="constrained")
    axes = figure.subplots()
    lines, names = [], _names(curve)
    for name in names:
        points = [(steps / 1e6, payoffs[name]) for steps, _, payoffs in curve if name in payoffs]
        lines += axes.plot(*zip(*points, strict=True), marker="." if len(points) < 20 else "")
    kind, labels = game.result_kind, [name[-30:] for name in names]
    if kind.fair is not None:
        lines.append(axes.axhline(kind.fair, color="black", linestyle=":"))
        labels.append("fair share")
        axes.set(ylim=(kind.low, kind.high))
    axes.set(title=f"Training on {game.title}, {game.players} players")
    axes.set(xlabel="Decisions of the learner (millions)")
    axes.set(ylabel=f"{kind.title.capitalize()} at the training tables")
    axes.spines[["top", "right"]].set_visible(False)
    legend = figure.legend(lines, labels, loc="outside right center", frameon=False)
    for label in legend.get_texts():
        label.set_parse_math(False)
    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    return picture.getvalue()
