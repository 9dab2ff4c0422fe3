"""The few shapes that the games' pictures are made of."""

import functools
from typing import Any

import numpy as np

from bidzoo.support.arrays import Array

PAPER, PANEL, INK, MUTED, GOLD, WHITE = "#faf8f3", "#e6e2d8", "#22252b", "#666a73", "#f4c542", "#ffffff"
# After Okabe and Ito's palette, which stays distinct with any colour vision; darkened to carry white text.
SEAT_COLOURS = ("#0072b2", "#c85200", "#00805d", "#a8508a", "#8a6d00", "#4a4f5c")
_OVERSAMPLING = 2  # Pillow does not smooth edges


@functools.cache
def _font(size: int) -> Any:
    from PIL import ImageFont

    return ImageFont.load_default(size)


class Canvas:
    def __init__(self, width: int, height: int) -> None:
        from PIL import Image, ImageDraw  # here, so that only those who draw pay for the import

        self._image = Image.new("RGB", (width * _OVERSAMPLING, height * _OVERSAMPLING), PAPER)
        self._pen = ImageDraw.Draw(self._image)

    def box(
        self, left: float, top: float, width: float, height: float, fill: str, edge: str | None = None
    ) -> None:
        corners = [side * _OVERSAMPLING for side in (left, top, left + width, top + height)]
        self._pen.rounded_rectangle(corners, 5 * _OVERSAMPLING, fill, edge, 3 * _OVERSAMPLING)

    def bar(self, left: float, top: float, width: float, fraction: float, colour: str) -> None:
        self.box(left, top, width, 12, PANEL)
        if fraction > 0:
            self.box(left, top, width * min(fraction, 1), 12, colour)

    def text(
        self,
        x: float,
        y: float,
        words: str,
        *,
        size: int,
        colour: str = INK,
        centred: bool = False,
        width: float = float("inf"),
    ) -> None:
        """One line whose middle is at height `y`, shrunk if it is wider than `width`."""
        size *= _OVERSAMPLING
        while size > 8 and _font(size).getlength(words) > width * _OVERSAMPLING:
            size -= 1
        anchor = "mm" if centred else "lm"
        self._pen.text((x * _OVERSAMPLING, y * _OVERSAMPLING), words, colour, _font(size), anchor)

    def pixels(self) -> Array:
        return np.array(self._image.reduce(_OVERSAMPLING))
