"""How hot loops become machine code."""

from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar, cast

import numba
import numpy as np
from numba.extending import intrinsic

P = ParamSpec("P")
R = TypeVar("R")


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile a function on first use. It runs without the GIL and is cached on disk."""
    compile_ = numba.njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
    return cast(Callable[P, R], compile_(function))


def _popcount(_context: Any, word: Any) -> Any:
    # LLVM turns a loop over ctpop into the widest population count that the CPU has.
    return numba.int64(word), lambda _context, builder, _signature, args: builder.ctpop(args[0])


popcount: Callable[[np.uint64], int] = intrinsic(_popcount)
