"""Loops written once, run as plain Python on small work and as machine code on large work.

    @compiled
    def count_errors(y, predicted): ...

    count_errors.sized(len(y))(y, predicted)

`sized` takes the number of inner-loop steps the call will make. A loop is interpreted until its
calls add up to what its machine code would cost to get: little if that is stored, as installing
leaves it, and more if Numba must first compile it.

Both ways must give the same bits. So a loop adds in explicit loops (NumPy's `sum` and `dot` use
another order), takes `exp` and `log` from `math`, and widens narrow numbers as it loads them.
Call a loop with the same types every time, since each other set is compiled anew.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

lazy from mlcli.core import machine_code

WORTH_NUMBA = 1_500_000  # steps that take as long as importing it
WORTH_LOADING = 100_000  # and as loading one stored loop
# Compiling takes longer than this, but it is paid once, and interpreting in every run.
WORTH_COMPILING = 6_000_000

on_compile: list[Callable[[], None]] = []  # called once, before the first compile

_repeats: ContextVar[int] = ContextVar("repeats", default=1)
_forced: ContextVar[bool | None] = ContextVar("forced", default=None)
_new_helpers: list[Callable[..., Any]] = []
_lock = threading.Lock()


class CompiledLoop[**Arguments, Outcome]:
    numba_loaded = False

    def __init__(self, function: Callable[Arguments, Outcome]) -> None:
        self._function = function
        self._compiled: Callable[Arguments, Outcome] | None = None
        self._steps_taken, self._worth_it = 0.0, 0.0

    def sized(self, steps: float) -> Callable[Arguments, Outcome]:
        """The function to call for about `steps` inner-loop steps."""
        if (forced := _forced.get()) is not None:
            return self._machine_code() if forced else self._function
        expected = self._steps_taken + steps * _repeats.get()
        self._steps_taken += steps
        if self._compiled is None and expected <= (
            WORTH_LOADING if CompiledLoop.numba_loaded else WORTH_NUMBA
        ):
            return self._function
        machine_code = self._machine_code()
        if expected < self._worth_it:
            return self._function
        self._worth_it = 0
        return machine_code

    def _machine_code(self) -> Callable[Arguments, Outcome]:
        """Loaded, or else compiled, when it is first called."""
        with _lock:
            if self._compiled is None:
                store = machine_code.Store(self._function, _prepare_to_compile)
                self._worth_it = 0 if store.has_any() else WORTH_COMPILING
                self._compiled = machine_code.jit(self._function, store)
                CompiledLoop.numba_loaded = True
            return self._compiled


def _prepare_to_compile() -> None:
    while on_compile:
        on_compile.pop()()
    machine_code.define_prefetch(prefetch)
    while _new_helpers:
        machine_code.define_helper(_new_helpers.pop())


def prefetch(array: Any, place: int) -> None:
    """In a compiled loop, start to fetch an item that will soon be read. It may be out of range."""


def compiled[**Arguments, Outcome](
    function: Callable[Arguments, Outcome],
) -> CompiledLoop[Arguments, Outcome]:
    return CompiledLoop(function)


def helper[Function: Callable[..., Any]](function: Function) -> Function:
    """Mark a plain function that loops call. It may not allocate arrays."""
    _new_helpers.append(function)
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
