"""Net risk premium = Σ over covers of frequency × capped severity × (1 + large-loss loading)."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np
import pandas as pd
from pydantic import Field

from riskbench import (
    TASKS,
    Block,
    Choice,
    Context,
    Fitted,
    Floats,
    Model,
    ModelId,
    Options,
    Rows,
    Table,
    Train,
)


class FrequencySeverityOptions(Options):
    frequency: ModelId = Field("glm", description="The model of claim frequency.")
    severity: ModelId = Field("ridge", description="The model of claim size.")
    frequency_options: dict[str, Any] = Field(
        default_factory=dict, description="Options for the frequency model."
    )
    severity_options: dict[str, Any] = Field(
        default_factory=dict, description="Options for the severity model."
    )
    cap: float | None = Field(
        None,
        gt=0,
        description="The large-loss cap on a claim. By default, a quantile of each cover.",
    )
    large_share: float = Field(
        0.01, ge=0, le=0.2, description="Share of each cover's claims above the automatic cap."
    )
    fewest_claims: int = Field(
        50, ge=2, description="A cover with fewer claims gets one rate for everyone."
    )


@dataclass(frozen=True)
class FittedCover:
    frequency: Fitted
    severity: Fitted
    cap: float
    balance: float  # Makes frequency × severity add up to the capped losses.
    loading: float  # Losses above the cap over those below it.

    def capped(self, rows: Rows) -> Floats:
        per_claim = replace(rows, weight=np.ones(len(rows)))
        return self.balance * self.frequency.predict(rows) * self.severity.predict(per_claim)


@dataclass(frozen=True)
class FittedCovers:
    covers: dict[str, FittedCover]

    def predict(self, rows: Rows) -> Floats:
        return np.asarray(sum(self.breakdown(rows).values()))

    def breakdown(self, rows: Rows) -> dict[str, Floats]:
        parts = {name: cover.capped(rows) for name, cover in self.covers.items()}
        large = sum(parts[name] * cover.loading for name, cover in self.covers.items())
        return parts | {"Large-loss loading": np.asarray(large)}

    def explain(self, train: Train) -> Iterator[Block]:
        yield self._reconciliation(train)
        views, experience = {}, _experience(train)
        for name, cover in self.covers.items():
            frequency, severity = _parts(train, *experience[name], cover.cap)
            for part, fitted, rows in (
                ("frequency", cover.frequency, frequency),
                ("severity", cover.severity, severity),
            ):
                if explain := getattr(fitted, "explain", None):
                    views[f"{name}: {part}"] = list(explain(rows))
        if views:
            yield Choice("Part", views, printed=1)

    @property
    def rating_tables(self) -> Callable[[], list[Table]] | None:
        """Offered where every part is a table model or one flat rate."""
        parts = (part for c in self.covers.values() for part in (c.frequency, c.severity))
        return self._tables if all(getattr(p, "rating_tables", None) for p in parts) else None

    def _tables(self) -> list[Table]:
        loads = [(name, c.balance * (1 + c.loading)) for name, c in self.covers.items()]
        caption = (
            "For each cover multiply frequency, severity and this multiplier; then add them up."
        )
        tables = [
            Table("Covers", pd.DataFrame(loads, columns=["Cover", "Multiplier"]), caption=caption)
        ]
        for name, cover in self.covers.items():
            for part, fitted in (("frequency", cover.frequency), ("severity", cover.severity)):
                own = cast(Any, fitted).rating_tables()
                tables += [replace(table, title=f"{name} {part}: {table.title}") for table in own]
        return tables

    def _reconciliation(self, train: Train) -> Table:
        lines, experience = [], _experience(train)
        for name, cover in self.covers.items():
            amount, claims = experience[name]
            net = train.weight @ cover.capped(train.rows()) * (1 + cover.loading)
            lines.append((name, claims.sum(), amount.sum(), cover.cap, cover.loading, net))
        columns = [
            "Cover",
            "Claims",
            "Losses",
            "Cap on a claim",
            "Large-loss loading",
            "Net premium",
        ]
        frame = pd.DataFrame(lines, columns=columns)
        if len(frame) > 1:
            frame.loc[len(frame)] = {
                "Cover": "All covers",
                **frame[["Claims", "Losses", "Net premium"]].sum(),
            }
        return Table(
            "Net premium against losses, by cover",
            frame,
            caption="On the training rows. Losses above the cap are spread back over all of a "
            "cover's policies, in proportion to their capped cost.",
            formats=dict.fromkeys(columns, ",.0f") | {"Large-loss loading": "z.1%"},
            total_row=len(frame) > 1,
        )


class FrequencySeverity(Model[FrequencySeverityOptions]):
    id = "frequency-severity"
    label = "Frequency × severity"
    summary = "Claim frequency times capped claim size, cover by cover, with a large-loss loading."
    tasks = ("pure-premium",)
    options = FrequencySeverityOptions

    def fit(
        self, train: Train, options: FrequencySeverityOptions, context: Context
    ) -> FittedCovers:
        covers = {
            name: _fit_cover(train, amount, claims, options, context)
            for name, (amount, claims) in _experience(train).items()
            if claims.any()
        }
        return FittedCovers(covers)


def _fit_cover(
    train: Train,
    amount: Floats,
    claims: Floats,
    options: FrequencySeverityOptions,
    context: Context,
) -> FittedCover:
    sizes = amount[claims > 0] / claims[claims > 0]
    cap = options.cap or float(np.quantile(sizes, 1 - options.large_share))
    frequency, severity = _parts(train, amount, claims, cap)
    if claims.sum() < options.fewest_claims:
        models = context.fit("mean", frequency), context.fit("mean", severity)
    else:
        models = (
            context.fit(options.frequency, frequency, options.frequency_options),
            context.fit(options.severity, severity, options.severity_options),
        )
    capped = float(severity.weight @ severity.rate)
    cover = FittedCover(*models, cap, balance=1.0, loading=float(amount.sum()) / capped - 1)
    return replace(cover, balance=capped / float(train.weight @ cover.capped(train.rows())))


def _experience(train: Train) -> Mapping[str, tuple[Floats, Floats]]:
    """Each cover's amounts and claims. A nil claim is no claim; an amount is at least one."""
    counts = np.zeros(len(train)) if train.counts is None else train.counts
    covers = train.covers or {"Capped losses": (train.rate * train.weight, counts)}
    return {name: (a, np.where(a > 0, np.maximum(n, 1), 0)) for name, (a, n) in covers.items()}


def _parts(train: Train, amount: Floats, claims: Floats, cap: float) -> tuple[Train, Train]:
    plain, claimed = replace(train, counts=None, covers={}), np.flatnonzero(claims)
    frequency = replace(plain, task=TASKS["frequency"], rate=claims / train.weight)
    size = np.minimum(amount[claimed] / claims[claimed], cap)
    severity = replace(
        plain.take(claimed), task=TASKS["severity"], rate=size, weight=claims[claimed]
    )
    return frequency, severity
