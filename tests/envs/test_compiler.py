"""What the engine takes from Numba's private side, where a change would lose speed and raise no error."""

import re

import numba
import numpy as np
import pytest

from bidzoo.envs import make_game
from bidzoo.envs.engine import cache, indexing, linking
from bidzoo.envs.engine.asking import clockwise, steps_between
from bidzoo.envs.engine.jit import rule, unaliased_rule
from bidzoo.envs.engine.owners import see_owners
from bidzoo.envs.engine.prefetch import prefetch

compiled_only = pytest.mark.skipif(numba.config.DISABLE_JIT or numba.config.BOUNDSCHECK, reason="other code")


@pytest.mark.parametrize(
    "kind",
    [
        indexing.RuleCompiler,
        linking._Unlinked,
        linking._Kernel,
        cache._CheckedFiles,
        cache._ReadOnlyLocator,
        cache.KernelCache,
    ],
)
def test_each_method_that_we_replace_is_still_numbas(kind):
    replaced = {name for name, value in vars(kind).items() if callable(value)}
    assert replaced
    assert replaced <= set(dir(kind.__base__))


def optimised(function, *arguments):
    """The answer of a kernel, and its code without the wrapper that Python calls."""
    kernel = numba.njit(pipeline_class=linking.KernelCompiler, _nrt=False, no_cfunc_wrapper=True)(function)
    answer, module = kernel(*arguments), kernel.inspect_llvm(kernel.signatures[0])
    bodies = re.findall(r"^define .*?^}", module, re.DOTALL | re.MULTILINE)
    return answer, [body for body in bodies if "@_ZN7cpython" not in body.splitlines()[0]]


@compiled_only
def test_a_rule_is_compiled_into_its_kernel_and_its_loop_stays_a_loop():
    @rule
    def product(numbers):
        total = 1
        for number in numbers:
            total *= number
        return total

    answer, (body,) = optimised(lambda numbers: product(numbers), np.arange(1, 6))
    assert answer == 120
    assert body.count(" = mul ") == 1


@compiled_only
@pytest.mark.parametrize(("decorate", "loads"), [(rule, 2), (unaliased_rule, 1)])
def test_an_unaliased_rule_does_not_read_again_after_a_write(decorate, loads):
    @decorate
    def square(source, target):
        first = source[0]
        target[0] = 0
        return first * source[0]

    answer, (body,) = optimised(lambda source, target: square(source, target), np.full(1, 3), np.full(1, 1))
    assert answer == 9
    assert body.count(" = load ") == loads


@compiled_only
@pytest.mark.parametrize(("module", "answer"), [("plug_in.rules", 5), ("bidzoo.envs.game", 1)])
def test_only_a_plug_ins_index_counts_from_the_end(module, answer):
    def pick(numbers, index):
        return numbers[index]

    pick.__module__ = module
    rule(pick)
    assert optimised(lambda numbers, index: pick(numbers, index), np.arange(6)[2:], -1)[0] == answer


@compiled_only
def test_a_prefetch_reaches_the_processor_and_may_point_past_the_end():
    _, (body,) = optimised(lambda rows: prefetch(rows, 10**9, 128), np.zeros((2, 8)))
    assert "@llvm.prefetch" in body


@numba.njit
def compiled_see_owners(owners, count, seat, players, seen):
    see_owners(owners, count, seat, players, seen)


@pytest.mark.parametrize("count", [1, 15, 16, 17, 51])
def test_owners_are_seen_alike_by_vector_code_and_plain_python(count):
    rng = np.random.default_rng(count)
    for players in range(2, 7):
        for seat in range(players):
            owners = rng.integers(-1, players, 60, np.int8)
            expected = owners[:count, None] == (seat + np.arange(players)) % players
            for see in (see_owners, compiled_see_owners):
                see(owners, count, seat, players, seen := np.zeros(count * players + 20, np.float32))
                assert seen.tolist() == [*expected.flat, *[0] * 20]


@numba.njit
def there_and_back(rules, seat, steps):
    other = (seat, clockwise(rules[0], seat, steps))[min(steps, 1)]  # the two must be of one type
    return other, steps_between(rules[0], seat, other)


@pytest.mark.parametrize("players", range(2, 7))
def test_seats_go_round_as_plain_integers(players):
    rules = make_game("paper_auction", players=players).rules
    for seat, steps in np.ndindex(players, players + 1):
        assert there_and_back(rules, seat, steps) == ((seat + steps) % players, steps % players)
