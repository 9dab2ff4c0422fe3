"""Presidency at the terminal: the map, the race, questions, and bidding up to a limit."""

from rich.text import Text

from bidzoo.envs.presidency_v0.board import TILE_ROWS
from bidzoo.envs.presidency_v0.text.payments import money
from bidzoo.play.table.stories import Json
from bidzoo.play.terminal.reading import chosen_action
from bidzoo.play.terminal.screen import COLOURS, MARKS, Screen

_LETTERS = "abcdef"
_BAR = 18


class PresidencyScreen(Screen):
    def draw(self, scene: Json) -> None:
        self._map(scene)
        self._candidates(scene)

    def draw_for(self, prompt: Json, scene: Json) -> None:
        if prompt["kind"] in ("pick", "sealed"):
            self.draw(scene)
        elif prompt["kind"] == "bid":
            self._candidates(scene)

    def put_options(self, prompt: Json) -> None:
        if question := prompt.get("question"):
            self.say(f"{question['text']} ({question['kind']}, {question['seconds']:g} seconds)")
            for letter, choice in _by_letter(question).items():
                self.say(f"  {letter}) {choice}{' (tried, and wrong)' * (choice == question['missed'])}")
        super().put_options(prompt)
        if prompt["kind"] == "bid":
            self.say(f"b bids {_lowest(prompt)['amount']:g}, and 'up to N' raises step by step.")

    def move_unasked(self, prompt: Json) -> str | None:
        return "reveal" if prompt["kind"] == "ready" else None

    def move_typed(self, prompt: Json, typed: str) -> tuple[str, str]:
        words = " ".join(typed.lower().split())
        if prompt["kind"] == "answer":
            lettered = _by_letter(prompt["question"])
            known = {choice.lower(): choice for choice in lettered.values()} | lettered
            return "answer", known.get(typed.lower(), typed)
        if prompt["kind"] == "bid" and words.startswith("up to"):
            return "bid_up_to", chosen_action(prompt, words.removeprefix("up to"))
        if prompt["kind"] == "bid" and words in ("b", "bid"):
            return "act", _lowest(prompt)["action"]
        return super().move_typed(prompt, typed)

    def _map(self, scene: Json) -> None:
        owners = {code: seat for seat, player in enumerate(scene["players"]) for code in player["states"]}
        for codes in TILE_ROWS:
            tiles = Text(no_wrap=True)
            for code in codes:
                seat = owners.get(code)
                label = f"{code.lower()} " if seat is None else f"{code}{MARKS[seat]}"
                style = "dim" if seat is None else COLOURS[seat]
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
            race = Text(f"{'=' * filled:.<{_BAR}} {player['votes']:3}", COLOURS[seat])
            credits = [f"{player[name]:g} {name}" for name in ("trivia", "border") if player[name]]
            bid = "passed" if player["passed"] else money(player["bid"]) if player["bid"] else ""
            rows.append([self.name(seat), race, player["cards"], " + ".join(credits), bid])
        self.tabulate(["", f"Race to {majority}", "Cards", "Credits", "Bid"], rows)
        for seat, player in enumerate(scene["players"]):
            if hand := player["hand"]:
                values = " ".join(f"{value:g}" for value in reversed(hand))
                self.console.print(self.name(seat), Text(f"{money(sum(hand))} in hand: {values}"))
        for code in scene["lot"]:
            state = self.board["states"][code]
            self.say(
                f"{state['name']} ({state['votes']}) borders {', '.join(state['borders']) or 'nothing'}."
            )


def _by_letter(question: Json) -> dict[str, str]:
    return dict(zip(map(str.lower, question["letters"] or _LETTERS), question["choices"], strict=False))


def _lowest(prompt: Json) -> Json:
    options: list[Json] = prompt["options"]
    return next(option for option in options if "amount" in option)
