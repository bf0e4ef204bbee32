"""Numbers written for reading, the same in every interface."""

import math
from datetime import datetime
from numbers import Real


def show(value: object, spec: str = "") -> str:
    """Write a cell with a Python format spec; with none, to four significant figures or more."""
    if value is None or (str(value) in ("NaT", "<NA>") and not isinstance(value, str)):
        return ""
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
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


def significant(size: float, figures: int) -> str:
    """A fixed format that gives numbers near `size` so many significant figures."""
    if not (math.isfinite(size) and size > 0):
        return ""
    return f",.{min(12, max(0, figures - 1 - math.floor(math.log10(size))))}f"
