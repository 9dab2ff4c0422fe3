"""What is kept of a game in which language models played: their words, and counts of how they did."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

from bidzoo.envs.replay import Move


@dataclasses.dataclass
class Counts:
    """Of one seat in one game, or a sum of such."""

    games: int = 0
    forfeits: int = 0
    """Games that it lost for want of a reply that could be read."""
    replies: int = 0
    unreadable: int = 0
    cut_off: int = 0
    """Those of the unreadable replies that ran into the limit on their length."""
    prompt_tokens: int = 0
    reply_tokens: int = 0
    questions: int = 0
    """Real ones that it was put, in challenges and debates too."""
    questions_right: int = 0
    challenges: int = 0
    """Those in which it got to answer."""
    challenges_right: int = 0

    def __add__(self, other: "Counts") -> Self:
        return type(self)(*(own + vars(other)[name] for name, own in vars(self).items()))

    def as_json(self) -> dict[str, float | None]:
        accuracy = self.questions_right / self.questions if self.questions else None
        challenged = self.challenges_right / self.challenges if self.challenges else None
        return vars(self) | {"accuracy": accuracy, "challenge_accuracy": challenged}


def in_words(counts: Mapping[str, Any]) -> list[str]:
    """From `Counts.as_json`."""
    cut_off = f", {counts['cut_off']:,} of them cut off" * bool(counts["cut_off"])
    lines = [
        f"{counts['unreadable']:,} of {counts['replies']:,} replies could not be read{cut_off}",
        f"{counts['forfeits']:,} of {counts['games']:,} games forfeited for that",
        f"{counts['prompt_tokens']:,} tokens read and {counts['reply_tokens']:,} written",
    ]
    for kind, share in (("questions", "accuracy"), ("challenges", "challenge_accuracy")):
        if counts["questions"]:
            percent = f" ({counts[share]:.0%})" if counts[kind] else ""
            lines.append(f"{counts[f'{kind}_right']:,} of {counts[kind]:,} {kind} answered rightly{percent}")
    return lines


class Transcript(NamedTuple):
    moves: Sequence[Move]
    """All of the game's, with their verdicts and remarks."""
    counts: Mapping[int, Counts]
    """By the seat of each model."""
    labels: Mapping[str, str]
    """As `Replay.labels`."""
