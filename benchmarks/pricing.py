"""The pricing and underwriting analyses on simulated books: their time and their own memory."""

import tracemalloc
from functools import partial

from timing import best_of, ratio

import riskbench
from riskbench.plugins.registry import registry
from riskbench.samples import motor

ANALYSES = {
    "gross-premium": {"trend": 0.03, "commission": 0.1},
    "risk-selection": {},
    "underwriting": {},
}


def blocks(results, id):
    analysis = registry().analyses[id]
    return list(analysis.run(results, analysis.options.parse(ANALYSES[id])))


def megabytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


if __name__ == "__main__":
    for rows in (100_000, 1_000_000):
        book = motor.simulate(rows)
        results = riskbench.compare(
            book.drop(columns=book.filter(regex=".(Claims|Loss)$").columns),
            task="pure-premium", target="Loss", counts="Claims", exposure="Exposure",
            premium="Premium", models="frequency-severity",
        )  # fmt: skip
        fits = results.entry("frequency-severity").seconds
        for id in ANALYSES:
            work = partial(blocks, results, id)
            seconds = best_of(work, 2)
            ratio(f"{id}, {rows:,} rows, {megabytes(work):.0f} MB", seconds, "the fits", fits)
