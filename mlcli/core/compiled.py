"""Loops written once, run as plain Python on small work and compiled by Numba on large work.

    @compiled
    def count_errors(y, predicted): ...

    count_errors.sized(len(y))(y, predicted)

`sized` takes the number of inner-loop steps the call will make. Loading Numba costs about as much
as interpreting `WORTH_LOADING` of them, so a loop is interpreted until its calls add up to that.

Both ways must give the same bits. So a loop adds in explicit loops (NumPy's `sum` and `dot` use
another order), takes `exp` and `log` from `math`, and widens narrow numbers as it loads them.
"""

import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from importlib import import_module
from pathlib import Path
from types import FunctionType
from typing import Any, Generic, ParamSpec, TypeVar

from mlcli.core import process

Arguments = ParamSpec("Arguments")
Outcome = TypeVar("Outcome")
Function = TypeVar("Function", bound=Callable[..., Any])

WORTH_LOADING = 1_500_000
WORTH_COMPILING = 150_000  # once Numba is loaded, one more cached loop costs little
# Counting references to its arrays would cost a short helper more than its own work does.
HELPER_SETTINGS = {"error_model": "numpy", "_nrt": False, "forceinline": True}

_repeats: ContextVar[int] = ContextVar("repeats", default=1)
_forced: ContextVar[bool | None] = ContextVar("forced", default=None)
_unregistered_helpers: list[Callable[..., Any]] = []
_compiling = threading.Lock()


class CompiledLoop(Generic[Arguments, Outcome]):
    numba_loaded = False

    def __init__(self, function: Callable[Arguments, Outcome]) -> None:
        self._function = function
        self._compiled: Callable[Arguments, Outcome] | None = None
        self._steps_taken = 0.0

    def sized(self, steps: float) -> Callable[Arguments, Outcome]:
        """The function to call for about `steps` inner-loop steps."""
        compile_it = _forced.get()
        if compile_it is None:
            threshold = WORTH_COMPILING if CompiledLoop.numba_loaded else WORTH_LOADING
            expected = self._steps_taken + steps * _repeats.get()
            compile_it = self._compiled is not None or expected > threshold
            self._steps_taken += steps
        return self._compile() if compile_it else self._function

    def _compile(self) -> Callable[Arguments, Outcome]:
        with _compiling:
            if self._compiled is None:
                import numba
                from numba.extending import register_jitable

                if process.owned:
                    _skip_blas_probe()
                if not CompiledLoop.numba_loaded:
                    _define_prefetch()
                while _unregistered_helpers:
                    register_jitable(**HELPER_SETTINGS)(_unregistered_helpers.pop())
                settings = {"nogil": True, "error_model": "numpy"}
                try:
                    _stamp(self._function)
                    self._compiled = numba.njit(cache=True, **settings)(self._function)
                except (OSError, RuntimeError):  # nowhere to write the cache, which costs time only
                    self._compiled = numba.njit(**settings)(self._function)
                CompiledLoop.numba_loaded = True
            return self._compiled


def _stamp(function: Callable[..., Any]) -> None:
    """Numba's cache watches only a loop's own file, but names its entry after the loop. So put
    a checksum of the other files in that name, or changed helpers would go on running as before."""
    files = {__file__, *_files_called(function)} - {function.__code__.co_filename}
    checksum = zlib.crc32(b"".join(Path(file).read_bytes() for file in sorted(files)))
    function.__qualname__ = f"{function.__name__}_{checksum:08x}"


def _files_called(function: Callable[..., Any]) -> Iterator[str]:
    for name in function.__code__.co_names:
        if isinstance(called := function.__globals__.get(name), FunctionType):
            yield called.__code__.co_filename
            yield from _files_called(called)


def _skip_blas_probe() -> None:
    """Numba imports scipy.linalg, a quarter of its loading time, to see whether loops could call
    BLAS. Ours never do. Should these names change, only time is lost."""
    from numba.np import linalg

    def decline() -> None:
        raise ImportError

    probe, linalg.ensure_blas = getattr(linalg, "ensure_blas", None), decline
    import_module("numba.np.arraymath")
    linalg.ensure_blas = probe


def prefetch(array: Any, place: int) -> None:
    """In a compiled loop, start to fetch an item that will soon be read. It may be out of range."""


def _define_prefetch() -> None:
    from numba import types
    from numba.extending import intrinsic, overload

    ir = import_module("llvmlite.ir")

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, arguments[1:]), ir.IntType(8).as_pointer())
        flags = [ir.IntType(32)(flag) for flag in (0, 3, 1)]  # to read, into every cache, data
        kind = ir.FunctionType(ir.VoidType(), [each.type for each in (address, *flags)])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(hint, [address, *flags])

    instruction = intrinsic(lambda _, array, place: (types.void(array, types.intp), emit))
    define = overload(prefetch, jit_options=HELPER_SETTINGS, strict=False)
    define(lambda array, place: lambda array, place: instruction(array, place))


def compiled(function: Callable[Arguments, Outcome]) -> CompiledLoop[Arguments, Outcome]:
    return CompiledLoop(function)


def helper(function: Function) -> Function:
    """Mark a plain function that loops call. It may not allocate arrays."""
    _unregistered_helpers.append(function)
    return function


@contextmanager
def repeated(times: int) -> Iterator[None]:
    """Announce that the work inside comes `times` over, so that loops compile from the start."""
    token = _repeats.set(_repeats.get() * times)
    try:
        yield
    finally:
        _repeats.reset(token)


@contextmanager
def forced(*, compiled: bool) -> Iterator[None]:
    """Run every loop one way whatever its size, to check that the two agree."""
    token = _forced.set(compiled)
    try:
        yield
    finally:
        _forced.reset(token)
