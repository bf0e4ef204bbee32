"""How loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

from riskbench import Floats

F = TypeVar("F", bound=Callable[..., Any])


def compiled(function: F) -> F:
    jit = numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract", "reassoc"})
    return cast(F, jit(function))


def frozen(numbers: Floats) -> Floats:
    """A read-only view, so that one compiled signature serves mapped and ordinary arrays."""
    view = np.ascontiguousarray(numbers, float).view()
    view.setflags(write=False)
    return view
