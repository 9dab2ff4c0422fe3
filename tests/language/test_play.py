"""A person at a table of language models, and their reasoning in a replay."""

import io
import itertools
import json

import pytest
from playwright.sync_api import expect

from bidzoo.agents.language import Service, ServiceError
from bidzoo.envs import make_game
from bidzoo.envs.presidency_v0.questions import shipped_questions
from bidzoo.envs.replay import Replay
from bidzoo.play.table import House, Table
from bidzoo.play.table.app import replay_app

from ..server.serving import in_background
from .scripted import Failure, answer, sensible

ANSWERS = {question.text: question.answer for question in shipped_questions()}


def move(table):
    """The person knows every answer, and otherwise takes the first option."""
    prompt = table.show()["prompt"]
    if prompt["kind"] == "ready":
        table.reveal()
    elif prompt["kind"] == "answer":
        table.answer(ANSWERS[prompt["question"]["text"]])
    else:
        table.act(prompt["options"][0]["action"])
    return prompt


def test_the_terminal_plays_against_a_model_and_its_replay_shows_the_reasoning(server, bidzoo, monkeypatch):
    server.script = lambda prompt: "Low is \x1b[31mbest.\nMove: bid 1"
    monkeypatch.setattr("sys.stdin", io.StringIO("2\n2\nn\n"))
    flags = "--rule", "prizes=1,2", "--terminal", "--save", "game.json"
    printed = bidzoo("play", "paper_auction", "--level", "llm:org/m", *flags)
    assert "for each game" in printed.err
    assert "You won" in printed.out
    assert "Low is" not in printed.out  # it could give a hand away
    assert len(server.requests) == 4
    assert (
        "Fox (llm:org/m): Low is  [31mbest.\nMove: bid 1" in bidzoo("replay", "game.json", "--terminal").out
    )


def test_a_person_and_models_get_the_same_questions(server):
    server.script = lambda prompt: answer(prompt, False) if "\nAnswer: <" in prompt else sensible(prompt)
    game = make_game("presidency", events={"standard": 1, "debate": 1}, max_turns=8, binary_percent=0)
    with Service() as service:
        table, put = Table(House(game, "llm:m", seed=1, service=service), "llm:m"), []
        while not table.over:
            put.append(move(table))
    shared = [each for each in put if each["kind"] == "call" or each.get("title", "").startswith("Debate")]
    assert {each["kind"] for each in shared} == {"call", "answer"}
    assert all(any(each["question"]["text"] in prompt for prompt in server.prompts) for each in shared)
    events = [each for told in Replay.from_json(json.loads(table.replay().dumps())).events() for each in told]
    assert all(event["right"] == (event["seat"] == 0) for event in events if event["type"] == "answer")
    assert all(event["left"] == [0] for event in events if event["type"] == "debate")


def test_a_failing_service_loses_neither_the_game_nor_the_persons_answer(server):
    server.script = lambda prompt: Failure(500) if "of a debate" in prompt else sensible(prompt)
    game = make_game("presidency", events={"debate": 1}, max_turns=1)
    with Service(retry_seconds=0) as service:
        table = Table(House(game, "llm:m", seed=1, service=service), "llm:m")
        with pytest.raises(ServiceError, match="answered 500"):
            list(map(move, itertools.repeat(table, 4)))
        server.script = lambda prompt: answer(prompt, False)
        assert table.show()["review"]["winners"] == [0]


def test_warming_up_joining_late_and_leaving_cost_no_games_of_calls(server):
    with Service() as service:
        house = House(make_game("presidency", max_turns=10), "llm:m", seed=0, service=service)
        house.warm_up()
        table = Table(house, "llm:m", late=True)
        table.finish()
    assert table.over
    assert not server.requests
    assert "played every seat" in table.replay().note


def test_reasoning_stays_text_in_the_browser(server, bidzoo, page):
    server.script = lambda prompt: f"<img src=x onerror=alert(1)> & so on\n{sensible(prompt)}"
    bidzoo("eval", "private_values", "llm:m", "--games", 1, "--against", "random", "--replay", "game.json")
    with in_background(replay_app(Replay.load("game.json"))) as address:
        page.goto(f"{address}#99")
        expect(page.locator("#log .remark")).to_contain_text("<img src=x onerror", timeout=30_000)
    assert not page.locator("#log img").count()
