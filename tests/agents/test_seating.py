"""Memories, events and views, as a `Seating` hands them to agents."""

import json
import pickle

import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper

from bidzoo.agents import OUTSIDER, BadPolicyError, SeatedAgent, Seating, load_for
from bidzoo.agents.onnx_agent import OnnxAgent, describe
from bidzoo.envs import GAMES, Batch, InputError, make_game
from bidzoo.envs.positions import view_of
from bidzoo.envs.replay import Replay
from bidzoo.eval import measure, measure_series, play, play_series

PAPER = make_game("paper_auction")


def short(name, **rules):
    return make_game(name, **({"max_turns": 4} if name == "presidency" else {}), **rules)


class Diarist(SeatedAgent):
    """Plays at random, and writes down all that it is given."""

    def __init__(self, game):
        super().__init__(game, "diarist")
        self.finished = []

    def sit(self, seat):
        return {"seat": seat, "games": [], "views": []}

    def restart(self, memory):
        memory["games"].append([])

    def inform(self, memory, event):
        memory["games"][-1].append(event)

    def decide(self, asked):
        for row, memory in enumerate(asked.memories):
            assert memory["seat"] == asked.seats[row]
            assert list(asked.legal(row).values()) == np.flatnonzero(asked.masks[row]).tolist()
            memory["views"].append(asked.view(row))
        return asked.masks / asked.masks.sum(axis=1, keepdims=True)

    def leave(self, memory):
        self.finished.append(memory)


@pytest.mark.parametrize("name", GAMES)
def test_each_seat_is_given_its_own_events_and_views_and_nothing_from_other_tables(name):
    game, seeds, log = short(name), np.arange(6).reshape(3, 2), []
    diarist, lineup = Diarist(game), np.zeros((3, game.players), int)
    play_series(game, [diarist], lineup, seeds, lambda *step: log.append(step))
    assert len(diarist.finished) == lineup.size
    for place, memory in enumerate(diarist.finished):
        table, seat = divmod(place, game.players)
        events, views = [], []
        for seed in seeds[table]:
            moves = [
                actions[rows == table][0]
                for batch, rows, actions in log
                if table in rows and batch.states["seed"][table] == seed
            ]
            replay = Replay.from_actions(game, seed, ["a"] * game.players, moves)
            events.append([event for told in replay.events(seat) for event in told])
            views += [view_of(game, state, seat) for state in replay.states() if state["seat"][0] == seat]
        assert memory == {"seat": seat, "games": events, "views": views}
        assert all(told[0]["type"] == "start" and told[-1]["type"] == "result" for told in events)


def test_a_new_series_wipes_only_its_own_tables():
    diarist, batch = Diarist(PAPER), Batch(PAPER, 2)
    seating = Seating(PAPER, [diarist], [[0, OUTSIDER, OUTSIDER]] * 2)
    batch.reset(0)
    seating.begin(batch.states)
    seating.reseat([1], [[OUTSIDER, OUTSIDER, 0]])
    seating.begin(batch.states)
    assert len(seating.write_memory(0, 0)["content"]["games"]) == 2
    assert seating.write_memory(1, 0) is None
    assert len(seating.write_memory(1, 2)["content"]["games"]) == 1
    with pytest.raises(InputError, match="no agent is to make one"):
        seating.probabilities(batch.states, *batch.observe([0, 0]))


def test_decide_may_replace_a_memory_and_a_mixin_may_listen():
    class Listens:
        def inform(self, memory, event):
            heard.add(event["type"])

    class Counter(Listens, SeatedAgent):
        def sit(self, seat):
            return 0

        def decide(self, asked):
            bids = list(asked.memories)
            asked.memories[:] = [count + 1 for count in bids]
            return np.eye(self.game.action_count)[bids]

    game, heard, bids = make_game("paper_auction", players=2, prizes=[1], max_rebids=0), set(), []
    play_series(game, [Counter(game, "counter")], [[0, 0]], [[1, 2, 3]], lambda *step: bids.extend(step[2]))
    assert bids == [0, 0, 1, 1, 2, 2]
    assert {"start", "bids", "result"} <= heard


def counting_graph(game=PAPER, step=1.0, output="next_state", size=1):
    """Bids the number of its earlier decisions, or 0 if it cannot."""
    node, actions = helper.make_node, game.action_count
    nodes = [
        node("Add", ["state", "step"], [output]),
        node("Sub", ["bids", "state"], ["distance"]),
        node("Abs", ["distance"], ["far"]),
        node("Sub", ["one", "far"], ["near"]),
        node("Relu", ["near"], ["wanted"]),
        node("Mul", ["wanted", "action_mask"], ["allowed"]),
        node("ReduceMax", ["allowed"], ["found"], axes=[1]),
        node("Sub", ["one", "found"], ["lost"]),
        node("Mul", ["lost", "nothing"], ["otherwise"]),
        node("Add", ["allowed", "otherwise"], ["probabilities"]),
    ]
    constants = {"step": step, "one": 1, "bids": np.arange(actions), "nothing": np.arange(actions) == 0}
    sizes = {"observation": game.observation_size, "action_mask": actions, "state": size}
    ports = [
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", n]) for name, n in side.items()]
        for side in (sizes, {"probabilities": actions, output: size})
    ]
    weights = [
        numpy_helper.from_array(np.array(value, np.float32), name) for name, value in constants.items()
    ]
    graph = helper.make_graph(nodes, "counter", *ports, weights)
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 15)])
    describe(model, game)
    return model.SerializeToString()


def test_an_onnx_state_moves_with_each_decision_and_lasts_for_the_series():
    game = make_game("paper_auction", players=2, prizes=[1, 2], max_rebids=0)
    counter = pickle.loads(pickle.dumps(OnnxAgent(game, "counter", counting_graph(game))))
    assert counter.seated
    assert not load_for("champion", PAPER).seated
    bids = []
    seeds = np.arange(6).reshape(2, 3)
    play_series(
        game, [counter], np.zeros((2, 2)), seeds, lambda _, __, actions: bids.append(actions.tolist())
    )
    assert bids == [[count, count] for count in range(6) for _ in range(2)]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"output": "other"}, "tensor next_state of shape"),
        ({"size": "any"}, "must have a fixed size"),
        ({"step": np.nan}, "finite next_state"),
    ],
)
def test_a_faulty_onnx_state_is_named(change, cause):
    with pytest.raises(InputError, match=cause):
        measure(PAPER, OnnxAgent(PAPER, "counter", counting_graph(**change)), load_for("random", PAPER), 3)


def ask(seating):
    state = PAPER.deal(0)
    seen = PAPER.observe(state, 0, asked=True)
    return seating.probabilities(state, seen["observation"][None], seen["action_mask"][None]).argmax()


def counter_at_a_table():
    return Seating(PAPER, [OnnxAgent(PAPER, "private/counter.onnx", counting_graph())], [[0, 0, 0]])


def test_a_memory_travels_as_json():
    sent = None
    for count in range(4):
        seating = counter_at_a_table()
        if sent:
            seating.read_memory(0, 0, json.loads(sent))
        assert ask(seating) == count
        sent = json.dumps(seating.write_memory(0, 0))
    assert "private" not in sent


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 2}, "format 2"),
        ({"agent": "adaptive"}, "belongs to agent 'adaptive'"),
        ({"seat": 1}, "belongs to seat 1"),
        ({"game": "presidency"}, "plays 'presidency'"),
        ({"rules": {"players": 4}}, "players=4"),
        ({"content": [1, 2]}, "must hold 1 entries"),
        ({"content": ["1"]}, "float32 numbers"),
        ({"content": [1e99]}, "float32 numbers"),
        ({"content": [float("nan")]}, "finite numbers"),
        ({"contents": []}, "did you mean 'content'"),
    ],
)
def test_a_memory_that_comes_back_is_checked(change, cause):
    seating = counter_at_a_table()
    with pytest.raises(InputError, match=cause):
        seating.read_memory(0, 0, seating.write_memory(0, 0) | change)
    assert ask(seating) == 0


def test_a_memory_that_is_not_json_or_not_the_agents_own_gets_a_sentence():
    class Hoarder(Diarist):
        def sit(self, seat):
            return {"bids by seat": {1: [], 2: []}}

    with pytest.raises(BadPolicyError, match="would not come back from JSON as it is"):
        Seating(PAPER, [Hoarder(PAPER)], [[0, 0, 0]]).write_memory(0, 0)
    seating = Seating(PAPER, [Diarist(PAPER), load_for("random", PAPER)], [[0, 1, 1]])
    with pytest.raises(InputError, match="must be a dict"):
        seating.read_memory(0, 0, seating.write_memory(0, 0) | {"content": 5})
    with pytest.raises(InputError, match="random has no memory"):
        seating.read_memory(0, 1, seating.write_memory(0, 0))


@pytest.mark.parametrize(
    ("name", "history"),
    [
        ("paper_auction", {"history": True}),
        ("paper_auction", {"history": True, "tie_history": True}),
        ("presidency", {"history": True}),
    ],
)
def test_an_agent_made_without_history_plays_the_same_in_a_game_with_it(name, history):
    plain, richer = make_game(name), make_game(name, **history)
    lineup, seeds = np.array([[0, 1, 1]] * 4), np.arange(4)

    def moves(game, *agents):
        played = []
        play(game, agents, lineup, seeds, lambda _, __, actions: played.extend(actions))
        return played

    made = [load_for(spec, plain) for spec in ("champion", "expert")]
    wanted = moves(plain, *made)
    assert moves(richer, *made) == wanted
    assert moves(richer, *(load_for(agent, richer) for agent in made)) == wanted
    assert moves(richer, OnnxAgent(richer, "file", made[0].content), load_for("expert", richer)) == wanted
    assert moves(richer, load_for("champion", richer), made[1]) == wanted


def test_a_state_and_a_strategy_file_sit_in_a_game_with_history_too(tmp_path):
    rules = {"players": 2, "tokens": 4, "prizes": [1, 2]}
    plain, richer = make_game("paper_auction", **rules), make_game("paper_auction", history=True, **rules)
    load_for("optimal", plain).save(tmp_path / "best.npz")
    (tmp_path / "counter.onnx").write_bytes(counting_graph(plain))

    def result(game):
        agents = [load_for(tmp_path / name, game) for name in ("counter.onnx", "best.npz")]
        return measure_series(game, *agents, games=60, series=2)

    assert result(richer) == result(plain)


def test_an_agent_that_needs_history_is_refused_without_it():
    richer = make_game("paper_auction", history=True)
    with pytest.raises(InputError, match="made for history=True"):
        OnnxAgent(PAPER, "mine", counting_graph(richer))
    with pytest.raises(InputError, match="other rules"):
        measure(PAPER, load_for("expert", richer), load_for("expert", PAPER), 3)
