"""Compiling kernels with numba, and loading them quickly.

Only this module and `kernel_compiler` reach into numba, and `pyproject.toml` pins it for them.
"""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property, update_wrapper
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, TypeVar, cast

import numpy as np
from llvmlite.binding import add_symbol
from numba.core import types
from numba.core.caching import CompileResultCacheImpl, FunctionCache
from numba.core.runtime._nrt_python import c_helpers

from shallowcode.learn.kernel_compiler import ForKernels, ForPython

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile with numba, and keep the machine code on disk if some folder can be written."""
    return cast(F, Kernel(function, makes_arrays=True))


def light_kernel(function: F) -> F:
    """A kernel that makes no array, and so counts no references. That makes a call with many arrays nearly free."""
    return cast(F, Kernel(function, makes_arrays=False))


class Kernel:
    """It is compiled in one way for Python to call, and in a cheaper way for other kernels."""

    def __init__(self, function: Callable[..., Any], *, makes_arrays: bool) -> None:
        update_wrapper(self, function)
        self.py_func = function
        self._options = {"nopython": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": makes_arrays}

    def __call__(self, *arguments: object) -> Any:
        return self._for_python(*arguments)

    @cached_property
    def _for_python(self) -> ForPython:
        dispatcher = ForPython(self.py_func, self._options)
        with suppress(RuntimeError):  # No folder can be written.
            dispatcher._cache = _Cache(self)  # type: ignore[attr-defined]
        return dispatcher

    @cached_property
    def _numba_type_(self) -> types.Dispatcher:
        """What numba takes it for within another kernel. That holds its dispatcher only weakly."""
        self._for_kernels = ForKernels(self.py_func, self._options)
        return types.Dispatcher(self._for_kernels)

    @cached_property
    def digest(self) -> bytes:
        """Of its code, with the constants and kernels that it names. numba alone misses those of other files."""
        essence = _compiler_digest(), self._options, _essence(self.py_func.__code__, self.py_func.__globals__)
        return hashlib.sha256(repr(essence).encode()).digest()


@cache
def _compiler_digest() -> bytes:
    return hashlib.sha256(Path(__file__).with_name("kernel_compiler.py").read_bytes()).digest()


def _essence(value: object, names: dict[str, Any], attributes: tuple[str, ...] = ()) -> object:
    """As much of something that a kernel uses as could change its machine code."""
    if isinstance(value, CodeType):
        used = (*value.co_consts, *(names[name] for name in value.co_names if name in names))
        return value.co_code, value.co_names, [_essence(each, names, value.co_names) for each in used]
    if isinstance(value, Kernel):
        return value.digest
    if isinstance(value, ModuleType) and value.__name__.startswith("shallowcode."):
        return [_essence(vars(value)[name], names) for name in attributes if name in vars(value)]
    if isinstance(value, np.ndarray):
        return value.tobytes()
    if isinstance(value, int | float | str | tuple | np.generic):
        return value
    return getattr(value, "_fields", None)


class _Contents(CompileResultCacheImpl):
    def reduce(self, compiled: Any) -> Any:
        """Without the empty environments of numba's own functions. Loading those would import its compiler."""
        *rest, environments = compiled._reduce()
        return (*rest, tuple(environment for environment in environments if environment.consts))


class _Cache(FunctionCache):
    _impl_class = _Contents

    def __init__(self, kernel: Kernel) -> None:
        super().__init__(kernel.py_func)  # type: ignore[no-untyped-call]
        self._cache_file._source_stamp = kernel.digest

    def load_overload(self, signature: object, context: Any) -> Any:
        """numba's own first imports all of its compiler, which takes half a second."""
        _name_runtime()
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)  # type: ignore[no-untyped-call]


@cache
def _name_runtime() -> None:
    """Tell the linker of numba's C functions for arrays. numba's own way also compiles, which maps 30 MB of LLVM."""
    for name, address in c_helpers.items():
        add_symbol(name if name.startswith("_") else f"NRT_{name}", address)
