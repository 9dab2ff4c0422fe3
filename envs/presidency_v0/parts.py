"""The optional parts of Presidency."""

from bidzoo.envs.parts import ComputedAgent, Parts

PARTS = Parts(
    heuristics="bidzoo.agents.presidency.heuristics:ROSTER",
    shipped="bidzoo.agents/shipped",
    architecture="bidzoo.agents.presidency.network:PresidencyArchitecture",
    plain_moves="bidzoo.agents.presidency.plain_moves:narrow",
    recipe="bidzoo.train.recipes.presidency:RECIPE",
    style="bidzoo.eval.style.presidency:PresidencyStyle",
    short_views="bidzoo.play.frontends.short_views.presidency:PresidencyViews",
    javascript="bidzoo.play.frontends.export.presidency:PresidencyExport",
    story="bidzoo.play.table.stories.presidency:PresidencyStory",
    narrator="bidzoo.envs.presidency_v0.text:PresidencyNarrator",
    quiz="bidzoo.envs.presidency_v0.quiz:PresidencyQuizmaster",
    season="bidzoo.eval.arena/seasons/presidency.toml",
    annotation="bidzoo.envs.presidency_v0.verdicts:Trivia",
    computed={
        "search": ComputedAgent(
            "Looks ahead with the champion and its critic, on deals of its own view",
            "bidzoo.agents.presidency.search:PresidencySearch",
            quick=True,
        ),
    },
)
