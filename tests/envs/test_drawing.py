import numpy as np
import pytest

from bidzoo.envs import AecGame, ParallelGame, make_game

from .games import known
from .playing import decisions, play


def drawn(name, mode, position=None, **options):
    env = AecGame(make_game(name, **options), render_mode=mode)
    env.reset(seed=0, options={"position": position})
    return env


def test_the_paper_auction_as_text():
    players = [{"tokens": 1, "points": 1}, {"tokens": 25, "points": 2}, {"tokens": 30}]
    env = drawn("paper_auction", "ansi", {"prize": 3, "bag": [5, 4], "players": players})
    play(env, "bid 1", "bid 7", "bid 7", "bid 9")
    assert env.render().splitlines() == [
        "Paper auction. Prize 3: rebid 1 between player_1 and player_2. Bag: 4 5",
        "  player_0   1 point     1 token   out of the tie",
        "  player_1   2 points   25 tokens  bid sealed",
        "  player_2   0 points   30 tokens  to bid",
        "Last bids, for prize 3: 1, 7, 7; a tie.",
    ]


def test_presidency_as_text():
    players = [{"states": ["UT", "WY"], "hand": [10], "accuracy": 100}, {"states": ["NM"], "cards": 2}]
    position = {"initiator": 0, "event": "standard", "row": ["CO"], "players": players}
    env = drawn("presidency", "ansi", position, players=2, states=["CO", "UT", "WY", "NM", "CA"])
    play(env, "pick CO", "ask geography hard", "bid 15")
    assert env.render().splitlines() == [
        "Presidency. Turn 1: Auction. 40 votes win.",
        "             WY:0",
        "  ca   UT:0 [ co ]",
        "             NM:1",
        "  player_0   9 votes   1 card   credits 25, bid 15",
        "  player_1   5 votes   2 cards  credits 5",
        "Colorado (10) is up. player_0 answered geography hard rightly.",
    ]


@pytest.mark.parametrize("players", [2, 6])
def test_pictures_keep_their_size_and_follow_the_game(name, players):
    env = drawn(name, "rgb_array", players=players, **known(name).SHORT)
    frames = [*(env.render() for step, _ in enumerate(decisions(env, 0)) if step % 25 == 0), env.render()]
    assert len({(frame.shape, frame.dtype) for frame in frames}) == 1
    assert not np.array_equal(frames[0], frames[-1])


@pytest.mark.parametrize("adapter", [AecGame, ParallelGame])
def test_human_mode_prints_the_text_by_itself(name, adapter, capsys):
    adapter(make_game(name), render_mode="human").reset(seed=0)
    assert capsys.readouterr().out.strip() == drawn(name, "ansi").render()


def test_rendering_without_a_mode_warns(name):
    with pytest.warns(UserWarning, match="needs a render_mode"):
        assert drawn(name, None).render() is None
