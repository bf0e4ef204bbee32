"""Check a dataset against its roles and make the book."""

from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd

from riskbench.blocks import Action
from riskbench.data.book import Book
from riskbench.data.cautions import cautions, repeated_policy
from riskbench.data.dataset import Dataset, Entry
from riskbench.data.faults import Fault, as_numbers, settle, stray_faults
from riskbench.data.features import screened
from riskbench.data.roles import Roles
from riskbench.errors import UserError
from riskbench.tasks import Task

IS_PREDICTION = "it is entered as a prediction, which its rivals must not copy"


def prepare_book(
    dataset: Dataset,
    task: Task,
    roles: Roles,
    predictions: Collection[str] = (),
    split: str | None = None,
    at_random: bool = False,
) -> Book:
    """The `split` column and the `predictions` that contenders enter are not proposed.

    If the rows will be split `at_random`, a policy that has several is kept together.
    """
    reserved = [*predictions, *filter(None, [split])]
    dataset = _with_roles(dataset, roles, reserved)
    dataset = settle(dataset, _faults(dataset, task, roles))
    _require_variety(dataset, task, roles)
    # Leaks show in the rows with no claims, so those go only after the screening.
    screen = screened(dataset, task, roles, reserved)
    dataset = settle(dataset, stray_faults(dataset, [*screen.features, *reserved], retype=True))
    dataset = _informative(dataset, task, roles)
    policy = repeated_policy(dataset.frame, screen.identifiers)
    if policy and at_random and roles.group_repeats and not roles.group:
        roles = roles.model_copy(update={"group": policy})
        dataset = dataset.noting(
            f"{policy} repeats, so the rows of each are kept together when the data are split. "
            "To split row by row, set roles.group_repeats to false."
        )
    warnings = cautions(dataset, task, roles, screen, policy)
    unused = set(predictions) - {*screen.features, *roles.columns(), *roles.ignore}
    left_out = screen.left_out | dict.fromkeys(sorted(unused), IS_PREDICTION)
    unfit = [f"{name}, as {why}" for name, why in left_out.items() if name not in screen.leaks]
    return Book(
        name=dataset.name,
        digest=dataset.digest,
        task=task,
        roles=roles.model_copy(update={"features": screen.features}),
        frame=dataset.frame,
        positions=dataset.positions,
        notes=(*dataset.notes, *([f"Not used as features: {'; '.join(unfit)}."] if unfit else [])),
        warnings=tuple(warnings),
        control_totals=_control_totals(dataset, roles),
        left_out=left_out,
        identifiers=screen.identifiers,
        remedies={text: tuple(fixes) for text, fixes in warnings.items() if fixes},
    )


def _with_roles(dataset: Dataset, roles: Roles, reserved: Collection[str]) -> Dataset:
    names = [*roles.columns(), *roles.features, *roles.ignore, *reserved]
    dataset = dataset.spelled(names)
    for name in names:
        dataset.column(name)
    for role in ("exposure", "premium", "group"):
        if getattr(roles, role) == roles.target:
            raise UserError(f'"{roles.target}" is the target, so it cannot be the {role} too.')
    for name in roles.amounts():
        first = dataset.frame[name].iloc[0]
        dataset = as_numbers(dataset, name)
        if dataset.frame[name].isna().all():
            held = "is blank" if pd.isna(first) else f'holds values such as "{first}"'
            raise UserError(f'"{name}" must hold numbers for its role, but {held}.')
    return dataset


def _faults(dataset: Dataset, task: Task, roles: Roles) -> Iterator[Fault]:
    frame, weight = dataset.frame, roles.counts if task.id == "severity" else roles.exposure
    needed = list(dict.fromkeys([*roles.outcomes(), *filter(None, [weight])]))
    yield from stray_faults(dataset, [*needed, *filter(None, [roles.premium])])
    for name in needed:
        column = frame[name]
        fixes, advice = [], ""
        if name != weight and task.id != "regression":
            formula = f"fill(`{name}`, 0)"
            fixes = [Action(f"A blank {name} is zero", ("source", "derived", name), formula)]
            advice = f"If a blank {name} means none, set source.derived.{name} to {formula}."
        yield Fault(column.isna().to_numpy(), f"{name} must be a number", column, fixes, advice)
        if task.id != "regression" or name != roles.target:
            yield Fault((column < 0).to_numpy(), f"{name} must not be negative", column)
    if weight and task.id != "regression":
        unexposed = ((frame[weight] == 0) & (frame[roles.target] > 0)).to_numpy()
        yield Fault(unexposed, f"{weight} must be above zero on a row with a claim", frame[weight])


def _require_variety(dataset: Dataset, task: Task, roles: Roles) -> None:
    target = dataset.frame[roles.target]
    if task.id != "regression" and not target.any():
        raise UserError(f"{roles.target} is zero on every row, so there is nothing to predict.")
    if task.id == "claim" and target.all():
        raise UserError(
            f"The claim task needs rows with no claim, but {roles.target} is never zero."
        )


def _informative(dataset: Dataset, task: Task, roles: Roles) -> Dataset:
    """Without the rows that tell the task nothing."""

    def without_zero(dataset: Dataset, name: str, what: str) -> Dataset:
        zero = (dataset.frame[name] == 0).to_numpy()
        if zero.all():
            raise UserError(f"{name} is zero on every row, so there is nothing to model.")
        note = f"Set aside {zero.sum():,} row{'s' * int(zero.sum() > 1)} with {what}."
        return dataset.without(zero, f"Rows with {what}", note)

    if task.id != "severity":
        what = "zero weight" if task.id == "regression" else "zero exposure and no claims"
        return without_zero(dataset, roles.exposure, what) if roles.exposure else dataset
    dataset = without_zero(dataset, roles.counts or roles.target, "no claims")
    return without_zero(dataset, roles.target, "only claims closed at nil")


def _control_totals(dataset: Dataset, roles: Roles) -> pd.DataFrame:
    """The first row and the last are each summed afresh; those between explain the difference."""
    covers = {name for cover in roles.covers for name in (cover.amount, cover.counts)}
    names = [name for name in roles.amounts() if name not in covers or name == roles.target]
    entries = [*dataset.ledger, Entry.of("Modelled", dataset.frame[names])]
    totals = pd.DataFrame({"Step": [e.step for e in entries], "Rows": [e.rows for e in entries]})
    for name in names:
        sums = np.array([entry.sums.get(name, 0.0) for entry in entries]) + 0.0
        if not any(name in entry.sums for entry in entries if entry.step.startswith("In ")):
            sums[0] = sums[-1] - sums[1:-1].sum()  # A formula made it, so the file has no total.
        totals[f"{name} " if name in ("Step", "Rows") else name] = sums
    return totals[(totals.iloc[:, 1:] != 0).any(axis=1)].reset_index(drop=True)
