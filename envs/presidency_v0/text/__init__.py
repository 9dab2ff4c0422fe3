"""Presidency in words."""

from bidzoo.envs.presidency_v0.text.narrator import PresidencyNarrator

__all__ = ["PresidencyNarrator"]
