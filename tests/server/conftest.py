import httpx
import pytest

from bidzoo.play.frontends.server.app import create_app
from bidzoo.play.frontends.server.catalogue import Catalogue

from .serving import in_background


@pytest.fixture(scope="session")
def catalogue():
    return Catalogue.shipped()


@pytest.fixture(scope="session")
def url(catalogue):
    """A real server with the defaults of `bidzoo serve`."""
    with in_background(create_app(catalogue)) as address:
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
