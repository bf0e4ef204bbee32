"""Joins a file of claims to a file of policies, giving each policy its counts and amounts."""

import hashlib
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from riskbench.arrays import Ints
from riskbench.data.dataset import Dataset, Entry, closest
from riskbench.data.faults import Fault, as_numbers, settle, stray_faults
from riskbench.data.functions import as_text
from riskbench.data.names import AMOUNT, IDENTIFIER, suggests
from riskbench.data.source import ClaimsFile
from riskbench.data.table import line_list
from riskbench.errors import UserError, listed
from riskbench.formats import show

CLAIMS_FILE = "the claims file"  # The parent of every joined column.


def joined(policies: Dataset, claims: Dataset, file: ClaimsFile) -> Dataset:
    key, claim_key = _keys(policies, claims, file)
    amount = closest(file.amount or _amount(claims, claim_key), claims.frame)
    claims = as_numbers(claims, amount)
    values = claims.frame[amount]
    blank = Fault(values.isna().to_numpy(), f"{amount} must be a number", values)
    claims = settle(claims, [*stray_faults(claims, [amount]), blank])
    row = _rows(policies, claims, key, claim_key, file)
    found, gross = row >= 0, claims.frame[amount].to_numpy()
    if not found.any():
        raise UserError(f"No {claim_key} in {claims.name} is a {key} in {policies.name}.")
    capped = np.minimum(gross, file.cap or np.inf)
    stem = "Joined" if {"ClaimCount", "ClaimAmount"} & set(policies.frame) else ""
    counts, amounts = f"{stem}ClaimCount", f"{stem}ClaimAmount"
    chosen = {"": found}
    if file.cover:
        covers = as_text(claims.column(closest(file.cover, claims.frame))).fillna("(missing)")
        if covers.nunique() > 100:
            raise UserError(
                f"source.claims.cover takes at most 100 covers, not {covers.nunique():,}."
            )
        chosen |= {f" {c}": found & (covers == c).to_numpy() for c in sorted(covers.unique())}
    added = {}
    for cover, mine in chosen.items():
        added[counts + cover] = np.bincount(row[mine], minlength=len(policies)).astype(float)
        added[amounts + cover] = np.bincount(row[mine], capped[mine], len(policies)).astype(float)
    notes = [
        f"Joined {found.sum():,} claims from {claims.name} by {key}, as {counts} and {amounts}."
    ]
    entries = [Entry(f"In {claims.name}", 0, {counts: len(row), amounts: float(gross.sum())})]
    if not found.all():
        lost, total = int((~found).sum()), float(gross[~found].sum())
        entries.append(Entry("Claims that match no policy", 0, {counts: -lost, amounts: -total}))
        notes.append(
            f"{lost:,} claims, for {show(total)} in all, match no policy and are left out: "
            f"{line_list(claims.lines[~found])} of {claims.name}."
        )
    if excess := float((gross - capped)[found].sum()):
        entries.append(Entry(f"Claims above {show(file.cap)}", 0, {amounts: -excess}))
        notes.append(f"Each claim is capped at {show(file.cap)}, which takes off {show(excess)}.")
    return replace(
        policies.entering(*entries).noting(*(f"{claims.name}: {n}" for n in claims.notes), *notes),
        frame=policies.frame.assign(**added),
        digest=_both(policies.digest, claims.digest),
        parents=dict.fromkeys(added, frozenset([CLAIMS_FILE])),
    )


def _both(first: str, second: str) -> str:
    return hashlib.sha256((first + second).encode()).hexdigest()


def _keys(policies: Dataset, claims: Dataset, file: ClaimsFile) -> tuple[str, str]:
    shared = [
        name for name in policies.frame.columns if closest(name, claims.frame) in claims.frame
    ]
    likely = [name for name in shared if suggests(name, IDENTIFIER)] or shared
    if not (file.key or file.claim_key) and len(likely) != 1:
        raise UserError(
            f"Name the policy number that joins {claims.name} to {policies.name} as "
            "source.claims.key, and as source.claims.claim_key if the claims file differs."
        )
    name = file.key or file.claim_key or likely[0]
    key, claim_key = closest(name, policies.frame), closest(file.claim_key or name, claims.frame)
    return str(policies.column(key).name), str(claims.column(claim_key).name)


def _amount(claims: Dataset, key: str) -> str:
    numeric = [name for name, kind in claims.types.items() if kind == "number" and name != key]
    likely = [name for name in numeric if suggests(name, AMOUNT)] or numeric
    if len(likely) != 1:
        raise UserError(
            f"Name source.claims.amount from: {listed(list(claims.frame.columns), 25)}."
        )
    return likely[0]


def _rows(policies: Dataset, claims: Dataset, key: str, claim_key: str, file: ClaimsFile) -> Ints:
    """Each claim's row among the policies, or -1."""
    ours, theirs = policies.frame[key], claims.frame[claim_key]
    if ours.dtype.kind != "f" or theirs.dtype.kind != "f":
        # Where one file has lost its leading zeros, the other must lose them too.
        zeros = "0" if "f" in (ours.dtype.kind, theirs.dtype.kind) else ""
        ours, theirs = (as_text(keys).str.lower().str.lstrip(zeros) for keys in (ours, theirs))
    left = pd.DataFrame({"key": theirs, "when": 0.0})
    right = pd.DataFrame({"key": ours, "when": 0.0, "row": np.arange(len(ours))})
    if file.date and file.period:
        when = claims.column(closest(file.date, claims.frame))
        start = policies.column(closest(file.period, policies.frame))
        left["when"], right["when"] = _comparable(when, start), _comparable(start, when)
    right = right.dropna()
    if (again := right.duplicated(["key", "when"], keep=False)).any():
        first = right[again]["key"].iloc[0]
        lines = policies.lines[right["row"][again & (right["key"] == first)]]
        raise UserError(
            f"A claim needs one policy row to join, but the same {key} is on {line_list(lines)}. "
            "To place claims by date, set source.claims.date and source.claims.period."
        )
    left = left.dropna().sort_values("when")
    # Years must be equal; a date falls to the latest row that starts on or before it.
    exact = file.period and policies.column(closest(file.period, policies.frame)).dtype.kind == "f"
    matched = pd.merge_asof(
        left, right.sort_values("when"), on="when", by="key", tolerance=0 if exact else None
    )
    row = np.full(len(claims), -1)
    row[left.index] = matched["row"].fillna(-1).astype(int)
    return row


def _comparable(times: "pd.Series[Any]", other: "pd.Series[Any]") -> "pd.Series[Any]":
    if times.dtype.kind not in "fM":
        raise UserError(f'"{times.name}" must hold dates or years to place claims by.')
    if times.dtype.kind == "f":
        return times
    years = other.dtype.kind == "f"
    return (
        times.dt.year.astype(float) if years else (times - pd.Timestamp(0)) / pd.Timedelta(days=1)
    )
