"""numba's compiler, less the work that kernels do not need. It makes machine code that is as fast."""

from functools import cache
from typing import Any

import llvmlite.binding as llvm
from numba.core import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher

# Kernels are plain loops. These passes serve closures, comprehensions and expressions over whole arrays.
_NEEDLESS_PASSES = ("inline_closure_likes", "inline_overloads", "nopython_rewrites")
# How numba's name starts for the function that unpacks Python's arguments.
_WRAPPER = "_ZN7cpython"


class _Library(JITCodeLibrary):
    _codegen: Any

    def _optimize_functions(self, module: Any) -> None:
        """Lightly, since the whole is optimised in full once its parts are linked."""
        module.data_layout = self._codegen._data_layout
        for function in module.functions:
            if not function.is_declaration:
                passes, builder = self._codegen._function_pass_manager(opt=1)
                passes.run(function, builder)


class _Part(_Library):
    """Code that is only linked into other kernels. It is optimised and turned into machine code with them."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _Whole(_Library):
    """A kernel that Python calls, with all that it calls itself."""

    def add_ir_module(self, module: Any) -> None:
        """The wrapper is long, and runs once a call, so optimising it gains little."""
        for function in module.functions:
            if function.name.startswith(_WRAPPER):
                function.attributes.add("noinline")
                function.attributes.add("optnone")
        super().add_ir_module(module)  # type: ignore[no-untyped-call]

    def _optimize_final_module(self) -> None:
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)

    def _get_module_for_linking(self) -> Any:
        """What numba stores beside the machine code, and reads at each start. Only the wrapper's name is needed."""
        [wrapper] = [function.name for function in self._final_module.functions if function.name.startswith(_WRAPPER)]
        return llvm.parse_assembly(f'define void @"{wrapper}"() {{ ret void }}')


class _Operator(types.Function):
    """numba tries all its ways to type `a + b` at each use, many times over. It remembers what gave a number."""

    def __init__(self, usual: types.Function, context: Any) -> None:
        super().__init__(usual.templates)
        self._context, self._signatures = context, dict[tuple[types.Type, ...], Any]()

    def get_call_type(self, _: Any, arguments: Any, keywords: Any) -> Any:
        if (signature := self._signatures.get(tuple(arguments))) is None:
            signature = super().get_call_type(self._context, arguments, keywords)
            if signature and isinstance(signature.return_type, types.Number | types.Boolean):
                self._signatures[tuple(arguments)] = signature
        return signature


class _Typing:
    """numba's typing context, with `_Operator`s for its own."""

    def __init__(self, context: Any) -> None:
        self._context = context

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def resolve_value_type(self, value: object) -> Any:
        found = self._context.resolve_value_type(value)
        return _operator(found, self._context) if getattr(value, "__module__", None) == "_operator" else found


_operator, _typing = cache(_Operator), cache(_Typing)


class _Compiler(Compiler):
    library_class: type[_Library] = _Whole

    def define_pipelines(self) -> Any:
        state = self.state
        state.typingctx = _typing(state.typingctx)
        state.targetctx = state.targetctx.subtarget(typing_context=state.typingctx)
        state.library = self.library_class(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        state.flags.no_compile = self.library_class is _Part
        [pipeline] = super().define_pipelines()  # type: ignore[no-untyped-call]
        pipeline.passes = [(step, about) for step, about in pipeline.passes if step.name() not in _NEEDLESS_PASSES]
        pipeline.finalize()
        return [pipeline]


class _PartCompiler(_Compiler):
    library_class = _Part


class ForPython(CPUDispatcher):
    def __init__(self, function: Any, options: dict[str, Any]) -> None:
        super().__init__(function, targetoptions=options, pipeline_class=_Compiler)

    def _compilation_chain_init_hook(self) -> None:
        """numba would search all installed packages for its extensions, of which kernels use none."""


class ForKernels(CPUDispatcher):
    def __init__(self, function: Any, options: dict[str, Any]) -> None:
        super().__init__(function, targetoptions=options | {"no_cpython_wrapper": True}, pipeline_class=_PartCompiler)

    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        """numba would compile it again for each constant that it is called with."""
        return super().get_call_template(tuple(map(types.unliteral, arguments)), keywords)

    def add_overload(self, compiled: Any) -> None:
        """Callers find the code by its entry point. It has none, so its descriptor stands in."""
        self.overloads[tuple(compiled.signature.args)] = compiled._replace(entry_point=compiled.fndesc)
        self.targetctx.insert_user_function(compiled.fndesc, compiled.fndesc, [compiled.library])
