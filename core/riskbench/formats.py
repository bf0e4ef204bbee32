"""Numbers written for reading, the same in every interface."""

import math
from numbers import Real


def show(value: object, spec: str = "") -> str:
    """Write a cell with a Python format spec; with none, to four significant figures or more."""
    if value is None:
        return ""
    if isinstance(value, bool) or not isinstance(value, Real):
        return str(value)
    number = float(value)
    if math.isnan(number):
        return ""
    if spec:
        return format(number, spec)
    if number.is_integer() or abs(number) >= 1000 or math.isinf(number):
        return f"{number:,.0f}"
    return f"{number:#.4g}".rstrip(".")
