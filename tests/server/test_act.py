"""POST /v1/act."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from bidzoo.agents import load
from bidzoo.envs import GAMES, InputError
from bidzoo.play.frontends.export.samples import sample_decisions
from bidzoo.play.frontends.export.writing import game_for
from bidzoo.play.frontends.server.catalogue import MAX_FITTED, Catalogue, Wanted
from bidzoo.play.frontends.server.messages import examples_of
from bidzoo.play.frontends.short_views.paper_auction.schema import PaperAuctionView
from bidzoo.play.frontends.short_views.presidency.schema import PresidencyView

DOCS = Path(__file__).parents[2] / "docs"


def paper(agent, **rules):
    return Wanted("paper_auction", json.dumps(rules), agent)


def explained(client, request):
    reply = client.post("/v1/act", json=request | {"explain": True})
    assert reply.status_code == 200, reply.text
    return reply.json()


@pytest.mark.parametrize("game", ["paper_auction", "presidency"])
@pytest.mark.parametrize(("name", "players"), [("champion", 3), ("easy", 5), ("expert", 6)])
def test_the_message_of_outside_programs_gets_python_s_probabilities(client, game, name, players):
    agent = load(name, game, players=players)
    for case in sample_decisions(agent, 30):
        request = {"game": game, "rules": agent.game.options.as_json(), "legal": list(case["legal"])}
        reply = explained(client, request | {"seat": case["seat"], "view": case["view"], "agent": name})
        wanted = {action: case["probabilities"][number] for action, number in case["legal"].items()}
        assert reply["probabilities"] == pytest.approx(wanted, abs=1e-6)
        assert wanted[reply["action"]] > 0
        {"presidency": PresidencyView, "paper_auction": PaperAuctionView}[game].model_validate(case["view"])


def test_the_reply_is_the_action_alone(client, question):
    assert client.post("/v1/act", json=question).json().keys() == {"action"}


def test_the_examples_of_the_openapi_page_and_the_manual_work(client):
    in_manual = re.findall(r"/v1/act -d '(.*?)'", (DOCS / "server.md").read_text("utf-8"), re.DOTALL)
    assert in_manual
    for request in [
        *map(json.loads, in_manual),
        *(example["value"] for example in examples_of(GAMES).values()),
    ]:
        assert explained(client, request)["action"]


def test_every_offered_agent_answers(client):
    offers = client.get("/v1/agents").json()
    assert {"game": "presidency", "agent": "champion", "rules": None} in offers
    assert {"game": "paper_auction", "agent": "expert", "rules": None} in offers
    views = {"paper_auction": {"prize": 1}, "presidency": {"row": ["CO"], "players": [{"cash": 9}, {}, {}]}}
    for offer in (offer for offer in offers if offer["game"] in views):
        request = {"game": offer["game"], "agent": offer["agent"], "seat": 0, "view": views[offer["game"]]}
        assert explained(client, request)["agent"] == offer["agent"]


def test_actions_are_drawn_and_a_seed_repeats_the_draw(client, question):
    def draws(seeds):
        requests = (question | {"agent": "random", "seed": seed} for seed in seeds)
        return [client.post("/v1/act", json=request).json()["action"] for request in requests]

    assert draws(range(12)) == draws(range(12))
    assert len(set(draws(range(12)))) > 1
    assert len(set(draws([None] * 12))) > 1


def test_with_no_name_the_champion_answers_under_any_rules(client, question):
    assert "warning" not in explained(client, question | {"rules": {"max_turns": 149}})
    reply = explained(client, question | {"rules": {"starting_cards": 400}})
    assert reply["agent"] == "champion"
    assert "champion was not trained for starting_cards of 400" in reply["warning"]
    question["view"] = {"players": [{}, {"cash": 40}, {}, {}, {}], "auction": {"state": "CO"}}
    assert explained(client, question)["agent"] == "champion"


def test_a_file_plays_its_own_rules_and_a_general_one_any(tmp_path):
    (tmp_path / "general.onnx").write_bytes(load("easy", "paper_auction").content)
    catalogue, tiny = Catalogue(), Path(__file__).parents[1] / "export/format_1/tiny.onnx"
    for spec in map(str, (tiny, tmp_path / "general.onnx")):
        catalogue.add(spec, game_for(spec, "paper_auction", {}))
    own = {"players": 2, "tokens": [2, 2], "prizes": [1, 2]}
    assert [offer["rules"] for offer in catalogue.listing()] == [[own], None]
    assert catalogue.fitted(paper(None, **own, history=True)).agent.name == "tiny"
    assert catalogue.fitted(paper(None, **own | {"tokens": 20})).agent.name == "general"
    with pytest.raises(InputError, match=r"'tiny' plays only the rules .*; 'general' plays any"):
        catalogue.fitted(paper("tiny", **own | {"tokens": 20}))


def test_sealed_choices_can_be_asked_in_any_order(client):
    request = {"game": "paper_auction", "seat": 2, "view": {"prize": 5}}
    in_turn = request | {"view": {"prize": 5, "answered": [{"seat": 0}, {"seat": 1}]}}
    assert explained(client, request)["probabilities"] == explained(client, in_turn)["probabilities"]


def test_a_ruled_out_bid_goes_to_the_nearest_one_allowed(client):
    request = {"game": "paper_auction", "seat": 0, "view": {"prize": 5}, "agent": "random"}
    chances = explained(client, request | {"legal": ["bid 30", "bid 0", "bid 10"]})["probabilities"]
    assert chances == pytest.approx({"bid 0": 6 / 31, "bid 10": 15 / 31, "bid 30": 10 / 31})


def test_an_agent_whose_every_wish_is_ruled_out_chooses_evenly(client):
    view = {"players": [{"cash": 40}, {}, {}], "auction": {"state": "CO", "phase": "ask"}}
    request = {"game": "presidency", "seat": 0, "view": view, "agent": "expert"}
    others = [name for name, chance in explained(client, request)["probabilities"].items() if not chance]
    chances = explained(client, request | {"legal": others})["probabilities"]
    assert list(chances) == others
    assert np.allclose(list(chances.values()), 1 / len(others))


def test_serialisers_that_write_nulls_and_floats_are_understood(client, question):
    plain = explained(client, question)["probabilities"]
    question |= {"seat": 1.0, "rules": None, "legal": None, "agent": None, "seed": None}
    question["view"] |= {"turn": None, "row": None, "initiator": 0.0}
    question["view"]["players"][1] |= {"hand": None, "accuracy": None}
    assert explained(client, question)["probabilities"] == plain


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"game": "chess"}, "Unknown game 'chess'"),
        ({"veiw": {}}, "Unknown request field 'veiw'; did you mean 'view'?"),
        ({"view": None}, "view must be a JSON object"),
        ({"seat": True}, "seat must be a valid integer, not True."),
        ({"seat": 4}, "seat must be a whole number from 0 to 2, not 4."),
        ({"seed": -1}, "seed must be greater than or equal to 0"),
        ({"legal": []}, "legal must name at least one action."),
        ({"legal": ["bid 10"]}, "legal names 'bid 10', but this view allows only pass, bid 12.5, bid 15, …"),
        ({"legal": [0]}, "legal[0] must be a valid string"),
        ({"rules": {"players": 4}}, "players must hold 4 entries, not 3."),
        ({"rules": {"bid_steps": 10**9}}, "bid_steps must be a whole number from 1 to 1,000"),
        ({"rules": {"starting_cards": 10**9}}, "starting_cards must be"),
        ({"rules": {"self": 1}}, "Unknown option 'self'"),
        ({"view": {"players": [{}] * 7}}, "view.players must hold 2 to 6 entries"),
        ({"view": {"players": [{}, {"hand": [20] * 1001}, {}], "row": ["CO"]}}, "hand must hold 0 to 1,000"),
    ],
)
def test_a_wrong_request_is_told_the_cause(client, question, change, cause):
    reply = client.post("/v1/act", json=question | change)
    assert reply.status_code == 422
    assert cause in reply.json()["detail"]


def test_a_request_cannot_name_a_path_a_module_or_a_command(client, question, tmp_path, monkeypatch):
    (tmp_path / "mine.onnx").write_bytes(load("champion", "presidency").content)
    (tmp_path / "planted.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    monkeypatch.syspath_prepend(tmp_path)
    for name in (str(tmp_path / "mine.onnx"), "planted:agent", f"cmd:touch {tmp_path}/ran", "optimal", ""):
        reply = client.post("/v1/act", json=question | {"agent": name})
        assert (reply.status_code, reply.json()["detail"][:13]) == (422, "Unknown agent")
    assert not (tmp_path / "ran").exists()


def test_only_the_agents_that_were_used_last_are_kept():
    catalogue = Catalogue.shipped(["paper_auction"])
    first = catalogue.fitted(paper("random", tokens=0))
    for tokens in range(1, MAX_FITTED + 1):
        assert catalogue.ready(paper("random", tokens=0)) is first
        catalogue.fitted(paper("random", tokens=tokens))
    assert catalogue.ready(paper("random", tokens=1)) is None


def test_a_rivals_value_changes_no_answer_and_is_never_made_up(client):
    def reply(*rivals):
        view = {"players": [rivals[0], {"value": 60}, rivals[1]]}
        return explained(client, {"game": "private_values", "seat": 1, "view": view, "seed": 0})

    assert reply({}, {})["action"] == "bid 40"
    assert reply({}, {})["view"]["players"] == [{}, {"value": 60}, {}]
    assert reply({"value": 99}, {"value": 1})["probabilities"] == reply({}, {})["probabilities"]


def test_the_search_answers_for_the_seat_that_is_named(client):
    """The bids are sealed, and only seat 2 can win the game with this one."""
    players = [{"states": ["WY"]}, {}, {"states": ["CO", "NM"], "cash": 40}]
    view = {"players": players, "initiator": 0, "event": "super_tuesday", "row": ["UT"]}
    request = {"game": "presidency", "rules": {"states": ["CO", "UT", "WY", "NM", "AZ"]}, "agent": "search"}
    assert explained(client, request | {"seat": 2, "view": view})["action"] == "bid 40"


@pytest.mark.parametrize(
    ("game", "rules", "view"),
    [
        ("paper_auction", {"tokens": 0, "prizes": 1, "players": 2}, {"prize": 1}),
        ("paper_auction", {"tokens": 1000, "prizes": [100_000] * 20, "history": True}, {"prize": 100_000}),
        (
            "presidency",
            {"states": ["HI"], "max_turns": 1, "starting_cards": 0, "cash_cards": {"1000": 1}},
            {"players": [{"cash": 0}, {}], "auction": {"state": "HI"}},
        ),
        (
            "presidency",
            {"bid_steps": 1000, "row_size": 51, "starting_cards": 500, "cash_cards": {"2.5": 1, "1000": 0}},
            {
                "players": [{"hand": [2.5] * 990 + [1000] * 10}, *[{"cards": 1000}] * 5],
                "auction": {"state": "CO", "bids": [None, 9990, 9992.5, 9995, 9997.5, 10_000]},
            },
        ),
    ],
)
def test_every_agent_copes_with_rules_at_their_limits(client, game, rules, view):
    for offer in client.get("/v1/agents").json():
        if offer["game"] == game and offer["rules"] is None:
            request = {"game": game, "rules": rules, "seat": 0, "view": view, "agent": offer["agent"]}
            assert sum(explained(client, request)["probabilities"].values()) == pytest.approx(1)


def test_the_manual_s_table_of_questions_holds(client):
    rows = re.findall(
        r'^\| [^|]+ \| `(".*)` \| `(.*)` \|$', (DOCS / "frontends.md").read_text("utf-8"), re.MULTILINE
    )
    assert len(rows) == 6
    for fields, answers in rows:
        view = json.loads(f"{{{fields}}}") | {"players": [{}, {"cash": 40}, {}]}
        chances = explained(client, {"game": "presidency", "seat": 1, "view": view})["probabilities"]
        assert set(answers.split("`, `")) <= set(chances)
