"""Ranks the entrants of an arena file, and writes the ranking as text, CSV or a web page."""

from bidzoo.eval.leaderboard.standings import Leaderboard, Standing, leaderboard

__all__ = ["Leaderboard", "Standing", "leaderboard"]
