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
from bidzoo.eval.arena.kept import KEPT
from bidzoo.eval.arena.store import Entry, Store
from bidzoo.eval.leaderboard import Leaderboard, Standing, text
from bidzoo.eval.leaderboard.page import along, templates
from bidzoo.eval.leaderboard.profiles import Sample, sample_game, style_of
from bidzoo.play.site.folder import publish
from bidzoo.play.table.viewer import MAX_MOVES, viewer_files, viewer_json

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
    game, entries = store.season().game, {entry.name: entry for entry in store.entries()}
    pages, slugs = templates(board, Path(__file__).parent), {name: _slug(name) for name in entries}
    files = {f"viewer/{path}": content for path, content in viewer_files(game).items()}
    links = {name: f"{slug}.html" for name, slug in slugs.items()}
    styles: dict[str, dict[str, float | None]] = {}
    samples: dict[str, list[dict[str, Any]]] = {}
    with contextlib.closing(KEPT):
        for place, row in enumerate(board.entries):
            if watcher:
                watcher(place, len(board.entries))
            rivals = {entries[name].entrant: entries[name] for name in board.references or row.head_to_head}
            styles[row.name], samples[row.name] = style_of(store, entries[row.name], [*rivals.values()]), []
            for number, (rival, sample) in enumerate(_samples(store, board, row, entries, place, closed)):
                name = f"{slugs[row.name]}-{number + 1}"
                files[f"viewer/games/{name}.json"] = viewer_json(
                    _with_short_names(sample.replay), f"../entrants/{links[row.name]}"
                )
                outcome = _outcome(sample)
                samples[row.name].append(
                    {"name": name, "rival": rival, "outcome": outcome} | sample._asdict()
                )
    meanings = game.part("style").meanings if game.parts.style else {}
    for row in board.entries:
        habits = list(_habits(meanings, styles[row.name], [*styles.values()]))
        page = pages.get_template("entrant.html").render(
            row=row, links=links, habits=habits, samples=samples[row.name]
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
    store: Store, board: Leaderboard, row: Standing, entries: dict[str, Entry], place: int, closed: bool
) -> Iterator[tuple[str, Sample]]:
    """Against a marked rival, its worst matchup, and those at the top."""
    marked = [(pair["entrant"], pair["rival"]) for pair in board.marked]
    wanted = [*(name for pair in marked if row.name in pair for name in pair), row.worst_rival or ""]
    rivals = dict.fromkeys([*wanted, *(other.name for other in board.entries)])
    found = 0
    for rival in filter(row.head_to_head.__contains__, rivals):
        sample = sample_game(store, entries[row.name], entries[rival], SAMPLES * place + found, closed)
        if sample and len(sample.replay.moves) <= MAX_MOVES:
            yield rival, sample
            if (found := found + 1) == SAMPLES:
                return


def _with_short_names(replay: Replay) -> Replay:
    short = text.short_names([*dict.fromkeys(replay.seats)], SEAT_NAME)
    return dataclasses.replace(replay, seats=tuple(map(short.__getitem__, replay.seats)))


def _outcome(sample: Sample) -> str:
    winners = sample.replay.winners()
    return "Lost" if sample.seat not in winners else "Won" if len(winners) == 1 else "Shared the win"


def _habits(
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
