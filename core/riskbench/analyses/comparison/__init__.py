"""The analyses that set table models side by side."""

from functools import partial

from riskbench.analyses.comparison import dislocation, drivers, fit, models, ranking, scores
from riskbench.analyses.comparison.quotation import Quote, quotation
from riskbench.comparing.results import Results
from riskbench.plugins.contracts import Analysis
from riskbench.plugins.hooks import hook
from riskbench.runs import Run


@hook
def riskbench_analyses() -> list[Analysis]:
    compare = partial(Analysis, step="compare", subject=Results)
    explain = partial(Analysis, step="explain", subject=Results)
    return [
        Analysis(
            "validation", "Validation", scores.validation, step="data", subject=Results, order=90
        ),
        Analysis(
            "leaderboard", "Leaderboard", scores.leaderboard, step="compare", subject=Run, order=0
        ),
        compare("lift", "Lift and Lorenz curves", ranking.lift, order=20),
        compare("calibration", "Calibration", fit.calibration, order=30),
        compare("by-factor", "Fit by factor", fit.by_factor, order=40),
        compare(
            "disagreement",
            "Head to head",
            dislocation.disagreement,
            options=dislocation.Pair,
            needs="two models besides the mean",
            order=50,
        ),
        compare("metrics", "Every score", scores.every_metric, order=60),
        explain("importance", "Feature importance", drivers.importance, order=10),
        explain("dependence", "Partial dependence", drivers.dependence, order=20),
        explain("each-model", "Each model", models.each_model, order=30),
        Analysis(
            "quote",
            "Quote a new risk",
            quotation,
            step="decide",
            subject=Results,
            options=Quote,
            order=80,
        ),
    ]
