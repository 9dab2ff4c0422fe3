"""The Paper auction as a person follows it."""

from bidzoo.play.table.stories.paper_auction.story import PaperStory

__all__ = ["PaperStory"]
