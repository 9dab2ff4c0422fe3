import random
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from bidzoo.agents import Agent, SeatedAgent
from bidzoo.envs import make_game
from bidzoo.envs.presidency_v0.questions import read_questions, shipped_questions
from bidzoo.play.table import House, Table
from bidzoo.play.table import house as house_module

SMALL_BOARD = ["AZ", "CO", "KS", "NE", "NM", "NV", "OK", "UT", "WY"]
SAMPLES = Path(__file__).parent / "samples"
AUCTIONS = {"events": {"standard": 1}}
RIVALS_MISS = {**AUCTIONS, "accuracy": [50, 0, 0], "binary_percent": 0}
RIVALS_KNOW = {**AUCTIONS, "accuracy": [0, 100, 100]}
EVERY_EVENT = dict.fromkeys(["standard", "october_surprise", "recount", "super_tuesday", "debate"], 1)


class Scripted(Agent):
    """The "meek" one takes its first legal action, so it passes. The "eager" one challenges and raises."""

    def probabilities(self, observations, masks):
        chances = np.zeros(masks.shape, np.float32)
        for row, mask in enumerate(masks):
            chances[row, np.flatnonzero(mask)[: 1 + (self.name == "eager")][-1]] = 1
        return chances


class Watchful(SeatedAgent):
    """Bids 0, and remembers each seat's bids."""

    def decide(self, asked):
        return np.eye(asked.masks.shape[1])[[0] * len(asked)]

    def inform(self, memory, event):
        if event["type"] == "bids":
            memory.setdefault("bids", []).append(event["bids"])

    def noticed(self, memory, seat):
        return [str([bids[seat] for bids in memory["bids"]])]


class Person:
    """Plays at a table through its public methods, and keeps all that it is shown."""

    def __init__(self, table, seed=0):
        self.table, self.rng, self.shown = table, random.Random(seed), []

    def look(self):
        self.shown.append(self.table.show())
        return self.shown[-1]["prompt"]

    def until(self, *kinds):
        """Make random moves until one of these prompts, or the end."""
        while (prompt := self.look()) and prompt["kind"] not in kinds:
            if prompt["kind"] == "ready":
                self.table.reveal()
            elif prompt["kind"] == "answer":
                self.table.answer(self.rng.choice(prompt["question"]["choices"] or ["a guess"]))
            else:
                self.table.act(self.rng.choice(prompt["options"][:4])["action"])
        return prompt

    def answer(self, rightly):
        question = self.until("answer")["question"]
        [known] = [each for each in self.table.house.questions if each.text == question["text"]]
        self.table.answer(known.answer if rightly else known.wrong[0])
        return question

    def heard(self):
        """The narration since the last move."""
        return " ".join(line["text"] for frame in self.table.show()["frames"] for line in frame["lines"])


@pytest.fixture
def house(monkeypatch):
    """Makes a house whose opponents, by default, play the same however the real agents are tuned."""

    def make(game="presidency", *, seed=1, level="meek", questions=None, seconds=30, keep=None, **rules):
        if game == "presidency":
            rules = {"states": SMALL_BOARD} | rules
        named = None if level in ("meek", "eager", "watchful") else level
        if level != "hard":  # the trained levels take long to load
            monkeypatch.setattr(house_module, "shipped", SimpleNamespace(shipped_file=lambda *_: None))
        made = House(
            make_game(game, **rules), named, questions=questions, seconds=seconds, seed=seed, keep=keep
        )
        made.opponents |= {name: Scripted(made.game, name) for name in ("meek", "eager")}
        made.opponents["watchful"] = Watchful(made.game, "watchful")
        made.level = level
        return made

    return make


@pytest.fixture
def seated(house):
    def sit(*args, late=False, **settings):
        made = house(*args, **settings)
        return Person(Table(made, made.level, late))

    return sit


@pytest.fixture
def clock(monkeypatch):
    """The server's clock for questions, which moves only when a test adds to `now`."""

    class Clock:
        now = 0.0

    monkeypatch.setattr("bidzoo.play.table.stories.presidency.quiz.monotonic", lambda: Clock.now)
    return Clock


@pytest.fixture
def visitor(page):
    """The page may ask for nothing but its own server's files, and must get them all."""
    from .browsing import Visitor

    requested, failed = [], []
    page.on("request", lambda request: requested.append(request.url))
    page.on("response", lambda response: response.status >= 400 and failed.append(response.url))
    made = Visitor(page)
    with made.servers:
        yield made
    assert all(url.removeprefix("blob:").startswith("http://127.0.0.1:") for url in requested)
    assert not [url for url in failed if "/api/" not in url]


@pytest.fixture
def right_answers():
    return {question.text: question.answer for question in shipped_questions()}


@pytest.fixture
def read(tmp_path):
    def write_and_read(content):
        path = tmp_path / "questions.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_questions(path)

    return write_and_read
