"""The policy-level reserve beside chain ladder's, from the same book's payments."""

import numpy as np
import pandas as pd

from riskbench import (
    Book,
    ReservingContext,
    ReservingStudy,
    Table,
    Triangles,
    UserError,
    load,
    require,
)
from riskbench_underwriting.chain import Chain


def beside_chain_ladder(book: Book, chain: Chain) -> Table:
    options = chain.options
    columns = {
        "origin": options.loss_date,
        "development": options.payment_date,
        "paid": options.paid,
    }
    payments = book.frame[[require(str(name), book.frame, "column") for name in columns.values()]]
    study = ReservingStudy.parse({"layout": {**columns, "grain": "year", "cumulative": False}})
    triangles = load(study, payments[book.amounts(str(options.paid)) != 0])
    assert isinstance(triangles, Triangles)
    context = ReservingContext(triangles)
    projection = context.project("chain-ladder")
    if projection.unsuitable:
        raise UserError(f"Chain ladder does not suit these payments. {projection.unsuitable[0]}")
    error = np.nan if projection.total_se is None else projection.total_se[0]
    lines = [
        ("Policy by policy", chain.baseline.reserve.sum(), np.nan),
        ("Policy by policy, with inflation", chain.baseline.adjusted_reserve.sum(), np.nan),
        (
            "Chain ladder on yearly payments",
            (projection.ultimate - context.pattern().latest).sum(),
            error,
        ),
    ]
    return Table(
        "Reserves two ways",
        pd.DataFrame(lines, columns=["Method", "Reserve", "Standard error"]),
        caption="Chain ladder also covers claims not yet reported. A higher reserve is not a "
        "better one: only outcomes can rank them.",
        formats={"Reserve": ",.0f", "Standard error": ",.0f"},
    )
