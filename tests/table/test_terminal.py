import io
import itertools
import re

import pytest

from bidzoo.cli.main import main
from bidzoo.envs.replay import Replay

from .conftest import SAMPLES

SMALL = ["--rule", "states=CO,UT,WY,NM,AZ", "--rule", "events=standard:1", "--rule", "accuracy=100"]


@pytest.fixture
def bidzoo(monkeypatch, capsys):
    def run(*arguments, typed=(), status=0, keyboard=False):
        stdin = io.StringIO("".join(f"{line}\n" for line in typed))
        stdin.isatty = lambda: keyboard
        monkeypatch.setattr("sys.stdin", stdin)
        assert main([*map(str, arguments), "--terminal"]) == status
        printed = capsys.readouterr()
        return " ".join((printed.out + printed.err).split())

    return run


def test_a_paper_auction_is_played_saved_and_watched(bidzoo, tmp_path):
    typed, file = ["hint", "99", "banana", "", "Bid 7", *["0"] * 30], tmp_path / "game.json"
    file.write_text("precious")
    played = bidzoo("play", "paper_auction", "--level", "random", "--seed", 1, "--save", file, typed=typed)
    for told in (
        "would",
        "'99' is not possible now",
        "'banana' is not",
        "Bids: You 7,",
        "Where you overpaid",
    ):
        assert told in played
    assert file.read_text() == "precious"
    assert "Bids: Person 7," in bidzoo("replay", tmp_path / "game-2.json")


def test_presidency_is_played_with_ones_own_questions_which_stay_text(bidzoo, tmp_path):
    file = tmp_path / "mine.csv"
    file.write_text("Category;Difficulty;Question;Answer\nhistory;hard;[/bold] Who :smile:?;Zebra\n")
    round_of_tries = ["p", "1", "hist h", "zebra", "up to $7,5M", "b"]
    typed = itertools.islice(itertools.cycle(round_of_tries), 600)
    played = bidzoo(
        "play", "presidency", *SMALL, "--questions", file, "--level", "random", "--seed", 1, typed=typed
    )
    for told in ("[/bold] Who :smile:? (hard history, 30 seconds)", "Race to 18", " owed. Paid ", "How each"):
        assert told in played
    assert "1 question" in played
    assert "You typed “" in played


def test_playing_again_is_remembered_and_each_game_is_saved(bidzoo, tmp_path):
    rules = ["--rule", "prizes=1,2", "--rule", "max_rebids=0", "--save", tmp_path / "game.json"]
    played = bidzoo("play", "paper_auction", "--level", "adaptive", *rules, typed="00y00n")
    assert set(re.findall(r"(\d) of your ", played)) == {"2", "4"}
    assert len(list(tmp_path.iterdir())) == 2


def test_a_game_with_no_story_is_played_and_watched(bidzoo, tmp_path):
    file = tmp_path / "game.json"
    played = bidzoo("play", "goofspiel", "--rule", "cards=3", "--save", file, typed=["hint", 2, 2, "bid 3"])
    for told in ("would", "You: bid 2", "'2' is not possible now. Type 1 or 3.", "You: bid 3", "Game over"):
        assert told in played
    assert "Round 3" in bidzoo("replay", file)


def test_a_payoff_game_is_played_without_rivals_values_and_watched_with_all(bidzoo, tmp_path):
    played = bidzoo("play", "private_values", "--seed", 5, "--save", tmp_path / "game.json", typed=[99])
    payoffs = Replay.load(tmp_path / "game.json").payoffs()
    assert f"Your payoff is {payoffs[0]}" in played
    assert set(re.findall(r"player_(\d) value \d+(?!\d| to)", played)) == {"0"}
    assert f"Payoffs: Person {payoffs[0]}, Fox (expert) 0" in bidzoo("replay", tmp_path / "game.json")


def test_the_host_chooses_subjects(bidzoo):
    file = SAMPLES.parent / "questions" / "own_subjects.csv"
    asked = [
        "play",
        "presidency",
        *SMALL,
        "--level",
        "random",
        "--seed",
        1,
        "--questions",
        file,
        "--subjects",
    ]
    played = bidzoo(*asked, "us history,maths", typed=["p", "1"] * 9)
    assert "4) Hard US History" in played
    assert "Easy Science" not in played
    assert "did you mean 'Maths'" in bidzoo(*asked, "math", status=2)


def test_leaving_early_saves_the_game_so_far(bidzoo, tmp_path):
    assert "You left" in bidzoo("play", "paper_auction", "--save", tmp_path / "game.json", typed=["4"])
    replay = Replay.load(tmp_path / "game.json")
    assert (replay.moves[0].action, replay.winners()) == ("bid 4", [])


def test_a_replay_steps_both_ways(bidzoo):
    watched = bidzoo("replay", SAMPLES / "paper_auction.json", typed=["", "b", "4", "x", "q"], keyboard=True)
    assert [watched.count(f"Prize {number} of 5") for number in range(1, 6)] == [2, 1, 0, 1, 0]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["play", "presidency", "--level", "hadr"], "did you mean 'hard'"),
        (["play", "presidency", "--questions", "missing.csv"], "cannot be read"),
        (["play", "paper_auction", "--questions", "missing.csv"], "for presidency alone"),
        (["play", "paper_auction", "--save", "missing/game.json"], "there is no folder"),
        (["play", "paper_auction", "--save", SAMPLES.parent / "conftest.py"], "that is a program"),
        (["replay", "missing.json"], "cannot be read"),
    ],
)
def test_bad_input_is_refused_before_the_game(bidzoo, arguments, complaint):
    assert complaint in bidzoo(*arguments, status=2)
