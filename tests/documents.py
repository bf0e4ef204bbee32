"""Reports made by hand, for the tests of the PDF and the workbook."""

import pandas as pd

from gallery import MODELS
from riskbench import Table
from riskbench.blocks import Section
from riskbench.saving.exporting import Document
from riskbench.study import Report

VERDICT = "Boosting beats GLM by 2.3% of deviance (95% interval 1.9 to 2.7)."


def standings(models=MODELS[:3]):
    frame = pd.DataFrame({"Model": models, "Deviance": [23.574 + n for n in range(len(models))]})
    return Table("Leaderboard", frame, formats={"Deviance": ".3f"}, model_column="Model")


def document(*blocks, sections=(), title="Claim frequency", models=MODELS, **settings):
    return Document(
        title=title,
        subtitle="motor.csv",
        settings=Report(**settings),
        verdict=VERDICT,
        standings=standings(),
        models=models,
        sections=[*sections, Section("findings", "Findings", "compare", blocks)],
        provenance=Table(
            "Data and software", pd.DataFrame({"Item": ["Hash"], "Value": ["ab" * 32]})
        ),
        study='task = "frequency"\n\n[roles]\ntarget = "Claims"\n',
    )
