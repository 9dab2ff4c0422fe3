"""A comparison of runs as one picture: the curves, the final results, and cross-play or revenue."""

import textwrap

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter
from matplotlib.typing import LineStyleType

from bidzoo.support.text import counted, printable
from bidzoo.train.runs.comparison import Report, heading_of, label_of

_COLOURS = [colormaps["tab10"](index) for index in range(10)]
_DASHES: tuple[LineStyleType, ...] = ("-", "--", "-.")
_LABEL_WIDTH = 70
_OF_SELF_PLAY = ("utility_loss", "revenue")


def draw(report: Report) -> Figure:
    """Where the runs cannot meet, their figures among their own copies take the place of cross-play."""
    groups, key, sides = report["groups"], report["result"], len(report["cross_play"]["names"])
    title, crossed = key.replace("_", " ").capitalize(), not report["own_rules"]
    figures = [name for name in _OF_SELF_PLAY if all(name in group["self_play"] for group in groups)]
    figures = [name for name in figures if not crossed or name == "utility_loss"]
    grid_width, dots_width = max(3.5, 0.4 * sides), max(2.5, 0.3 * len(groups))
    widths = [5.5, *[dots_width] * (1 + len(figures)), *[grid_width] * crossed]
    figure = Figure((sum(widths) + 1.5, grid_width + 1 + 0.12 * len(groups)), dpi=100, layout="constrained")
    curves, finals, *others = figure.subplots(1, len(widths), width_ratios=widths)
    keys = [_draw_curve(curves, place, group) for place, group in enumerate(groups)]
    curves.set(title="While training", xlabel="Decisions of the learner")
    curves.set(ylabel=f"{title} at the training tables", xlim=(0, None))
    curves.xaxis.set_major_formatter(EngFormatter(sep=""))
    _draw_seeds(finals, groups, [[group, *group["runs"]] for group in groups], key)
    first, *more = groups[0]["against"]
    rivals = counted(1 + len(more), "opponent") if more else printable(first)[-30:].replace("$", r"\$")
    finals.set(title="At the end", ylabel=f"{title} against {rivals}")
    for axes, name in zip(others, figures, strict=False):
        _draw_seeds(
            axes, groups, [[part["self_play"] for part in (own, *own["runs"])] for own in groups], name
        )
        axes.set(title=name.replace("_", " ").capitalize(), ylabel="At a table of its own copies")
        axes.set_ylim(0, 1.1 * axes.get_ylim()[1])
    for axes in (curves, finals, *others[: len(figures)]):
        axes.spines[["top", "right"]].set_visible(False)
    if (fair := report["fair_share"]) is not None:
        finals.axhline(fair, color="black", linestyle=":")
        keys.append(curves.axhline(fair, color="black", linestyle=":", label="fair share"))
    else:  # from 0, or else the luck of the deals would look like a difference
        low, high = finals.get_ylim()
        finals.set_ylim(min(1.1 * low, 0), max(1.1 * high, 0))
    if crossed:
        _draw_grid(others[-1], report, title)
    figure.suptitle(f"Runs on {heading_of(report)}: means and 95% intervals over seeds")
    legend = figure.legend(handles=keys, loc="outside lower center", ncols=2 + (fair is None), frameon=False)
    for text in legend.get_texts():
        text.set_parse_math(False)
    return figure


def _draw_curve(axes: Axes, place: int, group: Report) -> Line2D:
    """Returns its entry in the legend."""
    colour, dash = _COLOURS[place % len(_COLOURS)], _DASHES[place // len(_COLOURS)]
    steps, mean, low, high = (
        np.array([point[part] for point in group["curve"]], float)
        for part in ("steps", "mean", "low", "high")
    )
    axes.plot(steps, mean, color=colour, linestyle=dash, marker="o" if len(steps) == 1 else "")
    axes.fill_between(steps, low, high, color=colour, alpha=0.2, linewidth=0)
    label = f"{group['name']}, {counted(len(group['runs']), 'seed')}  {printable(label_of(group))}"
    return Line2D([], [], color=colour, linestyle=dash, label=textwrap.fill(label, _LABEL_WIDTH))


def _draw_seeds(axes: Axes, groups: list[Report], figures: list[list[Report]], name: str) -> None:
    """For each group, `figures` holds those over its seeds, and then those of each run."""
    for place, (summary, *runs) in enumerate(figures):
        colour, (mean, low, high) = _COLOURS[place % len(_COLOURS)], summary[name].values()
        axes.plot([place + 0.2] * len(runs), [run[name] for run in runs], ".", color=colour, alpha=0.6)
        axes.plot(place, mean, "_", color=colour, markersize=14, markeredgewidth=2)
        if low is not None:
            axes.vlines(place, low, high, color=colour)
    axes.set_xticks(range(len(groups)), [group["name"] for group in groups])
    axes.set(xlim=(-0.6, len(groups) - 0.4), xlabel="A dot is one seed")


def _draw_grid(axes: Axes, report: Report, title: str) -> None:
    names, payoffs = report["cross_play"]["names"], np.array(report["cross_play"][report["result"]])
    middle = report["fair_share"] or payoffs.diagonal().mean()
    reach = 1.8 * max(
        np.abs(payoffs - middle).max(), 0.15 * abs(middle), 0.01
    )  # pale enough for black figures
    axes.imshow(payoffs, cmap="PRGn", vmin=middle - reach, vmax=middle + reach)
    for (row, column), payoff in np.ndenumerate(payoffs):
        axes.text(column, row, f"{payoff:.2f}", ha="center", va="center", size=10 if len(names) < 7 else 8)
    axes.set_xticks(range(len(names)), names, rotation=45 if len("".join(names)) > 30 else 0)
    axes.set_yticks(range(len(names)), names)
    axes.set(title="Cross-play", ylabel=f"{title} of", xlabel="against a table of")
