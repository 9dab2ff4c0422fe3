"""How Private values is trained: from scratch, by self-play alone."""

from bidzoo.train.recipes import Recipe

RECIPE = Recipe(
    lambda _: {},
    ignored=(),
    settings={
        "layers": (32, 32),
        "critic_layers": (16,),
        "spread": 0.15,
        "tables": 2048,
        "tables_per_deal": 4,
        "horizon": 30,  # six seats and five items, none of them sold
        "minibatch": 2**16,
        "learning_rate": 0.003,
        "gae_lambda": 1,
        "kl_coef": 0,
        "averaging": 0.001,
        "thinning": 0,
    },
)
