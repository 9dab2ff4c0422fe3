"""The Paper auction at the terminal."""

from bidzoo.play.table.stories import Json
from bidzoo.play.terminal.screen import Screen

_TERMS = {
    "second": "The winner pays the next highest bid.",
    "all": "Everyone pays their last bid, win or lose.",
}


class PaperScreen(Screen):
    def draw(self, scene: Json) -> None:
        rows = [[self.name(seat), own["points"], own["tokens"]] for seat, own in enumerate(scene["players"])]
        self.tabulate(["", "Points", "Tokens"], rows)
        self.say(f"In the bag: {', '.join(map(str, scene['bag'])) or 'nothing'}.")

    def put_options(self, prompt: Json) -> None:
        if terms := _TERMS.get(self.board["options"]["payment"]):
            self.say(terms)
        super().put_options(prompt)
