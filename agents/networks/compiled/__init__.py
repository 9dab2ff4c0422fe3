"""Runs the graphs that bidzoo writes, whose hundreds of small nodes make onnxruntime slow.

A graph becomes a list of instructions on single numbers, in which moving numbers about costs nothing. A loop,
compiled once for all graphs, carries out each instruction for 32 rows at once, within the processor's cache.
A row's answer does not depend on the other rows, to the last bit.
"""

from bidzoo.agents.networks.compiled.translation import Program, translate, translated

__all__ = ["Program", "translate", "translated"]
