import json

import numpy as np
import pytest

from bidzoo.agents import load_for, playing
from bidzoo.envs import GAMES, InputError, make_game
from bidzoo.envs.replay import Replay
from bidzoo.play.table import watch

from .conftest import SAMPLES


@pytest.mark.parametrize("name", GAMES)
def test_a_match_game_replays_to_the_same_result(name, tmp_path):
    game, actions, seed = make_game(name, players=3), [], 2**63 + 5
    seating, seeds = np.zeros((1, 3), np.int64), np.array([seed], np.uint64)
    [payoffs] = playing.play(
        game, [load_for("random", game)], seating, seeds, lambda *step: actions.extend(step[2])
    )
    Replay.from_actions(game, seed, ["a", "b", "b"], actions).save(tmp_path / "game.json")
    replay = Replay.load(tmp_path / "game.json")
    assert replay.payoffs() == pytest.approx(payoffs.tolist())
    assert watch(replay)["names"] == ["a", "b (1)", "b (2)"]


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.parametrize(("forfeit", "headline"), [(True, "forfeited"), (False, "not finished")])
def test_a_game_that_was_cut_short_can_be_watched(name, forfeit, headline):
    replay = Replay.from_actions(make_game(name, players=3), 1, ["a\x1b[2J", "b", "c"], [2], forfeit=forfeit)
    watched = watch(Replay.from_json(json.loads(replay.dumps())))
    assert headline in watched["review"]["headline"] + watched["review"]["reason"]
    assert headline in watched["frames"][-1]["lines"][-1]["text"]
    assert watched["names"][0] == "a [2J"


def test_a_right_to_left_name_cannot_reorder_the_log():
    watched = watch(Replay.from_actions(make_game("paper_auction"), 1, ["דנה", "b", "c"], [5, 4, 3]))
    assert watched["frames"][1]["lines"][0]["text"] == "Bids: \u2068דנה\u2069 5, b 4, c 3."


def test_an_illegal_action_is_not_recorded():
    with pytest.raises(InputError, match="Move 2"):
        Replay.from_actions(make_game("paper_auction", tokens=[5, 1, 5]), 1, "abc", [2, 2])


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("*.json")), ids=lambda path: path.name)
def test_stored_replays_of_format_1_still_play_and_are_written_alike(path):
    replay = Replay.load(path)
    assert replay.winners()
    stored, written = json.loads(path.read_text()), json.loads(replay.dumps())
    assert stored.pop("rules").items() <= written.pop("rules").items()  # newer options are at their defaults
    assert written == stored


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"kind": "position"}, "not a replay"),
        ({"format": 3, "new": 1}, "has format 3"),
        ({"version": 7}, "version 7"),
        ({"game": ["chess"]}, "Unknown game"),
        ({"rules": {"players": 9}}, "players must be"),
        ({"rules": []}, "rules must be"),
        ({"seed": -1}, "seed must be"),
        ({"seats": ["a"]}, "seats must hold 3"),
        ({"winners": [7]}, "the moves give"),
        ({"moves": [[0, "bid 31"]]}, "Move 1 .* not legal"),
        ({"moves": [[0, "bid 1"], [2, "bid 1"]]}, "Move 2 .* Seat 1 is asked"),
        ({"moves": [[0, "forfeit"], [1, "bid 1"]]}, "Move 2 .* over"),
        ({"moves": [[0, "bid 1", {"seat": 0, "verdicts": [True]}]]}, "annotated moves"),
        ({"moves": ["bid 1"]}, "Move 1 must be a list"),
    ],
)
def test_a_damaged_replay_is_refused_with_its_cause(change, complaint):
    with pytest.raises(InputError, match=complaint):
        Replay.from_json(json.loads((SAMPLES / "paper_auction.json").read_text()) | change)


@pytest.mark.parametrize("text", ["", '{"kind": "bidzoo', "[" * 100_000], ids=["empty", "cut", "deep"])
def test_a_file_that_is_not_json_is_refused(text, tmp_path):
    (tmp_path / "game.json").write_text(text)
    with pytest.raises(InputError, match="not valid JSON"):
        Replay.load(tmp_path / "game.json")
