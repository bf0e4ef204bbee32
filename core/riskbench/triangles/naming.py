"""What a column or block of triangle data holds, going by its name."""

import re

from riskbench.data.dataset import Dataset
from riskbench.data.names import words
from riskbench.errors import UserError, listed
from riskbench.triangles.layout import Layout, choose
from riskbench.triangles.placing import Side

# In order of precedence: "reported claim counts" are counts, not incurred amounts.
MEASURES = {
    "": r"severit|average|ratio|factor|ultimate|\bult\b|ibnr|bulk|outstanding"
    r"|\bos\b|\b(id|no|(?<!to )date)$",
    "counts": r"count|number|\bn claims|nclaims|\bnum\b|\bnb\b|anzahl|nombre",
    "premium": r"prem|exposure|payroll|\bprime|prämie|\b[gn]?ep\b",
    "incurred": r"incur|reported|charge|aufwand|\binc\b",
    "paid": r"paid|payment|paiement|règlement|zahlung|pagad",
}
# Spaces are optional, since a name in capitals, such as PAYMENTDATE, shows no break between words.
ORIGINS = (
    r"origin|accident|\bacc\b|\b(ay|aq|uy|uwy|uw)\b|occurr|underwrit|survenance|anfall|schadenjahr",
    r"loss ?(date|year|month|quarter)|date ?of ?loss|incident|policy ?year|cohort",
    r"^(year|année|jahr|period|quarter|month)$",
)
DEVELOPMENTS = (
    r"\blag\b|\bage\b|maturity|delay|^dev\w*$|\bdy\b",
    r"\bdev|valuation|evaluation|\beval\b|\bas ?(of|at)(date)?\b|calendar|\bcy\b|abwick",
    r"(pay\w*|paid|transaction|settle\w*) ?(date|year|month|quarter|period)|date ?(of ?)?pa",
)


def measure_of(name: str) -> str:
    spelt = words(name)
    if re.search(r"paid", spelt) and re.search(r"incur", spelt):
        return ""
    return next((role for role, pattern in MEASURES.items() if re.search(pattern, spelt)), "")


def axes_of(names: list[str]) -> tuple[str | None, str | None]:
    """The likeliest origin and development columns."""

    def first(patterns: tuple[str, ...], among: list[str]) -> str | None:
        found = (n for pattern in patterns for n in sorted(among) if re.search(pattern, words(n)))
        return next(found, None)

    origin = first(ORIGINS, names)
    return origin, first(DEVELOPMENTS, [name for name in names if name != origin])


def named(dataset: Dataset, layout: Layout) -> Layout:
    """The layout with its columns filled in. Naming an amount leaves unnamed measures unused."""
    given = [layout.origin, layout.development, layout.premium, layout.counts, *layout.by]
    free = [name for name in dataset.frame.columns if name not in given]
    origin, development = axes_of([n for n in free if n not in (layout.paid, layout.incurred)])
    found = {"origin": layout.origin or origin, "development": layout.development or development}
    if not (layout.paid or layout.incurred):
        amounts = [n for n in free if dataset.types[n] == "number" and n not in found.values()]
        kinds = _kinds(dataset, amounts)
        # Beside a payment, other figures are usually running totals, which must not be summed.
        dated = found["development"] and Side.of(dataset, found["development"]).daily
        alone = layout.shape == "payments" or dated
        for role in ("paid",) if alone else ("paid", "incurred", "premium", "counts"):
            found[role] = getattr(layout, role) or _one(role, kinds)
        if not (found["paid"] or found.get("incurred")):
            rest = [name for name in amounts if name not in found.values()]
            likely = [n for n in rest if re.search(r"amount|value|loss|claims|cum", words(n))]
            found["paid"] = (likely or rest)[0] if len(likely or rest) == 1 else None
    layout = layout.model_copy(update=found)
    needed = {"origin": layout.origin, "development": layout.development}
    if absent := [
        k for k, v in {**needed, "paid": layout.paid or layout.incurred}.items() if not v
    ]:
        raise UserError(
            f"No triangle is laid out in {dataset.name}, so it needs a column each for origin, "
            f"development and amount. Name {listed([f'layout.{k} (--{k})' for k in absent])} from: "
            f"{listed(list(dataset.frame.columns), most=25)}."
        )
    return layout


def _kinds(dataset: Dataset, amounts: list[str]) -> dict[str, str]:
    """Reported claims may be amounts or counts: counts are far smaller than what is paid."""
    kinds = {name: measure_of(name) for name in amounts}
    paid = max((dataset.frame[n].max() for n in amounts if kinds[n] == "paid"), default=0)
    small = [n for n in amounts if kinds[n] == "incurred" and dataset.frame[n].max() < paid / 20]
    return kinds | {name: "counts" for name in small if "report" in words(name)}


def _one(role: str, kinds: dict[str, str]) -> str | None:
    found = sorted(name for name, kind in kinds.items() if kind == role)
    if len(found) < 2:
        return found[0] if found else None
    if role == "paid":
        raise UserError(
            f"{listed(found)} could each be the paid amounts. Name one as layout.paid (--paid).",
            [choose(f"Project {name}", "paid", name) for name in found],
        )
    liked = [name for name in found if re.search(r"report|earned|incur", words(name))]
    return liked[0] if len(liked) == 1 else None
