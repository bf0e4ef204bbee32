"""Formulas for filters and derived columns. They are parsed and walked, never run as code."""

import ast
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import numpy as np
import pandas as pd

from riskbench.arrays import Bools
from riskbench.data.dataset import closest
from riskbench.data.functions import FUNCTIONS, among, compared, number, truth
from riskbench.errors import UserError, require

LONGEST = 200_000
TOKENS = re.compile(
    r"""("[^"]*"|'[^']*')|`([^`]*)`|(<>|(?<![<>=!])=(?!=)|\^|\b(?:AND|OR|NOT|IN)\b)"""
)
SPELLINGS = {"<>": "!=", "=": "==", "^": "**"}
ARITHMETIC: dict[type, Callable[..., Any]] = {
    ast.Add: np.add, ast.Sub: np.subtract, ast.Mult: np.multiply, ast.Div: np.divide,
    ast.Pow: np.power, ast.Mod: np.mod, ast.FloorDiv: np.floor_divide,
    ast.USub: np.negative, ast.UAdd: np.positive,
}  # fmt: skip
COMPARISONS: dict[type, Callable[..., Any]] = {
    ast.Eq: operator.eq, ast.NotEq: operator.ne, ast.Lt: operator.lt, ast.LtE: operator.le,
    ast.Gt: operator.gt, ast.GtE: operator.ge,
}  # fmt: skip


@dataclass(frozen=True)
class Formula:
    text: str
    setting: str

    @cached_property
    def _tree(self) -> ast.expr:
        def python(token: re.Match[str]) -> str:
            if token[2] is not None:  # Any name, as one that Python can parse.
                return f" _q{token[2].encode().hex()}_ "
            return token[1] or SPELLINGS.get(token[3], token[3].lower())

        try:
            if len(self.text) > LONGEST:
                raise SyntaxError
            return ast.parse(f"({TOKENS.sub(python, self.text)}\n)", mode="eval").body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            raise self._refusal(
                "It cannot be parsed. Put text in quotes, and a name with spaces in `backticks`."
            ) from None

    def columns(self, frame: pd.DataFrame) -> frozenset[str]:
        """The columns of `frame` that it uses."""
        nodes = list(ast.walk(self._tree))
        called = [node.func for node in nodes if isinstance(node, ast.Call)]
        names = [node for node in nodes if isinstance(node, ast.Name) and node not in called]
        return frozenset(_name(node, frame) for node in names) & set(frame.columns)

    def column(self, frame: pd.DataFrame) -> "pd.Series[Any]":
        values = self._values(frame)
        if values.dtype.kind in "fiub":
            return values.astype(float).replace([np.inf, -np.inf], np.nan)
        return values if values.dtype.kind == "M" else values.astype("str").astype("category")

    def condition(self, frame: pd.DataFrame) -> Bools:
        """Where it is true. A comparison with a blank is not."""
        values = self._values(frame)
        if values.dtype.kind != "b":
            raise self._refusal("A filter must be a condition, such as Age >= 18.")
        return values.to_numpy(dtype=bool, na_value=False)

    def _values(self, frame: pd.DataFrame) -> "pd.Series[Any]":
        tree = self._tree
        try:
            with np.errstate(all="ignore"):
                return pd.Series(_Walk(frame).value(tree), index=frame.index)
        except UserError as error:
            raise self._refusal(str(error)) from None
        except (TypeError, ValueError, AttributeError, OverflowError, RecursionError):
            raise self._refusal("An operator or function has the wrong kind of values.") from None

    def _refusal(self, why: str) -> UserError:
        return UserError(f"{self.setting}: {self.text[:200]} cannot be worked out. {why}")


def _name(node: ast.Name, frame: pd.DataFrame) -> str:
    quoted = re.fullmatch(r"_q((?:[0-9a-f]{2})*)_", node.id)
    return closest(bytes.fromhex(quoted[1]).decode(errors="replace") if quoted else node.id, frame)


@dataclass(frozen=True)
class _Walk:
    frame: pd.DataFrame

    def value(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(value=str() | int() | float() as value):
                constant = value if isinstance(value, str | bool) else float(value)
                return pd.Series(constant, index=self.frame.index)
            case ast.Name():
                return self.frame[require(_name(node, self.frame), list(self.frame), "column")]
            case ast.UnaryOp(op=ast.Not()):
                return ~truth(self.value(node.operand))
            case ast.UnaryOp() if type(node.op) in ARITHMETIC:
                return ARITHMETIC[type(node.op)](number(self.value(node.operand)))
            case ast.BinOp() if type(node.op) in ARITHMETIC:
                return self._arithmetic(node)
            case ast.BoolOp():
                join = operator.and_ if isinstance(node.op, ast.And) else operator.or_
                return reduce(join, (truth(self.value(part)) for part in node.values))
            case ast.Compare():
                pairs = zip(
                    [node.left, *node.comparators], node.ops, node.comparators, strict=False
                )
                return reduce(operator.and_, (self._compare(*pair) for pair in pairs))
            case ast.Call(func=ast.Name(id=name), keywords=[]):
                function = FUNCTIONS[require(name.lower(), FUNCTIONS, "function")]
                return function(*map(self._argument, node.args))
        raise UserError("It may hold only columns, numbers, text, operators and functions.")

    def _argument(self, node: ast.expr) -> Any:
        listing = isinstance(node, ast.List | ast.Tuple | ast.Dict)
        return ast.literal_eval(node) if listing else self.value(node)

    def _arithmetic(self, node: ast.BinOp) -> Any:
        left, right = self.value(node.left), self.value(node.right)
        if isinstance(node.op, ast.Sub) and left.dtype.kind == right.dtype.kind == "M":
            return (left - right) / pd.Timedelta(days=1)
        return ARITHMETIC[type(node.op)](number(left), number(right))

    def _compare(self, left: ast.expr, op: ast.cmpop, right: ast.expr) -> Any:
        if isinstance(op, ast.In | ast.NotIn):
            members = ast.literal_eval(right)
            found = among(
                self.value(left), members if isinstance(members, list | tuple | set) else [members]
            )
            return found if isinstance(op, ast.In) else ~found
        if type(op) not in COMPARISONS:
            raise UserError("Compare with ==, !=, <, <=, >, >= or in.")
        return compared(COMPARISONS[type(op)], self.value(left), self.value(right))
