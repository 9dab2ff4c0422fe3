"""The texts that a language model is sent. Each stands alone, so no conversation has to be kept."""

from collections.abc import Mapping, Sequence

from bidzoo.envs.game import Position
from bidzoo.envs.text.choices import step_of
from bidzoo.envs.text.narrator import Json, Narrator
from bidzoo.envs.text.quiz import Card
from bidzoo.envs.text.reading import ANSWER, MOVE

LONGEST = 7_600
"""Characters of a prompt. What has lately happened is cut to fit, and room is left for a complaint."""
_MOST_NEWS = 2_000
_MOST_LINES = 6


def move_prompt(narrator: Narrator, view: Position, legal: Sequence[str], card: Card | None = None) -> str:
    """The rules come first, since they never change and services charge less for a prefix they have seen."""
    title, players = narrator.game.title, narrator.game.players
    aim, steps, more = narrator.rules()
    rules = [aim, *(f"{number}. {' '.join(step)}" for number, step in enumerate(steps, 1))]
    head = _section(f"The rules of {title}", [*rules, *(f"- {' '.join(rule)}" for rule in more)])
    seat = f"You are player_{narrator.person}, one of {players} players."
    tail = [_section("Now", [seat, *narrator.situation(view)])]
    if card:
        tail.append(_section("The question that was missed", _question(card)))
    if legal:
        tail.append(_section("Your move", [*_moves(narrator, view, legal), _how(MOVE, "one legal move")]))
    news = _latest(narrator.lines, min(_MOST_NEWS, LONGEST - 40 - len("\n\n".join([head, *tail]))))
    return "\n\n".join([head, *[_section("What has lately happened", news)] * bool(news), *tail])


def question_prompt(narrator: Narrator, card: Card) -> str:
    purpose = (
        "You have challenged a rival who missed this" if card.challenge else "It is your turn to answer a"
    )
    purpose = f"This is round {card.round} of a debate. Answer this" if card.round else purpose
    opening = f"You are playing {narrator.game.title}. {purpose} question: {card.kind}."
    how = _how(ANSWER, "the letter of one choice" if card.choices else "the answer alone")
    return "\n".join([opening, "", *_question(card), how])


def asked_again(prompt: str, reason: str, tries_left: int, lines: Sequence[str]) -> str:
    """With the `lines` that would do. A single example would be copied, and so choose for the model."""
    last = " This is your last try." * (tries_left == 1)
    text = f"{prompt}\n\nYour last reply could not be used: {reason}.{last} Reply again"
    some = [*lines[:3], "…", lines[-1]] if len(lines) > _MOST_LINES else lines
    return "\n".join([f"{text}, and end with just one of these lines:", *some]) if lines else f"{text}."


def spellings(narrator: Narrator, view: Position, moves: Mapping[str, str]) -> dict[str, list[str]]:
    """For each of `moves`, which are actions by their names in a reply, what else a reply may call it."""
    known = {move: [move.partition(" ")[2]] for move in moves}
    worded = [action for action in moves.values() if not action[-1:].isdigit()]
    for each in narrator.prompt(view, worded)["options"] if worded else ():
        move = narrator.spelled(each["action"])
        known[move] += [each["label"], f"{move.partition(' ')[0]} {each['label']}"]
    return known


def _moves(narrator: Narrator, view: Position, legal: Sequence[str]) -> list[str]:
    prompt = narrator.prompt(view, list(legal))
    amounts = [each for each in prompt["options"] if "amount" in each]
    lines = [prompt["title"].removeprefix("Your move"), "The legal moves:"]
    lines += [f"- {_described(narrator, each)}" for each in prompt["options"] if "amount" not in each]
    if step := step_of([each["amount"] for each in amounts]):
        lowest, highest = (narrator.spelled(amounts[end]["action"]) for end in (0, -1))
        lines.append(f"- {lowest} to {highest}, in steps of {step:g}")
    elif amounts:
        lines += [f"- {narrator.spelled(each['action'])}" for each in amounts]
    if amounts and "receipt" in amounts[0]:
        lines.append(f"If the lowest of these wins: {' '.join(amounts[0]['detail'].split())}")
    return [line for line in lines if line]


def _described(narrator: Narrator, option: Json) -> str:
    return narrator.spelled(option["action"]) + (f" ({option['detail']})" if option["detail"] else "")


def _question(card: Card) -> list[str]:
    missed = [f"The rival's wrong answer was: {card.missed}"] * bool(card.missed)
    return [card.text, *(f"{letter}. {text}" for letter, text in card.choices.items()), *missed]


def _how(label: str, what: str) -> str:
    return f"\nYou may reason briefly first. End your reply with one line in this form:\n{label}: <{what}>"


def _latest(lines: Sequence[Json], room: int) -> list[str]:
    """As many whole turns as fit, or else the end of the last."""
    kept: list[Json] = []
    for line in reversed(lines):
        if (room := room - len(line["text"]) - 2) < 0:
            while kept[1:] and kept[-1]["kind"] != "turn" and any(each["kind"] == "turn" for each in kept):
                kept.pop()
            break
        kept.append(line)
    return [line["text"] if line["kind"] == "turn" else f" {line['text']}" for line in reversed(kept)]


def _section(title: str, lines: Sequence[str]) -> str:
    return "\n".join([f"# {title}", *lines])
