import pytest

from bidzoo.train import Config

TINY = {"tables": 16, "horizon": 8, "minibatch": 64, "layers": [8], "critic_layers": [8], "snapshots": 2}
SHORT = {"paper_auction": {}, "presidency": {"max_turns": 4}}


@pytest.fixture
def tiny():
    """Makes the config of a run that takes a moment."""

    def make(game="paper_auction", steps=1500, seed=0, rules=None, **settings):
        rules = SHORT.get(game, {}) if rules is None else rules
        return Config.read(
            {"game": game, "steps": steps, "seed": seed, "rules": rules, "settings": TINY | settings}
        )

    return make
