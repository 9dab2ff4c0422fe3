"""Reads a view that holds only what a frontend knows.

The engine would deal the gaps at random. Here each gets a fixed, ordinary value, so that one request always
has the same probabilities, and the exported module can give them too. Anything that is malformed is left
for the engine to refuse, or refused with the engine's own readers.
"""

from bidzoo.play.frontends.short_views.base import Decision, ShortViews, asker, views_of

__all__ = ["Decision", "ShortViews", "asker", "views_of"]
