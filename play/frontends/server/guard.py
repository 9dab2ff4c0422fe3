"""What stands between the network and an app. Every refusal is `{"detail": one plain sentence}`."""

import asyncio
import functools
import ipaddress
import json
import re
from collections.abc import Collection, Sequence
from typing import Any

import pydantic_core
from fastapi import FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import JSONResponse
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bidzoo.envs import InputError
from bidzoo.support.errors import shown

MAX_BODY_BYTES = 64 * 1024
BODY_SECONDS = 10


def protect(app: FastAPI, host: str, origins: Collection[str] = ()) -> None:
    """Guard an app that listens on `host`. Pages from `origins` may call it too; "*" means any page."""
    allowed = [read_origin(origin) for origin in origins]
    app.add_middleware(Guard, local=is_loopback(host), origins=allowed)
    if allowed:  # added last, so it runs first and an allowed page can read the guard's refusals
        app.add_middleware(
            CORSMiddleware, allow_origins=allowed, allow_methods=["GET", "POST"], allow_headers=["*"]
        )

    @app.exception_handler(InputError)
    async def refuse_input(request: Request, error: InputError) -> JSONResponse:
        return refusal(422, str(error))

    @app.exception_handler(RequestValidationError)
    async def refuse_shape(request: Request, error: RequestValidationError) -> JSONResponse:
        return refusal(422, _sentence(error.errors()))


def refusal(status: int, cause: str) -> JSONResponse:
    return JSONResponse({"detail": cause}, status)


def read_origin(text: str) -> str:
    """An origin as browsers send it."""
    origin = text.strip().lower().removesuffix("/")
    if not re.fullmatch(r"\*|null|[a-z][a-z0-9+.-]*://[^/*?#@\s]+", origin):
        raise InputError(
            f"An origin is a scheme, a host and a port, such as http://localhost:5173, not {shown(text)}."
        )
    return re.sub(r"^(http://.+):80$|^(https://.+):443$", r"\1\2", origin)


@functools.lru_cache(maxsize=8)
def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower().rpartition(".")[2] == "localhost"


class Guard:
    """Lets a request through only from a welcome caller, and only with a small body of sound JSON."""

    def __init__(self, app: ASGIApp, local: bool, origins: Collection[str]) -> None:
        self.app, self.local, self.origins = app, local, origins
        self.names = {_without_port(origin.partition("://")[2]) for origin in origins if "://" in origin}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        try:
            self._check_caller(Headers(scope=scope))
            body = await _read_body(Request(scope, receive))
            if body:
                body = _as_utf8_json(body)
                # curl, and fetch with a string, label JSON as something else.
                MutableHeaders(scope=scope)["content-type"] = "application/json"
        except HTTPException as error:
            return await refusal(error.status_code, error.detail)(scope, receive, send)
        except ClientDisconnect:
            return None
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        return await self.app(scope, receive_again, send)

    def _check_caller(self, headers: Headers) -> None:
        host, origin = headers.get("host", "localhost").lower(), headers.get("origin")
        name = _without_port(host)
        # Any site can point a name of its own at 127.0.0.1, and would then pass for our own origin.
        if self.local and not (is_loopback(name) or name in self.names or "*" in self.origins):
            raise HTTPException(403, f"This server answers to localhost, not to {shown(name)}.")
        if origin is None or origin.lower().partition("://")[2] == host:
            return
        if origin not in self.origins and "*" not in self.origins:
            raise HTTPException(403, f"Pages from the origin {shown(origin)} may not call this server.")


def _without_port(host: str) -> str:
    return re.sub(r":\d*$", "", host)


async def _read_body(request: Request) -> bytes:
    too_large = HTTPException(413, f"The body is larger than the limit of {MAX_BODY_BYTES:,} bytes.")
    declared = request.headers.get("content-length", "")
    if declared.isdecimal() and float(declared) > MAX_BODY_BYTES:
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > MAX_BODY_BYTES:
                    raise too_large
    except TimeoutError:
        raise HTTPException(408, f"The body did not arrive within {BODY_SECONDS} seconds.") from None
    return bytes(body)


def _as_utf8_json(body: bytes) -> bytes:
    """Windows tools add byte-order marks and write UTF-16."""
    try:
        utf8 = body.decode(json.detect_encoding(body)).encode()
        # Unlike the json module, this parser limits nesting and refuses NaN and half characters.
        pydantic_core.from_json(utf8, allow_inf_nan=False)
    except UnicodeError:
        raise HTTPException(400, "The body is not text; send JSON in UTF-8.") from None
    except ValueError as error:
        if "recursion" in str(error):
            raise HTTPException(400, "The body is nested too deeply.") from None
        raise HTTPException(400, f"The body is not valid JSON: {error}.") from None
    return utf8


def _sentence(errors: Sequence[Any]) -> str:
    # A misspelt field is also a missing one, and the spelling is the cause.
    error = min(errors, key=lambda each: each["type"] != "extra_forbidden")
    path = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in error["loc"][1:])
    field = path.removeprefix(".") or "The body"
    if error["type"] == "missing":
        return f"{field} is missing."
    if error["type"] == "extra_forbidden":
        return f"Unknown field {shown(field)}."
    if error["type"] in ("model_attributes_type", "dict_type"):
        return f"{field} must be a JSON object, not {shown(error['input'])}."
    if error["type"] == "value_error":
        return str(error["ctx"]["error"])
    if error["msg"].startswith("Input should be "):
        return (
            f"{field} must be {error['msg'].removeprefix('Input should be ')}, not {shown(error['input'])}."
        )
    return f"{field} is wrong: {error['msg']}."
