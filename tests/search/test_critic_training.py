import numpy as np

from bidzoo.agents import load
from bidzoo.agents.onnx_agent import OnnxAgent
from bidzoo.agents.presidency.search import PresidencySearch
from bidzoo.envs import Batch
from bidzoo.train.critics.presidency import fit, with_weights


def test_a_fitted_critic_learns_leaves_the_policy_alone_and_serves_a_search():
    agent = load("easy", "presidency", max_turns=20)
    (first, _), *_, (weights, _) = rounds = list(fit(agent, 4, games=200, rate=0.005))
    assert rounds[-1][1] < 0.95 * rounds[0][1]
    assert np.array_equal(next(fit(agent, 4, games=200, rate=0.005))[0]["standing"][0], first["standing"][0])
    judged = OnnxAgent(agent.game, "judged", with_weights(agent, weights))
    seen, masks = Batch(agent.game, 30).reset(seed=0)[:2]
    assert np.array_equal(judged.probabilities(seen, masks), agent.probabilities(seen, masks))
    assert 0.2 < judged.values(seen).mean() < 0.5
    assert PresidencySearch(agent.game, judged).policy is judged
