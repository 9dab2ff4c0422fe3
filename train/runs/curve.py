"""The learning curve: the learner's win share against each opponent, as a table and a picture."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from matplotlib.figure import Figure

from bidzoo.envs import Game, InputError
from bidzoo.support.files import read_text

OWN = "exploiter's own"  # the one column that is not the learner's share
_PREFIX = "win_share/"
_MAX_BYTES = 2**26


class Point(NamedTuple):
    steps: int
    seconds: float
    win_shares: dict[str, float]


def _names(curve: Sequence[Point]) -> list[str]:
    return list(dict.fromkeys(name for point in reversed(curve) for name in point.win_shares))


def as_csv(curve: Sequence[Point]) -> bytes:
    text, names = io.StringIO(), _names(curve)
    rows = csv.writer(text, lineterminator="\n")
    # The prefix also keeps a spreadsheet from taking a file's name for a formula.
    rows.writerow(["steps", "seconds", *(_PREFIX + name for name in names)])
    for steps, seconds, shares in curve:
        rows.writerow(
            [steps, f"{seconds:.1f}", *(f"{shares[name]:.4f}" if name in shares else "" for name in names)]
        )
    return text.getvalue().encode()


def read_csv(path: Path) -> list[Point]:
    rows = csv.DictReader(io.StringIO(read_text(path, _MAX_BYTES, "curve")))
    try:
        points = [
            Point(
                int(row.pop("steps")),
                float(row.pop("seconds")),
                {name.removeprefix(_PREFIX): float(share) for name, share in row.items() if share != ""},
            )
            for row in rows
        ]
        if all(
            0 <= share <= 1 for point in points for name, share in point.win_shares.items() if name != OWN
        ):
            return sorted(points, key=lambda point: point.steps)
    except (AttributeError, KeyError, TypeError, ValueError, csv.Error):
        pass
    raise InputError(f"{path} is not as its run wrote it; `bidzoo train --resume` there writes it again.")


def as_picture(curve: Sequence[Point], game: Game[Any]) -> bytes:
    figure = Figure((8, 4.5), dpi=100, layout="constrained")
    axes = figure.subplots()
    lines, names = [], _names(curve)
    for name in names:
        points = [(steps / 1e6, shares[name]) for steps, _, shares in curve if name in shares]
        lines += axes.plot(*zip(*points, strict=True), marker="." if len(points) < 20 else "")
    lines.append(axes.axhline(1 / game.players, color="black", linestyle=":"))
    axes.set(title=f"Training on {game.title}, {game.players} players", ylim=(0, 1))
    axes.set(xlabel="Decisions of the learner (millions)", ylabel="Win share at the training tables")
    axes.spines[["top", "right"]].set_visible(False)
    legend = figure.legend(
        lines, [*(name[-30:] for name in names), "fair share"], loc="outside right center", frameon=False
    )
    for label in legend.get_texts():
        label.set_parse_math(False)
    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    return picture.getvalue()
