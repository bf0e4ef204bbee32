"""Where the data are, and how to read them."""

from collections.abc import Callable
from pathlib import Path

from pydantic import Field

from riskbench.options import Options


class Source(Options):
    path: Path | None = Field(None, description="The data file.")
    text: str | None = Field(None, description="A pasted block, in place of a file.")
    sheet: str | None = Field(None, description="The sheet of a workbook.")
    range: str | None = Field(None, description="The cells to read, such as B4:L14.")

    def relocated(self, move: Callable[[Path], Path]) -> "Source":
        """The same source with `move` applied to every file it names."""
        return self.model_copy(update={"path": self.path and move(self.path)})
