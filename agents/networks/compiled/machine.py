"""The instructions of a program, the registers that they are given, and the loop that carries them out.

An instruction is a kind, two sources and a target. The first registers hold the inputs and outputs of the
layer that is being worked out, the next ones the constants, and the rest are used again and again.
"""

import numpy as np

from bidzoo.agents.networks.compiled.lanes import LANES, OPERATIONS, TILE, operate, weigh
from bidzoo.envs.engine.jit import compiled
from bidzoo.support.arrays import Array

KINDS = {name: number for number, name in enumerate(OPERATIONS)}
COPY = KINDS["Identity"]
CONSTANT, OBSERVED, MASK, LAYER, TO_LAYER, FROM_LAYER, ANSWER = range(len(KINDS), len(KINDS) + 7)
_CACHE_LINE = 64  # bytes


@compiled("the networks")
def allocate(steps: Array, reserved: int) -> tuple[Array, int]:
    """The instructions that matter, with registers, and the number of registers.

    `steps` holds the kind and the two arguments of each step. For an operation they are the steps whose
    results it reads, and for TO_LAYER and ANSWER such a step and a place. `reserved` registers are not free.
    """
    last_read = np.full(len(steps), -1)
    for step in range(len(steps) - 1, -1, -1):
        kind, first, second = steps[step, 0], steps[step, 1], steps[step, 2]
        if kind in (LAYER, TO_LAYER, ANSWER):
            last_read[step] = step
        if last_read[step] >= 0 and (kind < CONSTANT or kind in (TO_LAYER, ANSWER)):
            last_read[first] = max(last_read[first], step)
            if kind < CONSTANT:
                last_read[second] = max(last_read[second], step)

    code, homes, spare = np.full((len(steps), 4), 0), np.full(len(steps), 0), np.full(len(steps), 0)
    length, spares, registers = 0, 0, reserved
    for step in range(len(steps)):
        kind, first, second, target = steps[step, 0], steps[step, 1], steps[step, 2], 0
        if kind == CONSTANT:
            homes[step] = first
        if kind == CONSTANT or last_read[step] < 0:
            continue
        if kind < CONSTANT or kind in (TO_LAYER, ANSWER):
            for source in (first, second if kind < CONSTANT else first):
                if last_read[source] == step and homes[source] >= reserved:
                    spare[spares], last_read[source] = homes[source], -1
                    spares += 1
            first, second = homes[first], homes[second] if kind < CONSTANT else second
        if kind in (TO_LAYER, ANSWER):
            kind, second, target = COPY if kind == TO_LAYER else kind, first, second
        elif kind != LAYER:
            if not spares:
                spare[0], spares, registers = registers, 1, registers + 1
            spares -= 1
            kind, target = COPY if kind == FROM_LAYER else kind, spare[spares]
            homes[step] = target
        code[length, 0], code[length, 1], code[length, 2], code[length, 3] = kind, first, second, target
        length += 1
    return code[:length], registers


@compiled("the networks")
def run(
    code: Array,
    size: int,
    fixed: Array,
    layers: Array,
    weights: Array,
    observations: Array,
    masks: Array,
    rows: Array,
    answers: Array,
) -> None:
    """Write these rows of `answers`. `fixed` fills the first of `size` registers."""
    memory = np.empty((size + 1) * LANES, np.float32)
    skipped = -np.int64(memory.ctypes.data) % _CACHE_LINE // 4
    registers = memory[skipped : skipped + size * LANES].reshape(size, LANES)
    for register in range(len(fixed)):
        for lane in range(LANES):
            registers[register, lane] = fixed[register]
    address, own = np.int64(registers.ctypes.data), np.empty(LANES, np.uint64)
    for begin in range(0, len(rows), LANES):
        count = min(LANES, len(rows) - begin)
        for lane in range(LANES):
            own[lane] = rows[begin + min(lane, count - 1)]
        for at in range(len(code)):
            kind, first, second, target = code[at, 0], code[at, 1], code[at, 2], code[at, 3]
            if kind < CONSTANT:
                operate(address, kind, first, second, target)
            elif kind == LAYER:
                inputs, outputs, start = layers[first, 0], layers[first, 1], layers[first, 2]
                for output in range(0, outputs, TILE):
                    tile = np.int64(weights.ctypes.data) + 4 * (start + output * inputs)
                    weigh(address, inputs, tile, inputs + output)
            elif kind == ANSWER:
                for lane in range(count):
                    answers[own[lane], np.uint64(target)] = registers[np.uint64(first), lane]
            elif kind == OBSERVED:
                for lane in range(LANES):
                    registers[np.uint64(target), lane] = observations[own[lane], np.uint64(first)]
            else:
                for lane in range(LANES):
                    registers[np.uint64(target), lane] = masks[own[lane], np.uint64(first)]
    registers[0, 0] = 0  # only this use keeps the memory from being freed while its address is at work
