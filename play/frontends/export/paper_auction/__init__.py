"""The Paper auction in the exports."""

from pathlib import Path

from bidzoo.play.frontends.export.base import GameExport


class PaperAuctionExport(GameExport):
    sources = Path(__file__).parent
    phase_facts = ("rebids",)
