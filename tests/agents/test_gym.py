import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from bidzoo.agents import gym_env
from bidzoo.envs import GAMES, InputError


@pytest.mark.filterwarnings("error", "ignore::bidzoo.envs.ForfeitWarning")
@pytest.mark.parametrize("game", GAMES)
def test_gymnasiums_checker_passes(game):
    check_env(gym_env(game, ["random", "expert"]))


@pytest.mark.parametrize("game", GAMES)
def test_the_learner_meets_every_seat_and_gets_its_last_reward(game):
    env, rng, seats = gym_env(game, "random", illegal="raise"), np.random.default_rng(0), set()
    for seed in range(12):
        env.reset(seed=seed)
        seats.add(env.unwrapped.seat)
        terminated = False
        while not terminated:
            _, reward, terminated, _, _ = env.step(rng.choice(np.flatnonzero(env.action_masks())))
            assert reward in ((1, 0.25, 0, -0.5) if terminated else (0,))
        assert reward == env.unwrapped.table.rewards[f"player_{env.unwrapped.seat}"] != 0
    assert seats == {0, 1, 2}


def test_a_list_of_opponents_sets_the_table():
    assert gym_env("paper_auction", ["random"] * 4).unwrapped.table.game.players == 5
    with pytest.raises(InputError, match="4 players need 3 opponents, not 2"):
        gym_env("paper_auction", ["random", "expert"], players=4)
