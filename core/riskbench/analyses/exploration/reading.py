"""What was read, what was set aside, and what each column is for."""

from collections.abc import Iterator

import pandas as pd

from riskbench.blocks import Block, Note, Table
from riskbench.data.book import Book
from riskbench.data.dataset import type_of
from riskbench.options import Options


def checks(book: Book, _: Options) -> Iterator[Block]:
    count = len(book.roles.features)
    yield Note(
        f"{len(book):,} rows of {book.name} are modelled, with {count} feature{'s' * (count != 1)}."
    )
    for warning in book.warnings:
        yield Note(warning, tone="warning", actions=book.remedies.get(warning, ()))
    totals = book.control_totals
    whole = {
        name: not (totals[name] % 1).any() or totals[name].max() > 1e6
        for name in totals.columns[1:]
    }
    yield Table(
        "Control totals",
        totals,
        caption="What was read, with each change, adds up to what is modelled.",
        formats={name: ",.0f" if whole[name] else ",.2f" for name in whole},
        total_row=True,
    )
    if book.notes:
        yield Note("\n".join(book.notes), title="What reading changed or left out")


def roles(book: Book, _: Options) -> Iterator[Block]:
    held = book.roles
    named = {name: f"Left out: {why}" for name, why in book.left_out.items()}
    named |= dict.fromkeys(held.ignore, "Ignored") | dict.fromkeys(held.features, "Feature")
    for cover in held.covers:
        named |= {cover.amount: f"{cover.name} amounts", cover.counts: f"{cover.name} counts"}
    exposure = {"regression": "Weight", "claim": "Exposure, as a feature"}.get(book.task.id)
    main = [
        (held.target, "Target"), (held.exposure, exposure or "Exposure"),
        (held.counts, "Claim counts"), (held.premium, "Premium"), (held.group, "Group"),
    ]  # fmt: skip
    named |= {name: role for name, role in reversed(main) if name}
    order = dict.fromkeys(
        [*(name for name, _ in main if name), *held.features, *book.frame.columns]
    )
    rows = [
        (name, type_of(book.frame[name]).capitalize(), named.get(name, "Not a feature"))
        for name in order
    ]
    yield Table("Columns and roles", pd.DataFrame(rows, columns=["Column", "Type", "Role"]))
