"""Asks an agent for its mixes of bids, in the very observations that the game would give it."""

import numpy as np

from bidzoo.agents.base import Agent
from bidzoo.envs.engine.jit import compiled
from bidzoo.solve.equilibrium.observations import Columns
from bidzoo.solve.equilibrium.stages import Ints
from bidzoo.solve.responses.nodes import Nodes
from bidzoo.solve.responses.numbering import TITLE, Blocks
from bidzoo.support.arrays import Array


def ask(
    agent: Agent, columns: Columns, blocks: Blocks, nodes: Nodes, rebids: int, questions: Ints, answers: Array
) -> None:
    """Write a row of `answers` for each question: a position of `nodes`, its bidders, and the seat asked."""
    seen = np.empty((len(questions), len(columns.scales)), np.float32)
    masks = np.empty(answers.shape, np.int8)
    _observe(columns, blocks, nodes, rebids, questions, seen, masks)
    chances = agent.probabilities(seen, masks)
    np.divide(chances, np.einsum("ij->i", chances)[:, None], out=answers)


@compiled(TITLE)
def _observe(
    columns: Columns, blocks: Blocks, nodes: Nodes, rebids: int, questions: Ints, seen: Array, masks: Array
) -> None:
    seats, scales = nodes.tokens.shape[1], columns.scales
    for row in range(len(questions)):
        position, bidders, observer = questions[row, 0], questions[row, 1], questions[row, 2]
        block = nodes.blocks[position]
        for column in range(seen.shape[1]):
            seen[row, column] = blocks.seen[block, column]
        seen[row, columns.rebids] = np.float32(rebids) / scales[columns.rebids]
        for steps in range(seats):
            seat = observer + steps - seats * (observer + steps >= seats)
            tokens, points = columns.tokens[steps], columns.points[steps]
            seen[row, tokens] = np.float32(nodes.tokens[position, seat]) / scales[tokens]
            seen[row, points] = np.float32(blocks.points[block, seat]) / scales[points]
            seen[row, columns.bidding[steps]] = (bidders >> seat) & 1
        held = nodes.tokens[position, observer]
        for bid in range(masks.shape[1]):
            masks[row, bid] = bid <= held
