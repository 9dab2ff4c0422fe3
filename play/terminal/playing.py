"""A game at the terminal: one typed line for each decision."""

import re

from rich.console import Console

from bidzoo.envs import InputError
from bidzoo.play.table import Table
from bidzoo.play.table.stories import Json, board_of
from bidzoo.play.terminal.screen import Screen
from bidzoo.support.errors import shown

_LETTERS = "abcdef"
_HELP = "At any prompt: hint, map, finish (an agent plays your seat to the end), quit."


def play(table: Table, console: Console) -> None:
    """Until the game ends, the person quits or the input runs out."""
    screen = Screen(console, board_of(table.game), table.show()["names"])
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
                return screen.review(state["review"])
            if prompt["kind"] == "ready":
                table.reveal()
                continue
            if prompt["kind"] in ("pick", "bid", "sealed"):
                screen.draw(scene, with_map=prompt["kind"] != "bid")
            _put(screen, prompt)
        typed = screen.ask(">")
        if typed is None or typed.lower() == "quit":
            return screen.say("You left the table.")
        try:
            table.check_clock()
            if table.step == told:
                _obey(screen, table, prompt, scene, typed)
        except InputError as error:
            screen.say(str(error), "bold")


def _put(screen: Screen, prompt: Json) -> None:
    screen.say(prompt["title"], "bold")
    if question := prompt.get("question"):
        screen.say(f"{question['text']} ({question['kind']}, {question['seconds']:g} seconds)")
        for letter, choice in zip(_LETTERS, question["choices"], strict=False):
            screen.say(f"  {letter}) {choice}{' (tried, and wrong)' * (choice == question['missed'])}")
    if prompt["kind"] in ("bid", "sealed"):
        screen.say(_bid_terms(prompt))
    else:
        for number, option in enumerate(prompt.get("options", []), 1):
            screen.say(f"  {number}) {option['label']}  {option['detail']}".rstrip())


def _bid_terms(prompt: Json) -> str:
    amounts = [option["amount"] for option in prompt["options"] if "amount" in option]
    terms = [f"Type an amount from {amounts[0]:g} to {amounts[-1]:g}"]
    if amounts[1:] and amounts[1] - amounts[0] != 1:
        terms[0] += f" in steps of {amounts[1] - amounts[0]:g}"
    if prompt["kind"] == "bid":
        terms += [f"b for {amounts[0]:g}", "'up to N' to raise step by step"]
    return ", ".join(terms + ["p to pass"] * (len(amounts) < len(prompt["options"]))) + "."


def _obey(screen: Screen, table: Table, prompt: Json, scene: Json, typed: str) -> None:
    words = " ".join(typed.lower().split())
    if words in ("hint", "?"):
        hint = table.hint()
        screen.say(hint["text"])
        for choice in hint["choices"]:
            screen.say(f"  {choice['chance']:4.0%}  {choice['action']}")
    elif words == "map":
        screen.draw(scene)
    elif words == "finish":
        table.finish()
    elif words in ("", "help"):
        screen.say(_HELP)
        _put(screen, prompt)
    elif prompt["kind"] == "answer":
        table.answer(_answer(prompt["question"]["choices"], typed))
    elif prompt["kind"] == "bid" and words.startswith("up to"):
        table.bid_up_to(_bid(prompt, words.removeprefix("up to").strip()))
    else:
        table.act(_bid(prompt, words) if prompt["kind"] in ("bid", "sealed") else _choice(prompt, words))


def _answer(choices: list[str], typed: str) -> str:
    by_letter = dict(zip(_LETTERS, choices, strict=False))
    return ({choice.lower(): choice for choice in choices} | by_letter).get(typed.lower(), typed)


def _bid(prompt: Json, words: str) -> str:
    by_amount = {option.get("amount"): str(option["action"]) for option in prompt["options"]}
    if words in ("p", "pass") and None in by_amount:
        return "pass"
    if words in ("b", "bid") and prompt["kind"] == "bid":
        return by_amount[min(filter(None, by_amount))]
    number = re.fullmatch(r"(?:bid)? ?\$?(\d+(?:[.,]\d+)?) ?m?", words)
    if number and (amount := float(number[1].replace(",", "."))) in by_amount:
        return by_amount[amount]
    raise InputError(f"{shown(words)} is not possible now. {_bid_terms(prompt)}")


def _choice(prompt: Json, words: str) -> str:
    """By number, or by any words that begin those of one option alone, such as "co" or "hist h"."""
    options = prompt["options"]
    actions = [str(option["action"]) for option in options]
    exact = {str(number): action for number, action in enumerate(actions, 1)}
    exact |= {option["state"].lower(): option["action"] for option in options if "state" in option}
    if words in exact:
        return exact[words]
    names = [f"{option['action']} {option['label']}".lower() for option in options]
    pattern = ".*".join(rf"\b{re.escape(word)}" for word in words.split()[:4])
    fitting = [action for action, name in zip(actions, names, strict=True) if re.search(pattern, name)]
    if len(fitting) != 1:
        raise InputError(f"{shown(words)} is not one of the choices; type a number from 1 to {len(actions)}.")
    return fitting[0]
