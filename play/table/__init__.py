"""A table for a person and agents. The browser and the terminal both draw the JSON that it gives."""

from bidzoo.play.table.house import House
from bidzoo.play.table.table import Table
from bidzoo.play.table.viewer import watch

__all__ = ["House", "Table", "watch"]
