"""The optional parts of the Paper auction."""

from bidzoo.envs.parts import ComputedAgent, Parts

PARTS = Parts(
    heuristics="bidzoo.agents.paper_auction.heuristics:ROSTER",
    shipped="bidzoo.agents/shipped",
    architecture="bidzoo.agents.paper_auction.network:PaperArchitecture",
    plain_moves="bidzoo.agents.paper_auction.plain_moves:narrow",
    crowd="bidzoo.agents.paper_auction.crowd",
    recipe="bidzoo.train.recipes.paper_auction:RECIPE",
    style="bidzoo.eval.style.paper_auction:PaperAuctionStyle",
    short_views="bidzoo.play.frontends.short_views.paper_auction:PaperAuctionViews",
    javascript="bidzoo.play.frontends.export.paper_auction:PaperAuctionExport",
    story="bidzoo.play.table.stories.paper_auction:PaperStory",
    narrator="bidzoo.envs.paper_auction_v0.text:PaperNarrator",
    season="bidzoo.eval.arena/seasons/paper_auction.toml",
    solver="bidzoo.solve",
    computed={
        "optimal": ComputedAgent("The exact equilibrium, for two players", "bidzoo.solve.strategy:optimal"),
        "adaptive": ComputedAgent(
            "Starts as the champion, learns each rival's habits, and exploits them",
            "bidzoo.agents.paper_auction.adaptive:Adaptive",
            quick=True,
        ),
    },
)
