"""The largest inputs that are read. Each is far above any real book."""

from riskbench.errors import UserError

ROWS = 50_000_000
COLUMNS = 5_000
LEVELS = 50_000
UNPACKED_BYTES = 2_000_000_000
SHEET_CELLS = 50_000_000
PERIODS = 2_400
TRIANGLE_CELLS = 50_000_000


def within(count: int, limit: int, what: str, advice: str) -> None:
    if count > limit:
        raise UserError(f"The limit is {limit:,} {what}, but there are {count:,}. {advice}")


def rows(count: int) -> None:
    within(count, ROWS, "rows", "Take a sample, or summarise the data.")


def columns(count: int) -> None:
    within(count, COLUMNS, "columns", "Remove those that are not needed.")
