"""Compiles the package's own rules without the test for an index that counts from the end.

Those tests were up to a fifth of a step. A plug-in's rules keep them, and so keep Python's meaning.
"""

from typing import Any

from numba.core import compiler, compiler_machinery, ir, typed_passes, types

_NEVER_FROM_THE_END = "bidzoo.envs."  # with NUMBA_BOUNDSCHECK=1, a rule there that breaks this raises


@compiler_machinery.register_pass(mutates_CFG=False, analysis_only=False)
class _UnsignedIndices(compiler_machinery.FunctionPass):  # type: ignore[misc]
    """Numba casts an index to the type that the signature names, and does not test an unsigned one."""

    _name = "bidzoo_unsigned_indices"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for step, signature in list(state.calltypes.items()):
            indexes = isinstance(step, ir.SetItem) or (isinstance(step, ir.Expr) and step.op == "getitem")
            if indexes and isinstance(signature.args[0], types.Array):
                array, index, *value = signature.args
                del state.calltypes[step]
                state.calltypes[step] = signature.replace(args=(array, _unsigned(index), *value))
        return True


def _unsigned(index: Any) -> Any:
    if isinstance(index, types.BaseTuple):  # type: ignore[attr-defined]
        return types.BaseTuple.from_types([_unsigned(each) for each in index])  # type: ignore[attr-defined]
    return types.uintp if isinstance(index, types.Integer) else index


class RuleCompiler(compiler.Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        (passes,) = super().define_pipelines()
        if self.state.func_id.modname.startswith(_NEVER_FROM_THE_END):
            passes.add_pass_after(_UnsignedIndices, typed_passes.NopythonTypeInference)
            passes.finalize()
        return [passes]
