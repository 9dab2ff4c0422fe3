"""The leaderboard in words and figures: for the terminal, Markdown and spreadsheets."""

import collections
import csv
import dataclasses
import functools
import io
import itertools
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from bidzoo.agents.shipped import LEVELS
from bidzoo.envs.results import ResultKind
from bidzoo.envs.text.transcript import in_words
from bidzoo.eval.arena.season import RATING
from bidzoo.eval.arena.trial import duration
from bidzoo.eval.leaderboard.standings import Leaderboard, Standing
from bidzoo.support.text import counted, printable

BLANK = "–"
WORDY = ("Entrant", "Owner", "Worst matchup")
"""The columns that hold names."""
_NESTED = ("tied_with", "head_to_head", "fault_kinds", "by_game", "model")
_LATER = ("owner", "counted_as", "owner_is_a_claim")  # in a spreadsheet, they come after `tied`
SHORT_NAME = 22


def title(board: Leaderboard) -> str:
    game = board.game.title.removeprefix("the ")
    return game[:1].upper() + game[1:] + (f": {board.season}" if board.season else "")


def short_names(names: Sequence[str], longest: int = SHORT_NAME) -> dict[str, str]:
    """Each name, cut down to the start and the part that tells it from the most similar, or its place."""
    short = {}
    for name in names:
        shared = max((_agreeing(name, other) for other in names if other != name), default=0)
        if len(name) <= longest:
            short[name] = name
        elif shared < longest - 4:
            short[name] = f"{name[: longest - 1]}…"
        else:
            room = longest - 8
            start = min(shared - 3, len(name) - room)
            room += start + room + 1 == len(name)  # one more character is no longer than an ellipsis
            short[name] = f"{name[:6]}…{name[start : start + room]}" + "…" * (start + room < len(name))
    uses = collections.Counter(short.values())
    return {
        name: label if uses[label] == 1 or label == name else f"{label[: longest - 5]}… {place}"
        for place, (name, label) in enumerate(short.items(), 1)
    }


def _agreeing(one: str, other: str) -> int:
    """How many characters they begin with alike."""
    return sum(1 for _ in itertools.takewhile(bool, map(str.__eq__, one, other)))


def owner(row: Standing) -> str:
    """Nothing, for an entry that is its own owner."""
    return "" if row.owner in ("", row.name) else row.owner + " (unconfirmed)" * row.owner_is_a_claim


def ties(row: Standing, places: Mapping[str, int]) -> str:
    """The rows that it is tied with, as in "2, 4–7"."""
    tied = sorted(places[name] for name in row.tied_with)
    runs = [
        [place for _, place in run]
        for _, run in itertools.groupby(enumerate(tied), lambda each: each[1] - each[0])
    ]
    return ", ".join(f"#{run[0]}" + f"–#{run[-1]}" * (len(run) > 1) for run in runs)


def surprise(pair: Mapping[str, Any]) -> str:
    return (
        f"{pair['entrant']} took {pair['share']:.0%} of the games with {pair['rival']}, "
        f"where their other games predict {pair['expected']:.0%}."
    )


def figure(kind: ResultKind, payoff: float | None, digits: int = 1, sign: str = "%") -> str:
    """A share of the wins as a percentage, and any other payoff with one more digit."""
    if payoff is None:
        return BLANK
    return (
        f"{100 * payoff:.{digits}f}{sign}"
        if kind.has_winners
        else f"{payoff:z.{digits + 1}f}".replace("-", "−")
    )


def rank(row: Standing) -> str:
    """A range of places if the row is tied with others."""
    return BLANK if row.rank is None else f"{row.rank}" + f"–{row.worst_rank}" * bool(row.tied_with)


def rating(row: Standing) -> str:
    if row.rating is None or row.rating_high is None:
        return BLANK
    return f"{row.rating:.0f} ±{row.rating_high - row.rating:.0f}"


def move_time(row: Standing) -> str:
    return BLANK if row.seconds_a_move is None else duration(row.seconds_a_move)


def columns(board: Leaderboard) -> dict[str, Callable[[Standing], str]]:
    """Each heading, with how to write a row's cell."""
    kind = board.game.result_kind
    written = functools.partial(figure, kind)

    def payoff(row: Standing) -> str:
        if board.rank_by == RATING or row.payoff is None or row.payoff_high is None:
            return written(row.payoff)
        return f"{written(row.payoff)} ±{written(row.payoff_high - row.payoff, sign='')}"

    listed: dict[str, Callable[[Standing], str]] = {
        "Rank": rank,
        "Entrant": lambda row: row.name + " (ref)" * row.reference + " (retired)" * row.retired,
        "Owner": owner,
        "Rating": rating,
        kind.title.capitalize(): payoff,
        "First game": lambda row: written(row.by_game[0] if row.by_game else None),
        "Last game": lambda row: written(row.by_game[-1] if row.by_game else None),
        "Worst matchup": lambda row: f"{written(row.worst_payoff)} {row.worst_rival or ''}".strip(),
        "Best response": lambda row: "–".join(
            dict.fromkeys(map(written, (row.best_response_payoff, row.best_response_high)))
        ),
        "Faults": lambda row: f"{row.faults:,}",
        "Time a move": move_time,
    }
    if not kind.has_winners:
        del listed["Rating"]
    if all(row.best_response_payoff is None for row in board.rows):
        del listed["Best response"]
    if not any(map(owner, board.rows)):
        del listed["Owner"]
    if board.series == 1:
        del listed["First game"], listed["Last game"]
    return listed


def model_columns(board: Leaderboard) -> dict[str, Callable[[Any], tuple[str, str]]]:
    """For the rows of language models: each heading, with how to write a cell and its small print."""
    kind = board.game.result_kind
    levels = [row.name for row in board.rows if row.kind == "shipped" and row.name in LEVELS]

    def against(level: str, row: Standing) -> tuple[str, str]:
        if not (cell := row.head_to_head.get(level)):
            return BLANK, ""
        return figure(kind, cell.mean), f"{figure(kind, cell.low, 0, '')} to {figure(kind, cell.high, 0, '')}"

    def share(part: str, whole: str, row: Any) -> tuple[str, str]:
        count, out_of = row.model[part], row.model[whole]
        return (f"{count / out_of:.1%}", f"{count:,} of {out_of:,}") if out_of else (BLANK, "")

    listed: dict[str, Callable[[Any], tuple[str, str]]] = {
        **{
            f"Against {level}": functools.partial(against, level)
            for level in reversed(LEVELS)
            if level in levels
        },
        "Right answers": functools.partial(share, "questions_right", "questions"),
        "Right challenges": functools.partial(share, "challenges_right", "challenges"),
        "Unreadable replies": functools.partial(share, "unreadable", "replies"),
        "Tokens written": lambda row: (
            f"{row.model['reply_tokens']:,}",
            f"{row.model['prompt_tokens']:,} read",
        ),
    }
    if not board.game.parts.quiz:
        del listed["Right answers"], listed["Right challenges"]
    return listed


def summary(board: Leaderboard) -> str:
    kind = board.game.result_kind
    deals = counted(board.deals, "deal") + f" in series of {board.series}" * (board.series > 1)
    rivals = "the references (ref)" if board.references else "all other entrants"
    even = "" if kind.fair is None else f"; {figure(kind, kind.fair)} is even"
    sentences = {
        f"{counted(board.games, 'game')} on {deals}, {board.game.players} players.": True,
        f"{board.missing_games:,} more are still to be played.": board.missing_games,
        f"{kind.title.capitalize()} is against {rivals}{even}. ± is a 95% interval.": True,
        "A range of ranks is a tie.": any(row.tied_with for row in board.rows),
        f"Ranks go by {kind.title}.": board.rank_by != RATING,
        "An entrant has no rank until it has had all its games.": any(row.rank is None for row in board.rows),
    }
    return " ".join(sentence for sentence, applies in sentences.items() if applies)


def notes(board: Leaderboard) -> list[str]:
    """On the language models, the marked pairings and the unfit."""
    models = [f"{row.name}: {'; '.join(in_words(row.model))}." for row in board.rows if row.model]
    marked = [f"Marked: {surprise(pair)}" for pair in board.marked]
    return models + marked + [f"{name} is unfit. {reason}" for name, reason in board.unfit.items()]


def to_markdown(board: Leaderboard) -> str:
    cells = columns(board)
    rows = [[_markdown_text(write(row)) for write in cells.values()] for row in board.rows]
    rule = ["---" if heading in WORDY else "--:" for heading in cells]
    table = "".join(f"| {' | '.join(row)} |\n" for row in (list(cells), rule, *rows))
    below = "".join(f"\n{_markdown_text(note)}\n" for note in notes(board))
    return f"{table}\n{summary(board)}\n{below}"


def _markdown_text(text: str) -> str:
    return re.sub(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", printable(text))


def to_csv(board: Leaderboard) -> bytes:
    """UTF-8 with a byte-order mark, without which Excel misreads names."""
    headings = [field.name for field in dataclasses.fields(Standing) if field.name not in _NESTED + _LATER]
    headings += ["tied", *_LATER]
    written = io.StringIO()
    sheet = csv.writer(written)
    by_game = [f"game_{number + 1}" for number in range(board.series * (board.series > 1))]
    counted_of_models = next(([*row.model] for row in board.rows if row.model), [])
    extra = [*(f"model_{name}" for name in counted_of_models), *by_game]
    sheet.writerow([*(heading.replace("payoff", board.game.result_kind.key) for heading in headings), *extra])
    for row in board.rows:
        cells = vars(row) | {"tied": bool(row.tied_with)}
        counts = map((row.model or {}).get, counted_of_models)
        sheet.writerow(
            [*(_sheet_text(cells[heading]) for heading in headings), *counts, *(row.by_game or [])]
        )
    return written.getvalue().encode("utf-8-sig")


def _sheet_text(value: object) -> object:
    """An apostrophe stops a spreadsheet from reading a formula, also one that splits cells at semicolons."""
    if not isinstance(value, str):
        return value
    return re.sub(r'(^(?=\s*[-+=@])|;(?="?[-+=@]))', r"\1'", printable(value))
