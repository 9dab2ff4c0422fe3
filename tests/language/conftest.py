import pytest

from .scripted import KEY, Server


@pytest.fixture
def server(monkeypatch, tmp_path):
    """The scripted server, named by the environment. Replies are kept under `tmp_path`."""
    with Server() as running:
        monkeypatch.setenv("OPENAI_BASE_URL", running.address)
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        monkeypatch.chdir(tmp_path)
        yield running
