"""Lets compiled code call a plain function, which is optimised only once it is inside a kernel.

Numba's own `register_jitable` optimises and assembles each function with all that it calls, and again
for each width of integer that it is given. For rules that call rules, that is most of a first compile.
"""

import functools
import gc
import inspect
from collections.abc import Callable
from typing import Any

from llvmlite import binding as llvm
from numba.core import codegen, compiler, types
from numba.core.registry import cpu_target
from numba.core.typing import templates
from numba.extending import lower_builtin

from bidzoo.envs.engine.indexing import RuleCompiler


def make_callable(function: Callable[..., Any], allocates: bool, apart: bool = False) -> None:
    """`apart` promises that no two arguments share memory."""
    parameters = inspect.signature(function)

    @functools.cache
    def lowered(arguments: tuple[Any, ...]) -> Any:
        return _lower(function, arguments, allocates, apart)

    class Typing(templates.AbstractTemplate):  # type: ignore[misc]
        key = function

        def generic(self, given: tuple[Any, ...], by_name: dict[str, Any]) -> Any:
            bound = parameters.bind(*given, **by_name)
            bound.apply_defaults()
            kinds = (
                kind if isinstance(kind, types.Type) else self.context.resolve_value_type(kind)
                for kind in bound.args
            )
            return lowered(tuple(map(_widened, kinds))).signature.replace(pysig=parameters)

    templates.infer_global(function, types.Function(Typing))

    @lower_builtin(function, types.VarArg(types.Any))  # type: ignore[attr-defined, untyped-decorator]
    def call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        callee = lowered(tuple(signature.args))
        context.add_linking_libs(_callers_first(callee.library))
        return context.call_internal(builder, callee.fndesc, callee.signature, values)


def _widened(kind: Any) -> Any:
    kind = types.unliteral(kind)  # type: ignore[attr-defined]
    return types.int64 if kind in types.signed_domain else kind


def _lower(function: Callable[..., Any], arguments: tuple[Any, ...], allocates: bool, apart: bool) -> Any:
    flags = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.nrt, flags.noalias, flags.error_model = allocates, apart, "numpy"
    typing, target = cpu_target.typing_context, cpu_target.target_context
    library = _Unlinked(target.codegen(), function.__qualname__)
    return compiler.compile_extra(typing, target, function, arguments, None, flags, {}, library, RuleCompiler)


class _Unlinked(codegen.JITCodeLibrary):  # type: ignore[misc]
    """One function's code, and a list of what it calls."""

    def finalize(self) -> None:
        self._finalized = True


def _callers_first(root: Any) -> list[Any]:
    """The linker takes only what is needed so far, so each library must come before those that it calls."""
    ordered: dict[Any, None] = {}

    def visit(library: Any) -> None:
        if library not in ordered:
            for callee in library._linking_libraries if isinstance(library, _Unlinked) else ():
                visit(callee)
            ordered[library] = None

    visit(root)
    return list(reversed(ordered))


class KernelCompiler(RuleCompiler):
    """Compiles an entry point that is made of rules."""

    def __init__(self, typing: Any, target: Any, library: None, *rest: Any) -> None:
        super().__init__(typing, target, _Kernel(target.codegen(), "kernel"), *rest)
        self.state.library.enable_object_caching()

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        collecting = gc.isenabled()
        gc.disable()  # the compiler keeps most of what it makes, so collections would only walk it
        try:
            return super().compile_extra(function)
        finally:
            if collecting:
                gc.enable()


class _Kernel(codegen.JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == llvm.Linkage.linkonce_odr:
                function.linkage = llvm.Linkage.internal  # so that a rule with one caller is inlined
                function.name += ".own"  # its arguments may change, so no other kernel may link to it
        # Rules loop over a few seats or cards. Unrolled or vectorised, they compile and run more slowly.
        tuning = llvm.create_pipeline_tuning_options(speed_level=2)
        tuning.loop_vectorization, tuning.loop_unrolling, tuning.slp_vectorization = False, False, True
        builder = llvm.create_pass_builder(self._codegen._tm, tuning)
        passes = builder.getModulePassManager()
        passes.add_refprune_pass()
        passes.run(self._final_module, builder)
