"""A comparison of reserving methods."""

from riskbench.contenders import Contender, enter
from riskbench.plugins.registry import registry
from riskbench.study import BaseStudy
from riskbench.triangles.layout import Layout


class ReservingStudy(BaseStudy):
    layout: Layout = Layout()

    def contenders(self) -> dict[str, Contender]:
        methods = registry().reserving_methods
        defaults = {id: {} for id, method in methods.items() if method.default}
        return enter(self.models or defaults, methods, "reserving method")
