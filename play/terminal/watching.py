"""A replay at the terminal, a turn at a time."""

from rich.console import Console

from bidzoo.envs.replay import Replay
from bidzoo.play.table import watch
from bidzoo.play.table.stories import Json
from bidzoo.play.terminal.screen import Screen, screen_for

_KEYS = "Enter: next, b: back, a number: that turn, a: all the rest, q: quit >"


def step_through(replay: Replay, console: Console, pause: bool = True) -> None:
    """Without `pause`, or once the input has run out, the rest is printed in one go."""
    watched = watch(replay)
    screen = screen_for(console, replay.game, watched["names"])
    screen.say(f"{screen.board['title']}: {', '.join(watched['names'])}. {watched['note']}".strip())
    turns, index = _turns(watched["frames"]), 0
    while index < len(turns):
        for frame in turns[index]:
            screen.narrate(frame)
        if pause or index == len(turns) - 1:
            screen.draw(turns[index][-1]["scene"])
        wish = _wish(screen, index, len(turns)) if pause else index + 1
        if wish == "quit":
            return
        pause, index = (pause, wish) if isinstance(wish, int) else (False, index + 1)
    screen.review(watched["review"])


def _turns(frames: list[Json]) -> list[list[Json]]:
    turns: list[list[Json]] = []
    for frame in frames:
        if any(line["kind"] == "turn" for line in frame["lines"]):
            turns.append([])
        turns[-1].append(frame)
    return turns


def _wish(screen: Screen, index: int, count: int) -> int | str:
    """The turn to show next, "all" or "quit"."""
    wishes: dict[str, int | str] = {str(turn + 1): turn for turn in range(count)}
    wishes |= {"": index + 1, "b": max(index - 1, 0), "a": "all", "q": "quit", "quit": "quit"}
    while (typed := screen.ask(f"[{index + 1} of {count}] {_KEYS}")) is not None:
        if typed.lower() in wishes:
            return wishes[typed.lower()]
    return "all"
