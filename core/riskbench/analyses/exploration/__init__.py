"""The analyses of the Data and Explore steps, which need no fitted model."""

from riskbench.analyses.exploration import association, columns, one_way, reading, triangles
from riskbench.data.book import Book
from riskbench.plugins.contracts import Analysis
from riskbench.plugins.hooks import hook
from riskbench.triangles.triangles import Triangles


@hook
def riskbench_analyses() -> list[Analysis]:
    return [
        Analysis("data-checks", "Checks and control totals", reading.checks,
                 step="data", subject=Book, order=10),
        Analysis("column-roles", "Columns and roles", reading.roles,
                 step="data", subject=Book, order=20),
        Analysis("one-way", "One-way experience", one_way.one_ways,
                 step="explore", subject=Book, options=one_way.OneWayOptions, order=10),
        Analysis("summaries", "Summaries", columns.summaries,
                 step="explore", subject=Book, order=20),
        Analysis("distributions", "Distributions", columns.distributions,
                 step="explore", subject=Book, order=30),
        Analysis("correlations", "Correlations", association.correlations,
                 step="explore", subject=Book, order=40),
        Analysis("anova", "Analysis of variance", association.anova,
                 step="explore", subject=Book, options=association.AnovaOptions, order=50),
        Analysis("triangle-checks", "What was read", triangles.checks,
                 step="data", subject=Triangles, order=10),
        Analysis("observed-triangle", "Observed triangle", triangles.amounts,
                 step="explore", subject=Triangles, options=triangles.SegmentOptions, order=10),
        Analysis("observed-link-ratios", "Observed link ratios", triangles.link_ratios,
                 step="explore", subject=Triangles, options=triangles.SegmentOptions, order=20),
        Analysis("observed-development", "Development so far", triangles.development,
                 step="explore", subject=Triangles, options=triangles.SegmentOptions, order=30),
    ]  # fmt: skip
