"""The Paper auction's plainly right bids. Every truth here is a tensor of 0 and 1, so `*` is "and"."""

import numpy as np

from bidzoo.agents.networks.graph import Tensor
from bidzoo.agents.networks.graph_facts import GraphFacts


def narrow(facts: GraphFacts) -> Tensor:
    """For a prize that settles the game, only bids that no rival can match; failing those, the highest."""
    lead = facts["me.points"] - facts.rivals("{}.points").amax(0, keepdim=True) - facts["bag.points"]
    settles = (lead + facts["prize"] > 0) * (lead <= facts["prize"])  # with a greater lead it is won already
    bids = np.arange(facts.game.action_count)[:, None]
    highest = (facts.mask * bids).amax(0, keepdim=True)
    unmatched = (facts.rivals("{}.tokens") * facts.rivals("{}.bidding")).amax(0, keepdim=True) + 1
    if facts.game.options.payment == "all":  # a bid that loses is paid too
        settles = settles * (unmatched <= highest)
    return facts.mask * (settles * unmatched.minimum(highest) <= bids)
