"""A tree's splits in words."""

from collections.abc import Callable, Iterator
from decimal import Decimal

import numpy as np

from riskbench import Bins, Ints, Node, Train, listed
from riskbench_forest.kernels import BLANK_RIGHT
from riskbench_forest.trees import Tree


def number(value: float, digits: int = 7) -> str:
    text = np.format_float_positional(value, digits, fractional=False, trim="-")
    if abs(value) >= 10_000:  # A year reads wrongly with a thousands mark.
        text = f"{Decimal(text):,}"
    return text.replace("-", "−")


class Wording:
    """Conditions name only the levels and blanks that training rows bring to each node."""

    def __init__(self, tree: Tree, bins: Bins, train: Train) -> None:
        self.tree, self.bins, self.train, self.codes = tree, bins, train, bins.codes(train)

    def diagram(self, text: Callable[[int], str], most_levels: int = 4) -> Node:
        def drawn(node: int, rows: Ints, branch: str) -> Node:
            children = [drawn(*branch) for branch in self._branches(node, rows, most_levels)]
            return Node(text(node), children, branch)

        return drawn(0, np.arange(len(self.train)), "")

    def leaves(self) -> Iterator[tuple[int, str]]:
        """Each leaf, from left to right, with the conditions that lead to it."""

        def below(node: int, rows: Ints, path: dict[object, str]) -> Iterator[tuple[int, str]]:
            at = self.tree.feature[node]
            if at < 0:
                yield node, "; ".join(path.values()) or "All rows"
            for child, own, words in self._branches(node, rows, len(self.train)):
                # A condition replaces a looser one on the same factor or side of a number.
                factor = self.bins.columns.names[at] in self.train.factors
                kind = at if factor else (at, child - self.tree.left[node], self._cut(node) > 0)
                yield from below(child, own, path | {kind: words})

        return below(0, np.arange(len(self.train)), {})

    def _cut(self, node: int) -> int:
        return int(self.tree.rule[node] % BLANK_RIGHT)

    def _branches(self, node: int, rows: Ints, most: int) -> Iterator[tuple[int, Ints, str]]:
        if (at := self.tree.feature[node]) < 0:
            return
        name, rule = self.bins.columns.names[at], self.tree.rule[node]
        stump = Tree(np.int32([at, -1, -1]), np.int32([1, 0, 0]), np.int64([rule, 0, 0]))  # type: ignore[arg-type]
        sides = stump.leaves(self.codes.take(rows, axis=1), self.bins.factors) - 1
        for side in (0, 1):
            own = rows[sides == side]
            values = self.train.features[name].take(own)
            if values.dtype == "category":
                words = f"{name}: {listed(sorted(values.unique()), most) or 'other levels'}"
            elif cut := self._cut(node):
                words = f"{name} {'≤>'[side]} {number(self.bins.cuts[at][cut - 1])}"
                words += " or blank" * bool(values.isna().any())
            else:
                words = f"{name} is {('blank', 'given')[side]}"
            yield self.tree.left[node] + side, own, words
