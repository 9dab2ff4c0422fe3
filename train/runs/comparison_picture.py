"""A comparison of runs as one picture: the curves, the final win shares and the cross-play grid."""

import io
import textwrap

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter
from matplotlib.typing import LineStyleType

from bidzoo.support.text import counted, printable
from bidzoo.train.runs.comparison import Report, label_of

FORMATS = ("png", "svg", "pdf")
_COLOURS = [colormaps["tab10"](index) for index in range(10)]
_DASHES: tuple[LineStyleType, ...] = ("-", "--", "-.")
_LABEL_WIDTH = 70


def as_picture(report: Report, file_format: str = "png") -> bytes:
    groups, sides = report["groups"], len(report["cross_play"]["names"])
    widths = (6, max(2.5, 0.3 * len(groups)), max(3.5, 0.4 * sides))
    height = widths[2] + 1 + 0.12 * len(groups)
    figure = Figure((sum(widths) + 1.5, height), dpi=100, layout="constrained")
    curves, finals, grid = figure.subplots(1, 3, width_ratios=widths)
    keys = []
    for place, group in enumerate(groups):
        colour, dash = _COLOURS[place % len(_COLOURS)], _DASHES[place // len(_COLOURS)]
        label = f"{group['name']}, {counted(len(group['runs']), 'seed')}  {printable(label_of(group))}"
        keys.append(Line2D([], [], color=colour, linestyle=dash, label=textwrap.fill(label, _LABEL_WIDTH)))
        _draw_curve(curves, group["curve"], keys[-1])
        _draw_final(finals, place, group, keys[-1])
    curves.set(title="While training", xlabel="Decisions of the learner")
    curves.set(ylabel="Win share at the training tables", xlim=(0, None))
    curves.xaxis.set_major_formatter(EngFormatter(sep=""))
    finals.set(title="At the end", ylabel=f"Win share, over {counted(len(groups[0]['against']), 'opponent')}")
    finals.set_xticks(range(len(groups)), [group["name"] for group in groups])
    finals.set(xlim=(-0.6, len(groups) - 0.4), xlabel="A dot is one seed")
    for axes in (curves, finals):
        axes.spines[["top", "right"]].set_visible(False)
        fair = axes.axhline(report["fair_share"], color="black", linestyle=":", label="fair share")
    _draw_grid(grid, report)
    players = report["rules"]["players"]
    figure.suptitle(f"Runs on {report['title']}, {players} players: means and 95% intervals over seeds")
    legend = figure.legend(handles=[*keys, fair], loc="outside lower center", ncols=2, frameon=False)
    for text in legend.get_texts():
        text.set_parse_math(False)
    picture = io.BytesIO()
    figure.savefig(picture, format=file_format)
    return picture.getvalue()


def _draw_curve(axes: Axes, curve: list[Report], key: Line2D) -> None:
    steps, mean, low, high = (
        np.array([point[part] for point in curve], float) for part in ("steps", "mean", "low", "high")
    )
    marker = "o" if len(curve) == 1 else ""
    axes.plot(steps, mean, color=key.get_color(), linestyle=key.get_linestyle(), marker=marker)
    axes.fill_between(steps, low, high, color=key.get_color(), alpha=0.2, linewidth=0)


def _draw_final(axes: Axes, place: int, group: Report, key: Line2D) -> None:
    share, seeds = group["win_share"], [run["win_share"] for run in group["runs"]]
    axes.plot([place + 0.2] * len(seeds), seeds, ".", color=key.get_color(), alpha=0.6)
    axes.plot(place, share["mean"], "_", color=key.get_color(), markersize=14, markeredgewidth=2)
    if share["low"] is not None:
        axes.vlines(place, share["low"], share["high"], color=key.get_color())


def _draw_grid(axes: Axes, report: Report) -> None:
    names, shares = report["cross_play"]["names"], np.array(report["cross_play"]["win_share"])
    fair = report["fair_share"]
    reach = 1.8 * max(np.abs(shares - fair).max(), 0.05)  # pale enough for black figures
    axes.imshow(shares, cmap="PRGn", vmin=fair - reach, vmax=fair + reach)
    for (row, column), share in np.ndenumerate(shares):
        axes.text(column, row, f"{share:.2f}", ha="center", va="center", size=10 if len(names) < 7 else 8)
    axes.set_xticks(range(len(names)), names, rotation=45 if len("".join(names)) > 30 else 0)
    axes.set_yticks(range(len(names)), names)
    axes.set(title="Cross-play", ylabel="Win share of", xlabel="against a table of")
