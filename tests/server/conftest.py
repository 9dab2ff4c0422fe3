import httpx
import pytest

from bidzoo.play.server.app import create_app
from bidzoo.play.server.roster import Roster
from bidzoo.play.server.running import in_background


@pytest.fixture(scope="session")
def roster():
    return Roster.shipped()


@pytest.fixture(scope="session")
def url(roster):
    """A real server with the defaults of `bidzoo serve`."""
    with in_background(create_app(roster)) as address:
        yield address


@pytest.fixture(scope="session")
def client(url):
    with httpx.Client(base_url=url, trust_env=False, timeout=300) as connected:  # it may have to compile
        yield connected


@pytest.fixture
def question():
    """A sound request, to vary."""
    players = [{"states": ["NM"]}, {"states": ["UT", "WY"], "cash": 40}, {}]
    view = {"players": players, "auction": {"state": "CO", "bids": [10, None, None]}}
    return {"game": "presidency", "seat": 1, "view": view}
