import pytest

from bidzoo.envs import GAMES


@pytest.fixture(params=list(GAMES), scope="session")
def name(request):
    """Each game's name in turn."""
    return request.param
