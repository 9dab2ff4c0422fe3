"""A replay as the frames that the browser and the terminal step through. Every hand is face up."""

import json
import unicodedata
from pathlib import Path
from typing import Any

from bidzoo.envs import Game, InputError
from bidzoo.envs.parts import resolve
from bidzoo.envs.positions import position_of
from bidzoo.envs.replay import Replay
from bidzoo.envs.text.narrator import line
from bidzoo.play.table.stories import Json, board_of, story_of, story_type
from bidzoo.play.table.stories.base import frame
from bidzoo.support.text import printable

MAX_MOVES = 20_000


def watch(replay: Replay) -> Json:
    if len(replay.moves) > MAX_MOVES:
        raise InputError(f"The replay has {len(replay.moves):,} moves, and at most {MAX_MOVES:,} are shown.")
    names = [_plain(name) or f"player_{seat}" for seat, name in enumerate(replay.seats)]
    names = [f"{name} ({seat})" if names.count(name) > 1 else name for seat, name in enumerate(names)]
    names = list(map(_isolated, names))
    story, frames = story_of(replay.game, names, None), []
    story.labels = {name: _isolated(_plain(label)) for name, label in replay.labels.items()}
    remarks = [(), *(move.remarks for move in replay.moves)]
    for state, events, said in zip(replay.states(), replay.events(), remarks, strict=True):
        for seat, about, text in said:
            if about := _plain(about):
                story.say(seat, _isolated(about), "aside")
            if text := "\n".join(filter(None, map(_plain, text.splitlines()))):
                story.say(seat, f"{names[seat]}: {_isolated(text)}", "remark")
        position = position_of(replay.game, state)
        del position["seed"]  # a game's own drawing must not show it
        frames += story.narrate(events, position)
    if not story.result:
        told = line(None, "The replay ends here: the game was not finished.", "result")
        frames.append(frame(frames[-1]["scene"], [told], "still"))
    return {
        "names": names,
        "captions": [""] * len(names),
        "note": _plain(replay.note),
        "frames": frames,
        "review": story.review(position),
    }


def viewer_files(game: Game[Any]) -> dict[str, bytes]:
    """The page and all that it loads, by relative path. `index.html?game=NAME` plays `games/NAME.json`."""
    folders = {"": Path(__file__).parent / "static", "game/": resolve(story_type(game).pages)}
    return {
        prefix + path.relative_to(folder).as_posix(): path.read_bytes()
        for prefix, folder in folders.items()
        for path in sorted(folder.rglob("*"))
        if path.is_file()
    }


def viewer_json(replay: Replay, back: str | None = None) -> bytes:
    """All that the page needs to play a replay, without its seed. `back` is the address of a link."""
    setup = {"board": board_of(replay.game), "replay": watch(replay), "back": back}
    return json.dumps(setup, separators=(",", ":")).encode()


def _plain(text: str) -> str:
    return printable(text, lambda _: " ").strip()


def _isolated(name: str) -> str:
    """Right-to-left letters would draw the words and numbers beside them into their own order."""
    is_mirrored = any(unicodedata.bidirectional(sign) in ("R", "AL") for sign in name)
    return f"\u2068{name}\u2069" if is_mirrored else name
