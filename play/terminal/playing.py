"""Games at the terminal: one typed line for each decision."""

from rich.console import Console

from bidzoo.envs import InputError
from bidzoo.play.table import Table
from bidzoo.play.table.stories import Json
from bidzoo.play.terminal.screen import Screen, screen_for

_HELP = "At any prompt: hint, show (the whole table), finish (an agent plays your seat to the end), quit."


def play(table: Table, console: Console) -> None:
    """Until the game ends, the person quits or the input runs out."""
    screen = screen_for(console, table.game, table.show()["names"])
    screen.say(f"{screen.board['title']}, against {table.level}. {_HELP}")
    told = -1
    while True:
        state = table.show()
        prompt, scene = state["prompt"], state["frames"][-1]["scene"]
        if state["step"] != told:
            told = state["step"]
            for frame in state["frames"]:
                screen.narrate(frame)
            if prompt is None:
                screen.draw(scene)
                if not any(frame["lines"] for frame in state["frames"]):  # an agent finished the game
                    screen.say(state["review"]["reason"])
                return screen.review(state["review"])
            if kind := screen.move_unasked(prompt):
                table.make(kind)
                continue
            screen.draw_for(prompt, scene)
            screen.put(prompt)
        typed = screen.ask(">")
        if typed is None or typed.lower() == "quit":
            return screen.say("You left the table.")
        try:
            table.check_clock()
            if table.step == told:
                _obey(screen, table, prompt, scene, typed)
        except InputError as error:
            screen.say(str(error), "bold")


def wants_another(table: Table, console: Console) -> bool:
    """Asks whether to play again."""
    typed = screen_for(console, table.game, []).ask("\nPlay again? y or n >")
    return typed is not None and typed.lower() in ("y", "yes", "again")


def _obey(screen: Screen, table: Table, prompt: Json, scene: Json, typed: str) -> None:
    command = typed.lower()
    if command in ("hint", "?"):
        hint = table.hint()
        screen.say(hint["text"])
        for choice in hint["choices"]:
            screen.say(f"  {choice['chance']:4.0%}  {choice['words']}")
    elif command in ("show", "map"):
        screen.draw(scene)
    elif command == "finish":
        table.finish()
    elif command in ("", "help"):
        screen.say(_HELP)
        screen.put(prompt)
    else:
        table.make(*screen.move_typed(prompt, typed))
