"""What measures: matches, the benchmark, the arena and the leaderboard."""

from bidzoo.agents.playing import play, play_seated, play_series
from bidzoo.eval.benchmark import Result, SeriesResult, measure, measure_series
from bidzoo.eval.crowd import CrowdResult, measure_crowd
from bidzoo.eval.record import recording

__all__ = [
    "CrowdResult",
    "Result",
    "SeriesResult",
    "measure",
    "measure_crowd",
    "measure_series",
    "play",
    "play_seated",
    "play_series",
    "recording",
]
