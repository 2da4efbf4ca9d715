"""How kernels are compiled and cached."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])


class _QuickCache(FunctionCache):  # type: ignore[misc]
    """Numba readies its whole compiler before it looks in its cache, which takes half a second.

    Compiled code needs only the runtime. On a miss, the compiler readies itself.
    """

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def kernel(function: Function) -> Function:
    """Compile on first use, cache the result on disk, and release the GIL while it runs."""
    compiled = njit(nogil=True, error_model="numpy")(function)
    compiled._cache = _QuickCache(function)
    return cast(Function, compiled)
