"""The games as text, through `text_env`."""

import copy
import pickle
import re
from pathlib import Path

import numpy as np
import pytest
from pettingzoo.test import api_test

from bidzoo.agents import load_for
from bidzoo.envs import GAMES, InputError, make_game, paper_auction_v0, presidency_v0, private_values_v0
from bidzoo.envs.adapters.makers import Makers

from .reader import chances_from
from .scripted import answer, legal_moves, sensible


def text_env(name, **options):
    return Makers(GAMES[name]).text_env(**options)


def prompts_of(env, agent, seed=0):
    """Each prompt of a game that the agent plays from its observations, with its chance for each move."""
    env.reset(seed=seed)
    rng = np.random.default_rng(seed)
    while (snapshot := env.snapshot()).seat >= 0:
        prompt = env.last()[0]
        if "\nAnswer: <" in prompt:
            env.step(answer(prompt, rng.random() < 0.5))
            continue
        seen, legal = snapshot.observation(), snapshot.legal_actions()
        [row] = agent.probabilities(seen["observation"][None], seen["action_mask"][None])
        yield prompt, {name: row[action] for name, action in legal.items()}
        action = agent.act(seen, rng)
        env.step(f"Move: {next(name for name in legal if legal[name] == action)}")


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_it_is_a_pettingzoo_environment(name):
    api_test(text_env(name), num_cycles=20)


@pytest.mark.parametrize("name", GAMES)
def test_it_plays_the_game_of_env(name):
    options = {"max_turns": 8, "reward": "score"} if name == "presidency" else {}
    text, plain = text_env(name, **options), Makers(GAMES[name]).env(**options)
    text.reset(seed=4), plain.reset(seed=4)
    for number, agent in enumerate(plain.agent_iter()):
        prompt, *rest = text.last()
        assert (text.agent_selection, *rest) == (agent, *plain.last()[1:])
        if rest[1]:
            assert "Game over" in prompt
            text.step(None), plain.step(None)
            continue
        listed, legal = legal_moves(prompt), plain.legal_actions(agent)
        assert {min(legal, key=legal.get), max(legal, key=legal.get)} <= set(listed) <= set(legal)
        move = listed[number % len(listed)]
        text.step(f"Hm.\n**Move: {move.upper()}**"), plain.step(legal[move])
        text = pickle.loads(pickle.dumps(text)) if number == 1 else copy.copy(text) if number == 2 else text
    assert not text.agents


@pytest.mark.parametrize(
    ("name", "heuristic", "options"),
    [
        ("paper_auction", "expert", {}),
        ("paper_auction", "expert", {"players": 4, "tokens": (9, 8, 9, 3), "payment": "all"}),
        ("private_values", "expert", {"players": 4, "items": 3}),
        ("private_values", "expert", {"top": (50, 90, 90), "reserve": 40, "items": 2}),
        ("presidency", "builder", {}),
        (
            "presidency",
            "raider",
            {
                "players": 5,
                "max_turns": 25,
                "events": {
                    "standard": 2,
                    "recount": 1,
                    "super_tuesday": 1,
                    "debate": 1,
                    "october_surprise": 1,
                },
            },
        ),
    ],
)
def test_the_text_is_enough_to_play_a_heuristics_moves(name, heuristic, options):
    env = text_env(name, **options)
    agent = load_for(heuristic, env.game)
    for seed in range(1 if name == "presidency" else 5):
        for prompt, chances in prompts_of(env, agent, seed):
            assert chances_from(agent, prompt) == chances, prompt


@pytest.mark.parametrize("name", GAMES)
def test_a_rivals_secret_never_changes_a_seats_text(name):
    """Starting from a view deals anew all that its seat cannot know: hands, values and sealed choices."""
    env, twin = text_env(name), text_env(name)
    differed = 0
    for number, _ in zip(range(60), prompts_of(env, load_for("random", env.game)), strict=False):
        agent, texts, positions = env.agent_selection, set(), []
        for seed in (number, number + 100):
            twin.reset(seed, {"position": env.view(agent)})
            texts.add(twin.observe(agent))
            positions.append(twin.position() | {"seed": 0})
        differed += positions[0] != positions[1]
        [text] = texts
        assert text.partition("# Now")[2] == env.observe(agent).partition("# Now")[2]
    assert differed


def test_nor_does_a_secret_show_in_what_has_happened():
    def texts(env, position, *moves):
        env.reset(7, {"position": position})
        for move in moves:
            env.step(move)
        return env.observe("player_0")

    def campaign(hand):
        players = [{"hand": [20, 20], "accuracy": 100}, {"hand": hand}, {"hand": [5]}]
        return {"initiator": 0, "event": "standard", "row": ["CO"], "players": players}

    moves = "pick CO", "ask history easy", "bid 10", "pass", "pass"  # one rival has to pass, or chooses to
    env = presidency_v0.text_env()
    assert texts(env, campaign([2.5]), *moves) == texts(env, campaign([20]), *moves)
    env, values = (
        private_values_v0.text_env(items=2, payment="second"),
        lambda *own: {"players": [{"value": v} for v in own]},
    )
    assert texts(env, values(50, 60, 10), "bid 5", "bid 60", "bid 9") == texts(
        env, values(50, 99, 0), "bid 5", "bid 60", "bid 59"
    )


@pytest.mark.parametrize(
    ("player", "questions"), [("expert", None), pytest.param("random", "shipped", marks=pytest.mark.slow)]
)
def test_a_presidency_prompt_stays_short_with_six_players(player, questions):
    env = presidency_v0.text_env(players=6, history=True, questions=questions)
    assert max(len(prompt) for prompt, _ in prompts_of(env, load_for(player, env.game))) < 7_800


def test_the_rules_are_those_of_the_options():
    env = presidency_v0.text_env(
        trivia_credit=(2.5, 20), events={"standard": 3, "debate": 1}, states=["CO", "UT"]
    )
    env.reset(seed=0)
    prompt = env.last()[0]
    assert all(each in prompt for each in ("first to 9 ", "$2.5M credit, Hard $20M", "Debate (25% of turns)"))
    assert "Recount" not in prompt


def test_a_plug_in_gets_a_plain_form():
    env = text_env("goofspiel", cards=4, players=3)
    env.reset(seed=0)
    for move in ("bid 2", "bid 3", "bid 4"):
        env.step(move)
    prompt = env.last()[0]
    assert "everyone bids one card" in prompt.lower()
    assert all(each in prompt for each in ("- cards = 4", " You: bid 2\n player_1: bid 3", "hand 1 3 4"))
    assert legal_moves(prompt) == ["bid 1", "bid 3", "bid 4"]


def test_an_unreadable_reply_is_asked_again_twice_and_then_forfeits():
    env = paper_auction_v0.text_env()
    env.reset(seed=0)
    first = env.last()[0]
    env.step("Move: bid 31")
    assert (
        env.last()[0]
        .removeprefix(first)
        .strip()
        .startswith('Your last reply could not be used: "bid 31" is not')
    )
    env.step("")
    assert re.search(r"last try\. .* these lines:\nMove: bid 0\n.*\n.*\n…\nMove: bid \d+$", env.last()[0])
    assert env.last()[4] == {"unreadable": "it was empty"}
    env.step("bid 3")
    for _ in range(3):
        assert env.agent_selection == "player_1"
        env.step("Hello")
    assert env.terminations["player_0"]
    assert env.rewards["player_1"] == -1
    env.reset()
    with pytest.raises(InputError, match="must be a reply"):
        env.step(3)


def test_with_questions_every_seat_answers_for_real():
    env = presidency_v0.text_env(questions="shipped", accuracy=0, binary_percent=0, events={"standard": 1})
    env.reset(seed=1)
    initiator = env.agent_selection
    for _ in range(2):
        env.step(sensible(env.last()[0]))
    question = env.last()[0]
    env.step(answer(question, rightly=False))
    assert env.agent_selection != initiator
    assert question.splitlines()[2] in env.last()[0]
    assert "The rival's wrong answer was" in env.last()[0]
    for _ in range(2):
        env.step("Move: challenge")
    env.step(answer(env.last()[0]))
    assert "challenged and got it right" in env.observe(initiator)
    with pytest.raises(InputError, match="real questions"):
        Makers(type(make_game("paper_auction"))).text_env(questions="shipped")


def test_the_manuals_example_runs():
    page = (Path(__file__).parents[2] / "docs" / "language_models.md").read_text("utf-8")
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], names := {})
    assert "Game over" in names["prompt"]
