"""The browser's side of the table and of the replay viewer: static files, and a small JSON API.

Handlers are coroutines that never wait, so they run one at a time and tables need no locks.
"""

import json
import mimetypes
import secrets
import time
from collections.abc import Awaitable, Callable
from typing import Any

from fastapi import FastAPI, HTTPException, Request, Response
from pydantic import BaseModel, ConfigDict

from bidzoo.envs import Game
from bidzoo.envs.replay import Replay
from bidzoo.play.frontends.server.guard import protect
from bidzoo.play.frontends.server.running import LOOPBACK
from bidzoo.play.table.house import House
from bidzoo.play.table.stories import Json, board_of
from bidzoo.play.table.table import Table
from bidzoo.play.table.viewer import viewer_files, viewer_json

MAX_TABLES = 64
IDLE_SECONDS = 3_600

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


class NewTable(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)
    level: str
    late: bool = False
    subjects: list[str] = []
    after: str | None = None
    """The key of the person's last table, which this one replaces."""


class TableMove(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)
    step: int
    kind: str
    value: str = ""


class OpenTables:
    """The open tables. One makes room for another only when it is finished or long idle."""

    def __init__(self) -> None:
        self._open: dict[str, tuple[Table, float]] = {}

    def make_room(self) -> None:
        if len(self._open) < MAX_TABLES:
            return
        key = min(self._open, key=lambda key: (not self._open[key][0].over, self._open[key][1]))
        table, used = self._open[key]
        if not table.over and time.monotonic() - used < IDLE_SECONDS:
            raise HTTPException(429, f"All {MAX_TABLES} tables are in use; try again later.")
        self.close(key)

    def add(self, table: Table) -> str:
        key = secrets.token_urlsafe(12)
        self._open[key] = table, time.monotonic()
        return key

    def find(self, key: str | None) -> Table | None:
        return self._open[key][0] if key in self._open else None

    def get(self, key: str) -> Table:
        if key not in self._open:
            raise HTTPException(404, "This table is closed.")
        table, _ = self._open[key]
        self._open[key] = table, time.monotonic()
        return table

    def close(self, key: str) -> None:
        self._open.pop(key, None)


def table_app(house: House, host: str = LOOPBACK, late: bool = False) -> FastAPI:
    """`late` is the lobby's first choice of length."""
    setup = {
        "board": board_of(house.game),
        "levels": list(house.opponents),
        "about": house.about,
        "level": house.level,
        "late": late,
        "seconds": house.seconds,
        "choosable": house.choosable_subjects,
    }
    app, tables = _app(host, json.dumps(setup).encode()), OpenTables()

    @app.post("/api/tables")
    async def open_table(asked: NewTable) -> Json:
        if not (last := tables.find(asked.after)):
            tables.make_room()
        table = Table(house, asked.level, asked.late, last, asked.subjects)
        tables.close(asked.after or "")
        return {"key": tables.add(table), **table.show()}

    @app.get("/api/tables/{key}")
    async def show(key: str) -> Json:
        return tables.get(key).show()

    @app.delete("/api/tables/{key}")
    async def close(key: str) -> Json:
        tables.close(key)
        return {}

    @app.post("/api/tables/{key}/moves")
    async def move(key: str, made: TableMove) -> Json:
        table = _still_at(tables.get(key), made.step, "your move was not made")
        table.make(made.kind, made.value)
        return table.show()

    @app.get("/api/tables/{key}/hint")
    async def hint(key: str, step: int | None = None) -> Json:
        table = tables.get(key)
        return _still_at(table, table.step if step is None else step, "there is no hint for that move").hint()

    @app.get("/api/tables/{key}/replay")
    async def replay(key: str) -> Response:
        table = tables.get(key)
        if not table.over:
            raise HTTPException(409, "A replay holds the seed, so it comes only after the game.")
        return Response(table.replay().dumps(), media_type="application/json")

    return _with_pages(app, house.game)


def replay_app(replay: Replay, host: str = LOOPBACK) -> FastAPI:
    return _with_pages(_app(host, viewer_json(replay)), replay.game)


def _still_at(table: Table, step: int, otherwise: str) -> Table:
    if step != table.step:
        raise HTTPException(409, f"The game has moved on, perhaps in another tab, so {otherwise}.")
    table.check_clock()
    if step != table.step:
        raise HTTPException(409, f"The time ran out, so {otherwise}.")
    return table


def _app(host: str, setup: bytes) -> FastAPI:
    app = FastAPI(openapi_url=None)
    protect(app, host)

    @app.middleware("http")
    async def add_headers(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
        response = await answer(request)
        response.headers.update(_HEADERS)
        return response

    @app.get("/api/setup")
    async def show_setup() -> Response:
        return Response(setup, media_type="application/json")

    return app


def _with_pages(app: FastAPI, game: Game[Any]) -> FastAPI:
    mimetypes.add_type("text/javascript", ".js")  # Windows may call it plain text, which modules refuse
    files = viewer_files(game)

    @app.api_route("/{path:path}", methods=["GET", "HEAD"])
    async def page(path: str) -> Response:
        if (path := path or "index.html") not in files:
            raise HTTPException(404, "There is no such page.")
        return Response(files[path], media_type=mimetypes.guess_type(path)[0])

    return app
