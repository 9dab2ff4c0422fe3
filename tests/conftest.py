import json
import os
import random
import shutil
import signal
import socket
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

os.environ.setdefault("OMP_NUM_THREADS", "1")  # torch's threads would fight the other test workers
os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # for tests that import onnxruntime before bidzoo

# The example game counts as installed, here and in child processes, so the generic tests meet a plug-in.
PLUG_IN = [
    str(Path(__file__).parents[1] / folder) for folder in ("examples/goofspiel/src", "tests/plugins/site")
]
sys.path += PLUG_IN
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), *PLUG_IN]))

# The openai client calls a public host unless it is told of another, so no test may leave that to chance.
_NOBODY = socket.socket()
_NOBODY.bind(("127.0.0.1", 0))  # ours, and never listening
for name in [name for name in os.environ if name.startswith("OPENAI_")]:
    del os.environ[name]
os.environ["OPENAI_BASE_URL"] = f"http://127.0.0.1:{_NOBODY.getsockname()[1]}/v1"

signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell hides Ctrl-C from what it runs with &

settings.register_profile(
    "bidzoo", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("bidzoo")

# Without these, Chromium calls home.
QUIET_CHROMIUM = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    # The first two load two pages of their own in every window. The list replaces Playwright's.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,AimEnabled,HttpsUpgrades,LensOverlay,"
    "MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,PreconnectToSearch,Translate",
]


@pytest.fixture(autouse=True)
def seeded_seasons(monkeypatch):
    """A season without a seed draws a secret one, and a test must not depend on luck."""
    monkeypatch.setattr("secrets.randbelow", random.Random(0).randrange)


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=found, args=QUIET_CHROMIUM)
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    """A fresh page. A script error on it fails the test."""
    context = browser.new_context()
    opened, errors = context.new_page(), []
    opened.on("pageerror", lambda error: errors.append(error))
    yield opened
    context.close()
    assert not errors


@pytest.fixture
def bidzoo(capsys):
    """Runs the command line in this process. `.json(...)` and `.refusal(...)` check how it ended."""
    from bidzoo.cli.main import main

    def run(*words, code=0):
        capsys.readouterr()
        ended = main([str(word) for word in words])
        printed = capsys.readouterr()
        assert ended == code, printed.err
        return printed

    def refusal(*words):
        printed = run(*words, code=2)
        (sentence,) = (
            line
            for line in printed.err.splitlines()
            if not line.startswith(("bidzoo: compiling", "Warning: "))
        )
        assert not printed.out
        return sentence

    run.json = lambda *words: json.loads(run(*words, "--json").out)
    run.refusal = refusal
    return run
