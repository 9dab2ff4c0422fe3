import copy
import io
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from bidzoo.envs import Batch, ForfeitWarning, make_game, paper_auction_v0
from bidzoo.envs.adapters.threads import share_out

from .games import known
from .playing import assert_same_steps, is_over, legal_batch, refusal, started


@pytest.fixture
def game(name):
    return make_game(name, players=3, **known(name).SHORT)


def steps(batch, step, count=60):
    rng = np.random.default_rng(0)
    return [step := batch.step(legal_batch(step, rng)) for _ in range(count)]


def assert_same_games(first, second):
    for ours, theirs in zip(first, second, strict=True):
        assert_same_steps(ours, theirs)


def test_a_finished_game_starts_again_as_a_reset_without_a_seed_would(game):
    batch, rng, finished = Batch(game, 3, illegal="raise"), np.random.default_rng(0), 0
    envs = [started(game.id, seed=seed, **game.options.as_json()) for seed in (5, 6, 7)]
    step = batch.reset(seeds=[5, 6, 7])
    while finished < 12:
        actions = legal_batch(step, rng)
        step = batch.step(actions)
        for row, env in enumerate(envs):
            env.step(actions[row])
            assert step.done[row] == is_over(env)
            assert step.rewards[row] == pytest.approx(list(env.rewards.values()))
            if step.done[row]:
                finished += 1
                env.reset()
            assert step.observation[row].tolist() == env.last()[0]["observation"].tolist()
            assert batch.view(row) == env.view(env.agent_selection)
            assert batch.legal_actions(row) == env.legal_actions(env.agent_selection)


def test_without_autoreset_a_finished_game_waits_and_pays_once(game):
    batch = Batch(game, 16, autoreset=False, illegal="raise")
    played = steps(batch, batch.reset(seed=1), 250)
    last = played[-1]
    assert last.done.all()
    assert (last.seat == -1).all()
    assert (last.action_mask.sum(axis=1) == last.action_mask[:, 0]).all()
    assert (sum(step.rewards.any(axis=1) for step in played) <= 1).all()
    assert not batch.step(np.full(16, 3)).rewards.any()
    assert not batch.restart([2, 5]).done.any()
    assert np.flatnonzero(batch.states["seat"] >= 0).tolist() == [2, 5]


@pytest.mark.parametrize(("size", "threads"), [(1, 2), (1501, 2), (3001, 5)])
def test_the_games_are_the_same_whatever_the_number_of_threads(game, size, threads):
    alone, shared = Batch(game, size), Batch(game, size, threads=threads)
    assert_same_games(steps(alone, alone.reset(seed=1), 30), steps(shared, shared.reset(seed=1), 30))


def test_an_error_in_a_thread_reaches_the_caller_once_every_slice_is_played():
    played = np.zeros(100, int)

    def job(rows):
        played[rows] += 1
        if rows[-1] == 99:
            raise MemoryError

    with pytest.raises(MemoryError):
        share_out(job, [np.arange(100)], threads=3, head_start=10)
    assert (played == 1).all()


def test_batches_step_side_by_side_in_the_callers_threads(game):
    def run(threads):
        batch = Batch(game, 2048, threads=threads)
        return steps(batch, batch.reset(seed=1), 20)

    with ThreadPoolExecutor(3) as pool:
        first, *others = pool.map(run, [1, 2, 2, 3])
    for other in others:
        assert_same_games(first, other)


def test_the_states_of_several_batches_can_be_joined_and_restored(game):
    whole, joined = Batch(game, 6), Batch(game, 6)
    first = whole.reset(seed=1)
    restored = joined.restore(np.concatenate([whole.states[:2], whole.states[2:]]))
    assert_same_games(steps(whole, first, 30), steps(joined, restored, 30))


def test_a_larger_batch_begins_with_the_same_games(game):
    small, large = Batch(game, 4), Batch(game, 400)
    assert_same_steps(small.reset(seed=1), [field[:4] for field in large.reset(seed=1)])
    assert len(set(large.states["seed"])) == 400


def test_returned_arrays_are_never_reused_or_relied_on(game):
    batch, rng, kept = Batch(game, 8, illegal="raise"), np.random.default_rng(0), []
    step = batch.reset(seed=1)
    for _ in range(20):
        actions = legal_batch(step, rng)
        step.action_mask[:] = 0
        kept.append((step, copy.deepcopy(step)))
        step = batch.step(actions)
    assert_same_games(*zip(*kept, strict=True))


@pytest.mark.parametrize("keep", [lambda seen: seen[5, 2:], lambda seen: seen.T.view(np.int32), memoryview])
def test_any_view_of_a_large_observation_keeps_it_from_reuse(keep):
    batch, rng = Batch(make_game("presidency"), 2048), np.random.default_rng(0)
    step, kept = batch.reset(seed=1), []
    for number in range(12):
        if number % 3 == 0:
            kept.append((keep(step.observation), np.array(keep(step.observation))))
        step = batch.step(legal_batch(step, rng))
    assert_same_steps(*zip(*kept, strict=True))


def test_copies_pickles_positions_and_saved_records_continue_identically(game):
    batch, file = Batch(game, 8), io.BytesIO()
    step = steps(batch, batch.reset(seed=1), 10)[-1]
    reloaded, restored = Batch(game, 8), Batch(game, 8)
    reloaded.reset(positions=[batch.position(row) for row in range(8)])
    np.save(file, batch.states)
    file.seek(0)
    assert_same_steps(restored.restore(np.load(file))[:3], step[:3])
    twins = [copy.copy(batch), copy.deepcopy(batch), pickle.loads(pickle.dumps(batch)), reloaded, restored]
    expected = steps(batch, step)
    for twin in twins:
        assert_same_games(steps(twin, step), expected)


def test_only_the_chosen_rows_move(game):
    batch, whole = Batch(game, 6), Batch(game, 6)
    actions = legal_batch(batch.reset(seed=1), np.random.default_rng(0))
    whole.reset(seed=1)
    before = batch.position(2)
    assert_same_steps(
        batch.step(actions[[1, 4]], only=[1, 4]), [field[[1, 4]] for field in whole.step(actions)]
    )
    assert batch.position(2) == before
    assert len(batch.step([], only=[]).done) == 0


def test_any_seat_can_be_observed(game):
    batch, env = Batch(game, 3), started(game.id, seed=9, **game.options.as_json())
    batch.reset(seeds=np.array([9, 9, 9]))
    for agent, seen, mask in zip(env.agents, *batch.observe([0, 1, 2]), strict=True):
        assert_same_steps((seen, mask), env.observe(agent).values())


def test_a_masked_action_forfeits_its_own_game_only():
    batch = paper_auction_v0.batch_env(3, tokens=[5, 9, 9])
    batch.reset(seed=1)
    with pytest.warns(ForfeitWarning, match=r"\(bid 9\) is illegal for player_0 in game 1") as caught:
        step = batch.step([5, 9, 0], forfeit=[False, False, True])
    assert caught[0].filename == __file__
    assert step.rewards.tolist() == [[0, 0, 0], [-1, 0.5, 0.5], [-1, 0.5, 0.5]]
    assert step.done.tolist() == [False, True, True]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda batch: batch.step([1, 2, 9]), "illegal for player_0 in game 2"),
        (lambda batch: batch.step([1, 2, 10]), "game 2 must be an integer from 0 to 9"),
        (lambda batch: batch.step([1, -1, 2]), "game 1 must be an integer from 0 to 9"),
        (lambda batch: batch.step(np.full(3, 2**64 - 1, np.uint64)), "game 0 must be an integer"),
        (lambda batch: batch.step([1, 2]), "one entry for each game"),
        (lambda batch: batch.step(1), "one entry for each game"),
        (lambda batch: batch.step([1.0, 2.0, 3.0]), "must be integers"),
        (lambda batch: batch.step([1, [2], 3]), "flat list of integers"),
        (lambda batch: batch.step([1, 1], only=[1, 1]), "rising row numbers"),
        (lambda batch: batch.step([1], only=[3]), "rising row numbers"),
        (lambda batch: batch.step([1, 1, 1], forfeit=[True]), "one flag for each"),
        (lambda batch: batch.observe([0, 1, 3]), "seats must be from 0 to 2"),
        (lambda batch: batch.view(3), "from 0 to 2"),
        (lambda batch: batch.reset(seeds=[1, 2]), "seeds must hold 3 entries"),
        (lambda batch: batch.reset(1, seeds=[1, 2, 3]), "not both"),
        (lambda batch: batch.reset(positions=[{}, {}, {"prize": 9}]), "prize"),
        (lambda batch: batch.restore(np.zeros(3)), "records of a batch of the Paper auction"),
        (lambda batch: batch.restore(batch.states[:2]), "3 games, not 2"),
    ],
)
def test_bad_input_leaves_every_game_as_it_was(call, cause):
    batch = paper_auction_v0.batch_env(3, tokens=[5, 9, 9], illegal="raise")
    batch.reset(seed=1)
    before = batch.states.tobytes()
    assert cause in refusal(call, batch)
    assert batch.states.tobytes() == before


def test_sizes_past_the_limit_are_refused_at_once(game):
    for size in (0, 10**9, 2.5):
        assert "The number of games" in refusal(Batch, game, size)
    assert "threads" in refusal(Batch, game, 4, threads=0)
    assert "call reset()" in refusal(Batch(game, 1).step, [0])
