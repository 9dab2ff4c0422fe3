"""Makes the files of a site."""

import contextlib
import dataclasses
import hashlib
import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from bidzoo.envs.replay import Replay
from bidzoo.eval.arena.entrant import Entrant
from bidzoo.eval.arena.loaded import loaded
from bidzoo.eval.arena.store import Store
from bidzoo.eval.leaderboard import Leaderboard, Standing, text
from bidzoo.eval.leaderboard.page import along, templates
from bidzoo.eval.leaderboard.profiles import Sample, sample_game, style_of
from bidzoo.play.site.folder import publish
from bidzoo.play.site.viewer import Viewer
from bidzoo.play.table.viewer import MAX_MOVES

SAMPLES = 3  # for each entrant
SEAT_NAME = 16  # characters, as many as a seat has room for


def write_site(
    store: Store,
    board: Leaderboard,
    folder: Path,
    closed: bool = False,
    watcher: Callable[[int, int], None] | None = None,
) -> None:
    """Unless the season is `closed`, no deal that anyone may yet play is shown. No seed ever is."""
    game, entrants = board.game, {each.name: each for each in store.entrants()}
    pages, slugs = templates(board, Path(__file__).parent), {name: _slug(name) for name in entrants}
    viewer, links = Viewer(game), {name: f"{slug}.html" for name, slug in slugs.items()}
    styles: dict[str, dict[str, float | None]] = {}
    samples: dict[str, list[dict[str, Any]]] = {}
    with contextlib.closing(loaded()):
        for place, row in enumerate(board.rows):
            if watcher:
                watcher(place, len(board.rows))
            rivals = {entrants[name].id: entrants[name] for name in board.references or row.head_to_head}
            styles[row.name], samples[row.name] = style_of(store, entrants[row.name], [*rivals.values()]), []
            for rival, sample in _samples(store, board, row, entrants, place, closed):
                page = viewer.add_page(
                    slugs[row.name], _with_short_names(sample.replay), f"../entrants/{links[row.name]}"
                )
                samples[row.name].append(
                    {"page": page, "rival": rival, "outcome": _outcome(sample)} | sample._asdict()
                )
    files = {f"viewer/{path}": content for path, content in viewer.files.items()}
    meanings = game.part("style").meanings if game.parts.style else {}
    for row in board.rows:
        style = list(_among_all(meanings, styles[row.name], [*styles.values()]))
        page = pages.get_template("entrant.html").render(
            row=row, links=links, style=style, samples=samples[row.name], closed=closed
        )
        files[f"entrants/{links[row.name]}"] = page.encode(errors="replace")
    index = pages.get_template("page.html").render(
        links={name: f"entrants/{to}" for name, to in links.items()}
    )
    files["leaderboard.csv"] = text.to_csv(board)
    files["leaderboard.json"] = json.dumps(board.as_json(), indent=1).encode()
    files["index.html"] = index.encode(errors="replace")
    publish(folder, files)


def _slug(name: str) -> str:
    """A file's name that stays the same from one run to the next, and that no other name has."""
    words = "-".join(re.findall(r"[a-z0-9]+", name.lower()))[:40]
    return f"{words}-{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:10]}".lstrip("-")


def _samples(
    store: Store, board: Leaderboard, row: Standing, entrants: dict[str, Entrant], place: int, closed: bool
) -> Iterator[tuple[str, Sample]]:
    """Against a marked rival, the strongest that it beats, its worst matchup, and those at the top."""
    marked = [(pair["entrant"], pair["rival"]) for pair in board.marked]
    met = [other.name for other in board.rows if other.name in row.head_to_head]
    beaten = [name for name in met if row.head_to_head[name].mean > board.game.result_kind.zero]
    suspects = [name for pair in marked if row.name in pair for name in pair if name in met]
    found = 0
    for rival in dict.fromkeys([*suspects[:1], *beaten[:1], *filter(None, [row.worst_rival]), *met]):
        if rival not in met:
            continue
        sample = sample_game(
            store, entrants[row.name], entrants[rival], SAMPLES * place + found, closed, rival in beaten
        )
        if sample and len(sample.replay.moves) <= MAX_MOVES:
            yield rival, sample
            if (found := found + 1) == SAMPLES:
                return


def _with_short_names(replay: Replay) -> Replay:
    short = text.short_names([*dict.fromkeys(replay.seats)], SEAT_NAME)
    return dataclasses.replace(replay, seats=tuple(map(short.__getitem__, replay.seats)))


def _outcome(sample: Sample) -> str:
    kind = sample.replay.game.result_kind
    if sample.offender == sample.seat:
        return "Forfeited"
    if not kind.has_winners:
        return f"A payoff of {text.figure(kind, sample.payoff, -1)}"
    if sample.offender is not None:
        return "Won by a forfeit"
    return "Lost" if not sample.payoff else "Won" if sample.payoff == 1 else "Shared the win"


def _among_all(
    meanings: dict[str, str], own: dict[str, float | None], everyone: list[dict[str, float | None]]
) -> Iterator[dict[str, Any]]:
    """Each of its style figures, and where it lies among the other entrants'."""
    for key, meaning in meanings.items():
        if (value := own.get(key)) is not None:
            field = [figure for style in everyone if (figure := style.get(key)) is not None]
            low, high = min(field), max(field)
            *others, here = (along(each, low, high) for each in (*field, value))
            yield {
                "meaning": meaning,
                "value": value,
                "low": low,
                "high": high,
                "others": others,
                "here": here,
            }
