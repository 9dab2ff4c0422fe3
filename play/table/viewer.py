"""A replay as the frames that the browser and the terminal step through. Every hand is face up."""

import itertools

from bidzoo.envs import InputError
from bidzoo.envs.positions import position_of
from bidzoo.envs.replay import GIVE_UP, Replay
from bidzoo.play.table.stories import Json, story_of
from bidzoo.play.table.stories.base import frame, line
from bidzoo.support.text import printable

MAX_MOVES = 20_000


def watch(replay: Replay) -> Json:
    if len(replay.moves) > MAX_MOVES:
        raise InputError(f"The replay has {len(replay.moves):,} moves, and at most {MAX_MOVES:,} are shown.")
    names = [_plain(name) or f"player_{seat}" for seat, name in enumerate(replay.seats)]
    names = [f"{name} {seat}" if names.count(name) > 1 else name for seat, name in enumerate(names)]
    story = story_of(replay.game, names, None)
    positions = [position_of(replay.game, state) for state in replay.states()]
    frames = [story.opening(positions[0])]
    for move, (before, after) in zip(replay.moves, itertools.pairwise(positions), strict=True):
        if move.action == GIVE_UP:
            told = line(move.seat, f"{names[move.seat]} forfeited the game.", "result")
            frames.append(frame(frames[-1]["scene"], [told], "result"))
        else:
            frames += story.tell(before, move, after)
    return {
        "names": names,
        "captions": [""] * len(names),
        "note": _plain(replay.note),
        "frames": frames,
        "review": story.review(positions[-1], replay.winners()),
    }


def _plain(text: str) -> str:
    return printable(text, lambda _: " ").strip()
