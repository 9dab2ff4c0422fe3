"""Plumbing that knows no game."""

from bidzoo.support import moved

moved.install()
