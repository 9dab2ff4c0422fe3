"""The worked examples that the games' makers publish."""

from .playing import play, started

ONE_TURN = {"max_turns": 1, "binary_percent": 0}
RIGHT, WRONG = {"accuracy": 100}, {"accuracy": 0}


def colorado_is_up(*players, **options):
    position = {"initiator": 0, "event": "standard", "row": ["CO"], "players": list(players)}
    env = started("presidency", position, **ONE_TURN, **options)
    play(env, "pick CO")
    return env


def test_colorado_is_free_when_credits_exceed_the_bid():
    you = {"states": ["UT", "WY"], "hand": [10, 5], **RIGHT}
    env = colorado_is_up(you, {"states": ["NM"], "hand": [20]}, {"hand": [20]})

    play(env, "ask geography hard")  # right: a credit of 15, and 10 more for Utah and Wyoming
    play(env, "bid 15", "bid 20", "pass", "bid 22.5", "pass")

    end = env.position()
    assert end["last_turn"]["credits"] == 25
    assert end["players"][0]["states"] == ["UT", "WY", "CO"]
    assert end["players"][0]["hand"] == [5, 10]  # nothing paid, and the 2.5 left over never becomes cash


def test_a_right_challenge_takes_the_credit():
    env = colorado_is_up({"hand": [5], **WRONG}, {"hand": [2.5], **RIGHT}, {"hand": [20]})

    play(env, "ask history easy")  # wrong
    play(env, "challenge", "pass")  # right: the credit of 5 is the challenger's
    assert list(env.legal_actions("player_0")) == ["bid 5"]  # the initiator still opens, on cash alone
    play(env, "bid 5", "bid 7.5", "pass", "pass")

    challenger = env.position()["players"][1]
    assert (challenger["states"], challenger["hand"]) == (["CO"], [])


def test_a_wrong_challenge_pays_5_and_the_initiator_draws_a_card():
    only_twenties = {5: 0, 10: 0, 20: 1}
    env = colorado_is_up({"hand": [], **WRONG}, {"hand": [5, 10], **WRONG}, {}, cash_cards=only_twenties)

    play(env, "ask history easy")  # wrong
    play(env, "challenge", "pass")  # wrong too, so the auction is cancelled

    initiator, challenger, _ = env.position()["players"]
    assert (initiator["hand"], challenger["hand"]) == ([5, 20], [10])
    assert env.position()["row"] == ["CO"]


def test_in_the_paper_auction_only_the_highest_bidder_pays():
    env = started("paper_auction", {"prize": 4})

    play(env, "bid 9", "bid 7", "bid 0")

    assert env.position()["players"] == [
        {"tokens": 21, "points": 4},
        {"tokens": 30, "points": 0},
        {"tokens": 30, "points": 0},
    ]
