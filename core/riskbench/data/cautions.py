"""What a user should know about a book before trusting a fit, with the edits that would help."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from riskbench.blocks import Action
from riskbench.counting import distinct, duplicates, is_whole, level_rows
from riskbench.data.dataset import Dataset
from riskbench.data.features import Screened
from riskbench.data.names import CODE, IDENTIFIER, POLICY, suggests
from riskbench.data.roles import Roles
from riskbench.data.source import setting
from riskbench.data.table import line_list
from riskbench.data.threads import each
from riskbench.errors import listed
from riskbench.formats import show
from riskbench.tasks import Task

Caution = tuple[str, Sequence[Action]]
MANY_LEVELS, THIN_ROWS, FEW_CLAIMS = 100, 5, 50


def cautions(
    dataset: Dataset, task: Task, roles: Roles, screen: Screened, policy: str | None
) -> dict[str, Sequence[Action]]:
    """`policy` is the identifier that repeats, if one does."""
    return dict([
        *_leaks(screen),
        *_repeats(dataset, roles, screen, policy),
        *_outcomes(dataset, task, roles),
        *_features(dataset.frame, screen.features),
    ])  # fmt: skip


def repeated_policy(frame: pd.DataFrame, identifiers: Sequence[str]) -> str | None:
    """The identifier that stands on several rows, as a policy does over its years."""
    likely = [name for name in identifiers if suggests(name, POLICY)]
    likely = likely or [name for name in identifiers if suggests(name, IDENTIFIER)]
    return next((name for name in likely if distinct(frame[name]) < frame[name].count()), None)


def _leaks(screen: Screened) -> Iterator[Caution]:
    for kept in (False, True):
        leaks = {
            n: why for n, why in sorted(screen.leaks.items()) if (n in screen.features) == kept
        }
        if leaks and kept:
            yield (
                f"The features include {listed(leaks, 30)}, which would not be known in advance. "
                "The scores will flatter every model.",
                [
                    Action(f"Leave out {name}", ("roles", "ignore"), name, append=True)
                    for name in leaks
                ],
            )
        elif leaks:
            yield (
                f"Left out for giving the target away: {listed(leaks, 30)}.",
                [],
            )
    if not screen.features:
        yield "No column can serve as a feature, so models can predict only the mean.", []


def _repeats(
    dataset: Dataset, roles: Roles, screen: Screened, policy: str | None
) -> Iterator[Caution]:
    frame = dataset.frame
    if policy and not roles.group:
        yield (
            f"{policy} repeats: {len(frame):,} rows hold {distinct(frame[policy]):,} values. Group "
            f'by it (--group "{policy}"), or models will be judged on policies they have seen.',
            [Action(f"Keep each {policy} together", ("roles", "group"), policy)],
        )
    # Like risks give like rows, so with no identifier only a row full of detail is suspect.
    detailed = not any(suggests(name, IDENTIFIER) for name in screen.identifiers)
    detailed = detailed and frame.iloc[:2000].duplicated().mean() < 0.5
    if (policy or detailed) and (again := duplicates(frame)).any():
        yield (
            f"{again.sum():,} of the rows repeat an earlier one in every column: "
            f"{line_list(dataset.lines[again])}. They may be duplicates.",
            [setting("Drop the duplicates", "drop_duplicates", True)],
        )


def _outcomes(dataset: Dataset, task: Task, roles: Roles) -> Iterator[Caution]:
    frame, target = dataset.frame, dataset.frame[roles.target]
    if task.id == "regression":
        return
    if roles.exposure and 0 < (long := frame[roles.exposure] > 1.01).mean() < 0.02:
        name = roles.exposure
        yield (
            f"{name} is nearly always at most 1, but reaches {show(frame[name].max())} and is "
            f"above 1 on {line_list(dataset.lines[long])}.",
            [Action(f"Cap {name} at 1", ("source", "caps", name), 1)],
        )
    if task.id == "frequency" and not is_whole(target):
        yield f"{roles.target} is not always a whole number. Frequency expects claim counts.", []
    if (claims := int((target > 0).sum())) < FEW_CLAIMS:
        yield f"Only {claims} rows have claims, which is too few to tell models apart.", []
    elif task.id in ("severity", "pure-premium") and (share := target.max() / target.sum()) > 0.05:
        limit = float(f"{target[target > 0].quantile(0.995):.2g}")
        yield (
            f"The largest row holds {share:.0%} of {roles.target}, so it can decide a comparison. "
            "Consider a cap.",
            [Action(f"Cap at {show(limit)}", ("source", "caps", roles.target), limit)],
        )
    if roles.counts and (uncounted := (frame[roles.counts] == 0) & (target > 0)).any():
        lines = line_list(dataset.lines[uncounted])
        yield f"{roles.target} is above zero with no {roles.counts} on {lines}.", []
    if roles.premium and (unpriced := ~(frame[roles.premium] > 0)).any():
        yield (
            f"{roles.premium} is blank, zero or negative on {line_list(dataset.lines[unpriced])}.",
            [],
        )
    if roles.covers:
        total = sum(frame[cover.amount] for cover in roles.covers)
        if (apart := ~np.isclose(total, target, atol=len(roles.covers))).any():
            yield (
                f"The covers do not add up to {roles.target} on {line_list(dataset.lines[apart])}.",
                [],
            )


def _features(frame: pd.DataFrame, features: Sequence[str]) -> Iterator[Caution]:
    factors = [name for name in features if frame[name].dtype.kind == "O"]
    many, thin = [], []
    for name, rows in zip(factors, each(level_rows, [frame[n] for n in factors]), strict=True):
        levels = np.count_nonzero(rows)
        if levels > MANY_LEVELS:
            many.append(f"{name} ({levels:,})")
        elif few := np.count_nonzero(rows[rows < THIN_ROWS]):
            thin.append(f"{name} ({few} of {levels})")
    shares = {name: np.count_nonzero(pd.isna(frame[name].array)) / len(frame) for name in features}
    blank = [f"{name} ({share:.0%})" for name, share in shares.items() if share > 0.2]
    coded = [name for name in features if frame[name].dtype.kind == "f" and is_code(frame[name])]
    if many:
        yield f"Factors with very many levels, which may be better grouped: {listed(many)}.", []
    if thin:
        yield f"Factors with levels of fewer than {THIN_ROWS} rows: {listed(thin)}.", []
    if blank:
        yield f"Features that are often blank: {listed(blank)}.", []
    if coded:
        yield (
            f"Read as numbers, though they may be codes: {listed(coded)}.",
            [Action(f"Read {n} as a factor", ("source", "types", n), "factor") for n in coded],
        )


def is_code(column: "pd.Series[float]") -> bool:
    """Whether numbers seem to name places or classes, rather than measure anything."""
    return suggests(str(column.name), CODE) and is_whole(column) and distinct(column) > 2
