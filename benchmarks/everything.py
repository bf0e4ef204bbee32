"""Every table model, analysis and export on a small and a large simulated book, to find gaps.

Each is set beside the GLM's fit, and the command line beside the same run in Python.
"""

import subprocess
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path

from simulated import FREQUENCY, policies
from timing import RISKBENCH, best_of, ratio

import riskbench
from riskbench.analysing import offered
from riskbench.plugins.registry import registry

MODELS = {id: {} for id, model in registry().models.items() if "frequency" in model.tasks}
MODELS |= {id: {"members": "glm,boosting,forest"} for id in ("blend", "stack")}
del MODELS["column"]


def listing(title, seconds, unit):
    parts = (f"{name} {s:.2f} s ({s / unit:.1f})" for name, s in Counter(seconds).most_common())
    print(f"  {title}, and as multiples of the GLM's fit: {', '.join(parts)}", flush=True)


def sweep(rows, folder):
    policies(rows).to_csv(book := folder / f"{rows}.csv", index=False)
    compare = partial(
        riskbench.compare, book, task="frequency", target="Claims", exposure="Exposure", holdout=0.2
    )
    command = [*RISKBENCH, "compare", book, *FREQUENCY, "--holdout", "0.2", "--out", folder / "out"]
    python = best_of(partial(compare, out=folder / "out"), 2)
    process = best_of(partial(subprocess.run, command, check=True, capture_output=True), 1)
    ratio(f"{rows:,} rows to a report by the command line", process, "warm Python", python)

    results = compare(models=MODELS)
    assert not results.failures, results.failures
    fits = {entry.name: entry.seconds for entry in results.finishers}
    listing("Models", fits, fits["glm"])
    defaults, sections, seconds = compare(), {}, {}
    for analysis in (analysis for analysis in offered(defaults) if not analysis.on_request):
        seconds[analysis.id] = best_of(
            lambda id=analysis.id: sections.update(riskbench.analyse(defaults, [id])), 1
        )
    listing("Analyses of the default models", seconds, fits["glm"])
    exports = {
        "PDF": partial(riskbench.export, defaults, folder / "report.pdf", sections=sections),
        "workbook": partial(riskbench.export, defaults, folder / "all.xlsx", sections=sections),
        "rates": partial(riskbench.export_rating_tables, defaults, "glm", folder / "rates.xlsx"),
        "project": partial(riskbench.Project(defaults.study, (defaults,)).save, folder / "saved"),
        "predictions": partial(riskbench.predict, defaults, book, out=folder / "priced.csv"),
    }
    listing("Exports", {name: best_of(work, 1) for name, work in exports.items()}, fits["glm"])


with tempfile.TemporaryDirectory() as name:
    for rows in (1_000, 200_000):
        sweep(rows, Path(name))
