"""From what a person typed to one of a prompt's options."""

import re

from bidzoo.envs import InputError
from bidzoo.play.table.stories import Json
from bidzoo.support.errors import shown


def amount_terms(prompt: Json) -> str:
    others = [
        f", {each['action'][0]} to {each['action']}" for each in prompt["options"] if "amount" not in each
    ]
    return f"Type {prompt['amounts']}{''.join(others)}."


def chosen_action(prompt: Json, typed: str) -> str:
    words = " ".join(typed.lower().split())
    return str((_by_amount if "amounts" in prompt else _by_name)(prompt, words)["action"])


def _by_amount(prompt: Json, words: str) -> Json:
    number = re.fullmatch(r"(?:bid)? ?\$?(\d+(?:[.,]\d\d?)?) ?m?", words)
    options: list[Json] = prompt["options"]
    for option in options:
        if "amount" not in option and words == option["action"][0]:
            return option
        if words == option["action"].lower():
            return option
        if number and option.get("amount") == float(number[1].replace(",", ".")):
            return option
    raise InputError(f"{shown(words)} is not possible now. {amount_terms(prompt)}")


def _by_name(prompt: Json, words: str) -> Json:
    """By number, by the end of an action's name, or by any words that begin those of one option alone."""
    options: list[Json] = prompt["options"]
    numbered = {str(number): option for number, option in enumerate(options, 1)}
    if words in numbered:
        return numbered[words]
    pattern = ".*".join(rf"\b{re.escape(word)}" for word in words.split()[:4])
    fitting = [each for each in options if f" {each['action']}".lower().endswith(f" {words}")] or [
        each for each in options if re.search(pattern, f"{each['action']} {each['label']}".lower())
    ]
    if len(fitting) != 1:
        raise InputError(f"{shown(words)} is not one of the choices; type a number from 1 to {len(options)}.")
    return fitting[0]
