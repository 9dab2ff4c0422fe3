"""The HTTP interface of `bidzoo serve`."""

import functools
import importlib.metadata
from collections.abc import Collection
from typing import Annotated, Any

from fastapi import Body, FastAPI, HTTPException
from fastapi.responses import RedirectResponse
from fastapi_offline import FastAPIOffline

from bidzoo.agents.answers import BadPolicyError
from bidzoo.play.frontends.server.answering import answer, wanted_by
from bidzoo.play.frontends.server.catalogue import Catalogue
from bidzoo.play.frontends.server.guard import MAX_BODY_BYTES, protect
from bidzoo.play.frontends.server.lanes import Lane
from bidzoo.play.frontends.server.messages import ActReply, Offer, Refusal, described_request, examples_of
from bidzoo.play.frontends.server.running import LOOPBACK

_REFUSALS = {
    400: "The body is not JSON, or is nested too deeply",
    403: "The caller's origin or host name is not allowed",
    408: "The body came too slowly",
    413: f"The body is over {MAX_BODY_BYTES:,} bytes",
    422: "A field is wrong, or the view cannot arise",
    502: "An agent that the host added has failed",
    503: "Too many slow requests are waiting",
}


def create_app(catalogue: Catalogue, host: str = LOOPBACK, origins: Collection[str] = ()) -> FastAPI:
    """An app that will listen on `host`, and that pages from `origins` may call."""
    app = FastAPIOffline(
        title="bidzoo",
        summary="Send what one seat knows, and get its action. Nothing is kept between requests.",
        version=importlib.metadata.version("bidzoo"),
        redoc_url=None,
        swagger_ui_parameters={"tryItOutEnabled": True, "validatorUrl": None, "docExpansion": "full"},
    )
    protect(app, host, origins)
    body: Any = Annotated[
        described_request(catalogue.games), Body(openapi_examples=examples_of(catalogue.games))
    ]

    fitting, thinking = Lane("requests with new rules", rest=9), Lane("requests to agents that think")

    @app.post(
        "/v1/act",
        operation_id="act",
        response_model_exclude_unset=True,
        responses={status: {"model": Refusal, "description": cause} for status, cause in _REFUSALS.items()},
    )
    async def act(request: body) -> ActReply:
        """Ask an agent for one action."""
        wanted = wanted_by(request)
        try:
            if served := catalogue.ready(wanted):
                fitting.overtaken()
            else:
                served = await fitting.run(functools.partial(catalogue.fitted, wanted))
            if served.thinks:
                return await thinking.run(functools.partial(answer, served, request))
            return answer(served, request)  # it takes less time than handing it to a thread would
        except BadPolicyError as error:  # the fault of an agent that the host added, not of the request
            raise HTTPException(502, str(error)) from None

    @app.get("/v1/agents", operation_id="agents", response_model=list[Offer])
    async def agents() -> list[dict[str, Any]]:
        """The agents that are served, in order of preference."""
        return catalogue.listing()

    @app.get("/", include_in_schema=False)
    async def home() -> RedirectResponse:
        return RedirectResponse("docs")

    return app
