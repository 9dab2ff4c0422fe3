"""Presidency as a person follows it."""

from bidzoo.play.table.stories.presidency.story import PresidencyStory

__all__ = ["PresidencyStory"]
