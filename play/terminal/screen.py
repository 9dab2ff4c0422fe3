"""Draws scenes, narration and reviews. All of it is `Text`, so nothing that users wrote becomes markup."""

import io

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from bidzoo.envs.presidency_v0.board import TILE_ROWS
from bidzoo.play.table.stories import Json
from bidzoo.play.table.stories.presidency.payments import money

_MARKS = "*^#+%&"  # by seat, so that owners can be told apart without colour
_COLOURS = ("yellow", "red", "bright_blue", "green", "magenta", "cyan")
_BAR = 18


class Screen:
    def __init__(self, console: Console, board: Json, names: list[str]) -> None:
        self.console, self.board, self.names = console, board, names
        if isinstance(console.file, io.TextIOWrapper):  # its encoding may lack a sign or a question's letter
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
                colour = "" if line["seat"] is None else _COLOURS[line["seat"]]
                self.say(line["text"], f"bold {colour}" if line["kind"] == "result" else colour)

    def draw(self, scene: Json, with_map: bool = True) -> None:
        if self.board["game"] == "paper_auction":
            return self._paper_auction(scene)
        if with_map:
            self._map(scene)
        return self._candidates(scene)

    def review(self, review: Json) -> None:
        self.console.print()
        self.console.rule(Text(review["headline"], "bold"))
        for place in review["standings"]:
            self.console.print(self._name(place["seat"]), Text(place["score"]))
        for section in review["sections"]:
            self.say(f"\n{section['title']}", "bold")
            if section["text"]:
                self.say(section["text"])
            if section["rows"]:
                self._table(section["columns"], [list(map(Text, row)) for row in section["rows"]])

    def _name(self, seat: int) -> Text:
        return Text(f"{_MARKS[seat]} {self.names[seat]}", _COLOURS[seat])

    def _table(self, columns: list[str], rows: list[list[Text]]) -> None:
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for column in columns:
            table.add_column(Text(column), overflow="fold")
        for row in rows:
            table.add_row(*row)
        self.console.print(table)

    def _paper_auction(self, scene: Json) -> None:
        rows = [
            [self._name(seat), Text(str(player["points"])), Text(str(player["tokens"]))]
            for seat, player in enumerate(scene["players"])
        ]
        self._table(["", "Points", "Tokens"], rows)
        self.say(f"In the bag: {', '.join(map(str, scene['bag'])) or 'nothing'}.")

    def _map(self, scene: Json) -> None:
        owners = {code: seat for seat, player in enumerate(scene["players"]) for code in player["states"]}
        for codes in TILE_ROWS:
            tiles = Text(no_wrap=True)
            for code in codes:
                seat = owners.get(code)
                label = f"{code.lower()} " if seat is None else f"{code}{_MARKS[seat]}"
                style = "dim" if seat is None else _COLOURS[seat]
                if code in scene["lot"] + scene["offers"]:
                    tiles.append(f"[{label.strip()}]".ljust(5), "bold reverse")
                else:
                    tiles.append(f" {label} " if code in self.board["states"] else " " * 5, style)
            tiles.rstrip()
            if tiles.plain:
                self.console.print(tiles)

    def _candidates(self, scene: Json) -> None:
        majority, rows = self.board["majority"], []
        for seat, player in enumerate(scene["players"]):
            filled = min(_BAR * player["votes"] // majority, _BAR)
            race = Text(f"{'=' * filled:.<{_BAR}} {player['votes']:3}", _COLOURS[seat])
            credits = [f"{player[name]:g} {name}" for name in ("trivia", "border") if player[name]]
            bid = "passed" if player["passed"] else money(player["bid"]) if player["bid"] else ""
            rows.append(
                [self._name(seat), race, *map(Text, (str(player["cards"]), " + ".join(credits), bid))]
            )
        self._table(["", f"Race to {majority}", "Cards", "Credits", "Bid"], rows)
        for seat, player in enumerate(scene["players"]):
            if hand := player["hand"]:
                values = " ".join(f"{value:g}" for value in reversed(hand))
                self.console.print(self._name(seat), Text(f"{money(sum(hand))} in hand: {values}"))
        for code in scene["lot"]:
            state = self.board["states"][code]
            self.say(
                f"{state['name']} ({state['votes']}) borders {', '.join(state['borders']) or 'nothing'}."
            )
