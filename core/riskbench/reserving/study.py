"""A comparison of reserving methods."""

from dataclasses import replace

from pydantic import Field

from riskbench.contenders import Contender, enter
from riskbench.errors import require
from riskbench.options import Options
from riskbench.plugins.registry import registry
from riskbench.reserving.judgement import Judgement
from riskbench.reserving.tails import Tail
from riskbench.study import BaseStudy
from riskbench.triangles.layout import Layout
from riskbench.triangles.triangles import Triangles


class BackTest(Options):
    cuts: int = Field(
        4, ge=0, le=60, title="Cut-offs", description="How many times to cut back and refit."
    )
    judgement: bool = Field(
        False,
        title="Include overrides",
        description="Apply exclusions and overrides there too. Made with hindsight, they flatter.",
    )


class ReservingStudy(BaseStudy):
    layout: Layout = Layout()
    tail: Tail = Tail()
    back_test: BackTest = BackTest()
    judgement: Judgement = Judgement()

    def contenders(self, triangles: Triangles | None = None) -> dict[str, Contender]:
        """Given `triangles`, methods that were not asked for and lack their data stay out."""
        entered = enter(
            self.models or _defaults(), registry().reserving_methods, "reserving method"
        )
        for selection in self.judgement.selections:
            require(selection.method, entered, "contender (in judgement.selections) called")
        if triangles is None:
            return entered
        kept = [n for n in entered if self.insists_on(n) or not lacks(entered[n], triangles)]
        return {
            name: replace(c, members=tuple(member for member in c.members if member in kept))
            for name, c in entered.items()
            if name in kept
        }

    def insists_on(self, name: str) -> bool:
        """Whether the user asked for a contender, so that its not suiting the data is a failure."""
        defaults = _defaults()
        # Setting one option writes out all the defaults, which is not asking for each.
        return name in self.models and not (name in defaults and self.models.keys() >= {*defaults})


def lacks(contender: Contender, triangles: Triangles) -> str:
    method = registry().reserving_method(contender.id)
    return method.lacks(triangles, method.options.parse(contender.options))


def _defaults() -> dict[str, dict[str, object]]:
    methods = registry().reserving_methods
    chosen: dict[str, dict[str, object]] = {id: {} for id in methods if methods[id].default}
    return {name: {} for name in enter(chosen, methods)}
