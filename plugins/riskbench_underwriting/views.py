"""The underwriting position of a book: totals, bands, profitability groups and stress tests."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from riskbench import Block, Book, Chart, Ints, Note, Results, Series, Table, UserError, show
from riskbench_underwriting.chain import Chain
from riskbench_underwriting.options import Underwriting
from riskbench_underwriting.position import GROUPS, band_names, band_of
from riskbench_underwriting.stress import stress_tests
from riskbench_underwriting.triangle_check import beside_chain_ladder

MEANINGS = {
    "Adjusted premium": "Charged premium × (1 + its index)",
    "Risk premium": "Frequency × severity × (1 + inflation)",
    "Adjusted reserve": "Case reserve × (1 + inflation)",
    "Adequacy": "Adjusted premium − adjusted reserve",
    "Total obligation": "Risk premium + adjusted reserve",
}


def underwriting(results: Results, options: Underwriting) -> Iterator[Block]:
    book = results.book
    if book.task.id != "pure-premium" or not book.roles.premium:
        raise UserError("Bands and stress tests need a pure-premium study with a premium column.")
    chain = Chain(results, options)
    base, names = chain.baseline, band_names(chain.limits)
    band, group = chain.band, base.group(options.expense_ratio, options.at_risk)
    yield Note(
        f"By {chain.entry.label}, the expected loss ratio is "
        f"{base.risk_premium.sum() / base.premium.sum():.1%}. "
        f"{np.mean(band == len(chain.limits)):.1%} of policies fall in the band for referral or "
        f"reinsurance, and {np.mean(group == GROUPS.index('Onerous')):.1%} are onerous.",
        tone="verdict",
    )
    yield _totals(chain)
    yield from _bands(book, chain)
    yield _experience(
        "Profitability groups", book, chain, group, GROUPS,
        f"Onerous: an expected combined ratio above 100%, with expenses of "
        f"{options.expense_ratio:.0%}. At risk: above {options.at_risk:.0%}. "
        "This informs IFRS 17 grouping; it is not compliance.",
    )  # fmt: skip
    yield from stress_tests(chain)
    if options.paid:
        yield beside_chain_ladder(book, chain)
    if options.per_policy:
        amounts = base.amounts()
        labels = {"Band": np.array(names)[band], "Group": np.array(GROUPS)[group]}
        yield Table(
            "Underwriting by policy",
            book.listing(
                {"Claim cost": base.cost, "Inflation rate": base.inflation, **amounts, **labels}
            ),
            formats=dict.fromkeys(["Claim cost", *amounts], ",.2f") | {"Inflation rate": ".2%"},
        )


def _totals(chain: Chain) -> Table:
    totals, count = chain.baseline.totals(), len(chain.rows)
    lines = [(name, MEANINGS[name], total, total / count) for name, total in totals.items()]
    no_reserve = (
        "" if chain.options.case_reserve else " No case reserve is named, so it counts as zero."
    )
    return Table(
        "The book's position",
        pd.DataFrame(lines, columns=["Figure", "Meaning", "Whole book", "Per policy"]),
        caption=f"Claims inflation averages {chain.baseline.inflation.mean():.1%}.{no_reserve}",
        formats={"Whole book": ",.0f", "Per policy": ",.2f"},
    )


def _bands(book: Book, chain: Chain) -> Iterator[Block]:
    limits = list(map(show, chain.limits))
    spans = [
        f"under {limits[0]}",
        *(f"{low} to {high}" for low, high in pairwise(limits)),
        f"{limits[-1]} and over",
    ]
    names = band_names(chain.limits)
    table = _experience(
        "Bands by predicted cost", book, chain, chain.band,
        [f"{name}: {span}" for name, span in zip(names, spans, strict=True)],
        "A policy is banded by a fit that did not see its claims, if it was ever held out.",
    )  # fmt: skip
    by_band, places = table.frame.iloc[:-1], np.arange(len(names))
    yield table
    yield Chart(
        "Loss ratio by band",
        [
            Series("Expected", places, by_band["Expected loss ratio"], model=chain.entry.label),
            Series("Actual", places, by_band["Actual loss ratio"], kind="points", actual=True),
        ],
        categories=names,
        exposure=Series("Policies", places, by_band["Policies"], kind="bars"),
        x_label="Band by predicted cost",
        y_label="Loss ratio",
        y_format=".0%",
        caption="Expected includes inflation and premium indexing; actual is as experienced.",
    )
    losses = book.numbers(book.roles.target)
    size = np.where(losses > 0, 1 + band_of(losses, chain.limits), 0)
    yield _experience(
        "Bands by actual claim size", book, chain, size,
        ["No claims", *(span.capitalize() for span in spans)],
        "The same limits, applied in hindsight to each policy's losses.",
    )  # fmt: skip


def _experience(
    title: str, book: Book, chain: Chain, codes: Ints, names: Sequence[str], caption: str
) -> Table:
    losses = book.numbers(book.roles.target)
    each = {
        "policies": None,
        "charged": book.amounts(str(book.roles.premium)),
        "indexed": chain.baseline.premium,
        "expected": chain.baseline.risk_premium,
        "losses": losses,
        "claims": book.numbers(book.roles.counts) if book.roles.counts else 1.0 * (losses > 0),
    }
    sums = pd.DataFrame({name: np.bincount(codes, v, len(names)) for name, v in each.items()})
    sums.loc[len(sums)] = sums.sum()
    frame = pd.DataFrame(
        {
            "Group": [*names, "Whole book"],
            "Policies": sums["policies"],
            "Premium": sums["charged"],
            "Mean claim": sums["losses"] / sums["claims"],
            "Actual loss ratio": sums["losses"] / sums["charged"],
            "Expected loss ratio": sums["expected"] / sums["indexed"],
        }
    )
    formats = {name: ".1%" if "ratio" in name else ",.0f" for name in frame.columns[1:]}
    return Table(title, frame, caption=caption, formats=formats, total_row=True)
