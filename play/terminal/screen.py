"""Draws scenes, narration and reviews. All of it is `Text`, so nothing that users wrote becomes markup."""

import io
from collections.abc import Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from bidzoo.envs import Game
from bidzoo.envs.parts import resolve
from bidzoo.play.table.stories import Json, board_of, story_type
from bidzoo.play.terminal.reading import amount_terms, chosen_action

MARKS = "*^#+%&"  # by seat, so that owners can be told apart without colour
COLOURS = ("yellow", "red", "bright_blue", "green", "magenta", "cyan")


def screen_for(console: Console, game: Game[Any], names: list[str]) -> "Screen":
    screen: Screen = resolve(story_type(game).screen)(console, board_of(game), names)
    return screen


class Screen:
    """For the plain story. A game's own story names a subclass, which draws its scenes."""

    def __init__(self, console: Console, board: Json, names: list[str]) -> None:
        self.console, self.board, self.names = console, board, names
        if isinstance(console.file, io.TextIOWrapper):  # its encoding may lack a sign or a user's letter
            console.file.reconfigure(errors="replace")

    def say(self, text: str, style: str = "") -> None:
        self.console.print(Text(text, style))

    def ask(self, question: str) -> str | None:
        """A typed line, or None at the end of the input."""
        try:
            return self.console.input(Text(f"{question} ", "bold")).strip()
        except UnicodeDecodeError:
            return "help"
        except EOFError:
            self.console.print()
            return None

    def narrate(self, frame: Json) -> None:
        for line in frame["lines"]:
            if line["kind"] == "turn":
                self.console.print()
                self.console.rule(Text(line["text"], "bold"), align="left", style="dim")
            else:
                colour = "" if line["seat"] is None else COLOURS[line["seat"]]
                self.say(line["text"], f"bold {colour}" if line["kind"] == "result" else colour)

    def draw(self, scene: Json) -> None:
        self.say(scene.get("text") or scene["heading"])
        self.say(", ".join(f"player_{seat}: {name}" for seat, name in enumerate(self.names)), "dim")

    def draw_for(self, prompt: Json, scene: Json) -> None:
        """As much of the scene as the prompt calls for."""
        self.draw(scene)

    def put(self, prompt: Json) -> None:
        self.say(prompt["title"], "bold")
        self.put_options(prompt)

    def put_options(self, prompt: Json) -> None:
        if "amounts" in prompt:
            self.say(amount_terms(prompt))
        else:
            for number, option in enumerate(prompt.get("options", []), 1):
                self.say(f"  {number}) {option['label']}  {option['detail']}".rstrip())

    def move_unasked(self, prompt: Json) -> str | None:
        """The kind of a move that needs nothing typed."""
        return None

    def move_typed(self, prompt: Json, typed: str) -> tuple[str, str]:
        """Its kind and value, as `Table.make` takes them."""
        return "act", chosen_action(prompt, typed)

    def review(self, review: Json) -> None:
        self.console.print()
        self.console.rule(Text(review["headline"], "bold"))
        for place in review["standings"]:
            self.console.print(self.name(place["seat"]), Text(place["score"]))
        for section in review["sections"]:
            self.say(f"\n{section['title']}", "bold")
            if section["text"]:
                self.say(section["text"])
            if section["rows"]:
                self.tabulate(section["columns"], section["rows"])

    def name(self, seat: int) -> Text:
        return Text(f"{MARKS[seat]} {self.names[seat]}", COLOURS[seat])

    def tabulate(self, columns: list[str], rows: Sequence[Sequence[object]]) -> None:
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for column in columns:
            table.add_column(Text(column), overflow="fold")
        for row in rows:
            table.add_row(*(cell if isinstance(cell, Text) else Text(str(cell)) for cell in row))
        self.console.print(table)
