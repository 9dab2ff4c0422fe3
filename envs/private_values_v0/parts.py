"""The optional parts of Private values."""

from bidzoo.envs.parts import ComputedAgent, Parts

PARTS = Parts(
    season="bidzoo.eval.arena/seasons/private_values.toml",
    heuristics="bidzoo.agents.private_values.heuristics:ROSTER",
    recipe="bidzoo.train.recipes.private_values:RECIPE",
    style="bidzoo.eval.style.private_values:PrivateValuesStyle",
    solver="bidzoo.solve.private_values",
    narrator="bidzoo.envs.private_values_v0.text:PrivateValuesNarrator",
    computed={
        "equilibrium": ComputedAgent(
            "The known equilibrium, to the nearest whole bid, under the rules that have one",
            "bidzoo.agents.private_values.equilibrium:Equilibrium",
            quick=True,
        ),
    },
)
