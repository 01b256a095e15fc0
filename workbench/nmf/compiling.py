"""Numba's compiler, as the solver and the sampler use it."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def compiler(**options: Any) -> Callable[[Function], Function]:
    """A decorator that compiles on first use, and keeps the result on disk if there is anywhere to write it."""

    def compiled(function: Function) -> Function:
        try:
            return cast(Function, numba.njit(function, cache=True, error_model="numpy", **options))
        except RuntimeError:  # Numba found no folder for its cache
            return cast(Function, numba.njit(function, error_model="numpy", **options))

    return compiled
