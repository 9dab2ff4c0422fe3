"""One caller's slow request holds up no other."""

import asyncio
import sys
import threading
import types
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from fastapi import HTTPException

from bidzoo.agents import SeatedAgent
from bidzoo.envs import make_game
from bidzoo.play.frontends.server import catalogue as catalogues
from bidzoo.play.frontends.server.app import create_app
from bidzoo.play.frontends.server.lanes import MAX_WAITING, Lane

from .serving import in_background

OPENING = {"game": "paper_auction", "seat": 0, "view": {"prize": 3}, "agent": "random"}


@pytest.mark.parametrize("slow", [{"rules": {"tokens": 7}}, {"agent": "thinker"}])
def test_others_are_answered_while_one_waits(slow, monkeypatch):
    begun, released = threading.Event(), threading.Event()

    def hang(*_):
        begun.set()
        assert released.wait(100)

    class Thinker(SeatedAgent):
        def decide(self, asked):
            hang()
            return asked.masks / asked.masks.sum()

    monkeypatch.setitem(sys.modules, "thinkers", types.SimpleNamespace(Thinker=Thinker))
    catalogue = catalogues.Catalogue()
    for entry in ("random", "thinker=thinkers:Thinker"):
        catalogue.add(entry, make_game("paper_auction"))
    with in_background(create_app(catalogue)) as url, ThreadPoolExecutor(1) as caller:

        def status(request):
            return httpx.post(f"{url}/v1/act", json=request, trust_env=False, timeout=100).status_code

        assert status(OPENING) == 200
        monkeypatch.setattr(catalogues, "ask_once", hang)
        waiting = caller.submit(status, OPENING | slow)
        assert begun.wait(100)
        assert (status(OPENING), waiting.done()) == (200, False)
        released.set()
        assert waiting.result() == 200


def test_a_full_lane_refuses_more():
    async def crowd():
        lane = Lane("sums")
        return await asyncio.gather(*(lane.run(int) for _ in range(MAX_WAITING + 1)), return_exceptions=True)

    *done, refused = asyncio.run(crowd())
    assert done == [0] * MAX_WAITING
    assert isinstance(refused, HTTPException)
    assert refused.status_code == 503
