"""The table and the replay viewer, in the terminal."""

from bidzoo.play.terminal.playing import play, wants_another
from bidzoo.play.terminal.watching import step_through

__all__ = ["play", "step_through", "wants_another"]
