"""Kernels compiled by numba: their decorator, and a logarithm and an exponential for them.

numba is slow to import, so that waits until the first kernel runs. In float32 the logarithm and
the exponential take steps that, unlike those of `math`, a compiler can vectorise.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import partial, update_wrapper
from typing import Any, ClassVar, TypeVar, cast

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])


class _Kernel:
    """A function that is compiled, or read from numba's cache, at its first call.

    That cache can fail in many ways, in any kernel that this one calls: no writable folder, a full
    disk, an empty index. After one failure, this process compiles every kernel without it.
    """

    _uses_cache: ClassVar[bool] = True

    def __init__(self, function: Callable[..., Any], fastmath: bool) -> None:
        self._function = function
        self._fastmath = fastmath or {"contract"}
        self._dispatchers: dict[bool, Any] = {}  # by whether they use the cache
        update_wrapper(self, function)

    def __call__(self, *arguments: Any) -> Any:
        if _Kernel._uses_cache:
            try:
                return self._dispatcher(True)(*arguments)
            except MemoryError:
                raise
            except Exception:  # A fault of the kernel itself is raised again below.
                _Kernel._uses_cache = False
        return self._dispatcher(False)(*arguments)

    def _dispatcher(self, cache: bool) -> Any:
        if cache not in self._dispatchers:
            from numba import njit, typeof
            from numba.extending import typeof_impl

            # This lets one kernel call another.
            typeof_impl.register(_Kernel, lambda k, _: typeof(k._dispatcher(_Kernel._uses_cache)))
            jit = partial(njit, nogil=True, error_model="numpy", fastmath=self._fastmath)
            if not cache:
                with suppress(Exception):  # This resets its index, for the next process.
                    jit(cache=True)(self._function).recompile()
            self._dispatchers[cache] = jit(cache=cache)(self._function)
        return self._dispatchers[cache]


def compiled(fastmath: bool = False) -> Callable[[Function], Function]:
    """Compile a function that releases the interpreter's lock, and keep its code on disk.

    It may fuse a multiplication with an addition, and with `fastmath` it may also reorder sums.
    """

    def decorate(function: Function) -> Function:
        return cast(Function, _Kernel(function, fastmath))

    return decorate


# Bare numbers would be float64, and would halve the width of every vector that they touch.
_ONE, _TWO, _HALF, _ROOT_2 = map(np.float32, (1, 2, 0.5, math.sqrt(2)))
_LOG_2, _OVER_LOG_2 = map(np.float32, (math.log(2), 1 / math.log(2)))
_THIRD, _FIFTH, _SEVENTH, _NINTH = map(np.float32, (1 / 3, 1 / 5, 1 / 7, 1 / 9))
_SIXTH, _24TH, _120TH, _720TH = map(np.float32, (1 / 6, 1 / 24, 1 / 120, 1 / 720))
_MANTISSA_BITS, _EXPONENT_OF_ONE = 23, 127


@compiled()
def log1p(x: Any) -> Any:
    """log(1 + x) for x ≥ 0.

    Write 1 + x = 2ᵏ·(1 + s)/(1 − s) with |s| < 0.172. The logarithm is k·log 2 + 2·artanh(s), and
    five terms of artanh's series reach float32's precision.
    """
    if not isinstance(x, np.float32):
        return math.log1p(x)
    exponent = np.int32(np.float32((_ONE + x) * _ROOT_2).view(np.int32) >> _MANTISSA_BITS)
    power = np.int32(exponent << _MANTISSA_BITS).view(np.float32)
    k = np.float32(np.int32(exponent - _EXPONENT_OF_ONE))
    s = (x - (power - _ONE)) / (x + (power + _ONE))
    z = s * s
    return k * _LOG_2 + _TWO * s * (
        _ONE + z * (_THIRD + z * (_FIFTH + z * (_SEVENTH + z * _NINTH)))
    )


@compiled()
def below_log1p(x: Any) -> Any:
    """A cheaper value that never exceeds log(1 + x) for x ≥ 0, and is close to it up to about 1.

    log(1 + x) = 2·artanh(s) for s = x/(2 + x), and every term of artanh's series is positive.
    """
    s = x / (_TWO + x)
    z = s * s
    return _TWO * s * (_ONE + z * (_THIRD + z * _FIFTH))


@compiled()
def exp(x: Any) -> Any:
    """eˣ for −87 < x ≤ 0.

    Write x = k·log 2 + r with |r| < 0.347. Then eˣ = 2ᵏ·eʳ, and seven terms of its series will do.
    """
    if not isinstance(x, np.float32):
        return math.exp(x)
    k = np.int32(x * _OVER_LOG_2 - _HALF)
    r = x - np.float32(k) * _LOG_2
    power = np.int32(np.int32(k + _EXPONENT_OF_ONE) << _MANTISSA_BITS).view(np.float32)
    tail = _SIXTH + r * (_24TH + r * (_120TH + r * _720TH))
    return power * (_ONE + r * (_ONE + r * (_HALF + r * tail)))
