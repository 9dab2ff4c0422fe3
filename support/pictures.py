"""Saves a Matplotlib figure in the format that its file's name asks for."""

from pathlib import Path
from typing import TYPE_CHECKING

from bidzoo.support import fields
from bidzoo.support.files import replacing

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def picture_format(path: Path) -> str:
    """Ask before the work, so that a wrong ending is refused at once."""
    return fields.one_of(path.suffix.removeprefix(".") or "png", "kind of picture", ("png", "svg", "pdf"))


def save_picture(figure: "Figure", path: Path) -> None:
    with replacing(path) as file:
        figure.savefig(file, format=picture_format(path))
