"""The drawing of a game that has none of its own."""

from collections.abc import Mapping
from typing import Any

from bidzoo.envs.canvas import Canvas
from bidzoo.support.arrays import Array

_WIDTH, _HEIGHT, _MARGIN = 720, 360, 24  # every frame of a video needs the same size


def text(title: str, view: Mapping[str, Any]) -> str:
    lines = [title[:1].upper() + title[1:]]
    for name, value in view.items():
        if name == "players" and isinstance(value, list):
            lines += [f"  player_{seat}: {_words(player)}" for seat, player in enumerate(value)]
        elif name != "format":
            lines.append(f"  {name}: {_words(value)}")
    return "\n".join(lines)


def picture(drawn: str) -> Array:
    canvas, lines = Canvas(_WIDTH, _HEIGHT), drawn.splitlines()
    step = min(30, (_HEIGHT - 2 * _MARGIN) / max(len(lines), 1))
    for number, line in enumerate(lines):
        middle = _MARGIN + step * (number + 0.5)
        canvas.text(_MARGIN, middle, line, size=max(int(0.6 * step), 4), width=_WIDTH - 2 * _MARGIN)
    return canvas.pixels()


def _words(value: object) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{name} {_words(entry)}" for name, entry in value.items()) or "nothing shown"
    if isinstance(value, list):
        nested = any(isinstance(entry, Mapping | list) for entry in value)
        return ("; " if nested else " ").join(map(_words, value)) or "none"
    return "-" if value is None else str(value)
