"""Compile a loop with Numba, and keep its machine code between runs.

Numba's own cache cannot be filled by the build, watches only a loop's own file, and fails on a
damaged entry. This store takes its place. A file is named for all that its code depends on, so
one from another version or processor is never found, and one that is damaged is compiled again.
"""

import os
import pickle
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib import import_module
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
from numba.core import serialize
from numba.core.compiler import CompileResult
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys
from numba.extending import intrinsic, overload, register_jitable
from numba.misc.appdirs import user_cache_dir

BUILT = Path(__file__).with_name("built")
# Counting references to its arrays would cost a short helper more than its own work does.
HELPER_SETTINGS = {"error_model": "numpy", "_nrt": False, "forceinline": True}

files_used: list[Path] = []


class Store:
    """The machine code of one loop, for each set of argument types."""

    def __init__(self, loop: Callable[..., Any], before_compiling: Callable[[], None]) -> None:
        chosen = os.environ.get("NUMBA_CACHE_DIR")
        self._writable = [Path(chosen)] if chosen else [BUILT, Path(user_cache_dir("mlcli"))]
        self._readable = [BUILT, self._writable[-1]]
        self._before_compiling = before_compiling
        processor = cpu_target.target_context.codegen().magic_tuple()
        used = list(_sources(loop))
        files = {__file__, *(each for each in used if isinstance(each, str))}
        constants = [each for each in used if not isinstance(each, str)]
        sources = [Path(file).read_bytes() for file in sorted(files)]
        versions = numba.__version__, sys.implementation.cache_tag
        self._prefix = f"{loop.__name__}-{_digest((versions, processor, sources, constants))}"

    def has_any(self) -> bool:
        with suppress(OSError):
            return any(any(folder.glob(f"{self._prefix}-*")) for folder in self._readable)
        return False

    def load_overload(self, types: Any, context: Any) -> Any:
        """Numba calls this, and on None compiles the loop and calls `save_overload`."""
        rtsys.initialize(context)  # all that loading needs, in a third of the time of `refresh`
        for folder in self._readable:
            with suppress(OSError, zlib.error):  # which has a checksum
                file = folder / self._name(types)
                parts = pickle.loads(zlib.decompress(file.read_bytes()))
                files_used.append(file)
                return CompileResult._rebuild(context, *parts)
        self._before_compiling()
        return None

    def save_overload(self, types: Any, code: Any) -> None:
        packed = zlib.compress(serialize.dumps(code._reduce()))
        for folder in self._writable:
            with suppress(OSError):
                folder.mkdir(parents=True, exist_ok=True)
                file = folder / self._name(types)
                file.write_bytes(packed)
                files_used.append(file)
                return

    def _name(self, types: Any) -> str:
        return f"{self._prefix}-{_digest([str(each) for each in types])}"


def jit(loop: Callable[..., Any], store: Store) -> Any:
    dispatcher = numba.njit(nogil=True, error_model="numpy")(loop)
    dispatcher._cache = store
    return dispatcher


def _digest(value: object) -> str:
    return sha256(repr(value).encode()).hexdigest()[:12]


def _sources(function: Callable[..., Any]) -> Iterator[str | float]:
    """The files of a function and of all that it calls, and the constants that they use."""
    yield function.__code__.co_filename
    for name in function.__code__.co_names:
        if isinstance(value := function.__globals__.get(name), FunctionType):
            yield from _sources(value)
        elif isinstance(value, int | float):
            yield value


def define_helper(function: Callable[..., Any]) -> None:
    register_jitable(**HELPER_SETTINGS)(function)


@cache
def define_prefetch(prefetch: Callable[[Any, int], None]) -> None:
    ir, types = import_module("llvmlite.ir"), numba.types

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
