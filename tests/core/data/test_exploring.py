import numpy as np
import pandas as pd
import pytest
from scipy import stats

from books import ROLES, policies
from riskbench import TASKS, Book, Triangles
from riskbench.analyses.exploration import riskbench_analyses
from riskbench.data.prepare import prepare_book
from riskbench.data.read import read_dataset
from riskbench.data.roles import Roles
from riskbench.data.source import Source
from riskbench.formats import show
from riskbench.triangles.layout import Layout
from riskbench.triangles.read import read_triangles

ANALYSES = {analysis.id: analysis for analysis in riskbench_analyses()}
FRAME = policies()


def book(task="frequency", frame=FRAME, **roles):
    return prepare_book(read_dataset(Source(), frame), TASKS[task], Roles(**ROLES[task], **roles))


def blocks(id, subject, **options):
    return list(ANALYSES[id].run(subject, ANALYSES[id].options(**options)))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("task", TASKS)
def test_every_analysis_copes_with_dates_and_blanks(task):
    frame = FRAME.assign(
        Start=pd.date_range("2020-01-01", periods=2000).where(FRAME["Age"] > 20),
        Rows=FRAME["Power"].where(FRAME["Age"] > 30),
        Fuel=FRAME["Fuel"].where(FRAME["Age"] > 25),
    )
    subject = book(task, frame)
    assert all(blocks(id, subject) for id, analysis in ANALYSES.items() if analysis.subject is Book)


def test_one_ways_are_ratios_of_sums():
    table = blocks("one-way", book(premium="Premium"))[0].views["Region"][-1].frame
    sums = FRAME.groupby("Region").sum(numeric_only=True)
    np.testing.assert_allclose(table["Frequency"], sums["Claims"] / sums["Exposure"])
    np.testing.assert_allclose(table["Severity"], sums["Amount"] / sums["Claims"])
    np.testing.assert_allclose(table["Loss ratio"], sums["Amount"] / sums["Premium"])


def test_anova_and_cramers_v_match_scipy():
    table = (
        blocks("anova", book(), measure="Amount")[0].views["Amount"][0].frame.set_index("Factor")
    )
    test = stats.f_oneway(*(rows for _, rows in FRAME.groupby("Fuel")["Amount"]))
    assert table.loc["Fuel", ["F", "p-value"]].tolist() == pytest.approx(list(test))
    heat = blocks("correlations", book(features="Fuel,Region"))[1]
    assert heat.values[0, 1] == pytest.approx(
        stats.contingency.association(pd.crosstab(FRAME["Fuel"], FRAME["Region"]))
    )


def test_a_histogram_accounts_for_every_row():
    views = blocks("distributions", book("pure-premium"))[0].views
    assert sum(views["Age"][0].series[0].y) == len(FRAME)
    assert f"{(FRAME['Amount'] == 0).sum():,} zeros" in views["Amount"][0].caption


def test_triangles_are_shown_summed_or_by_segment():
    rows = [
        (s, 2020 + o, a, (a + 1) * k)
        for s, k in (("A", 1), ("B", 10))
        for o in range(3)
        for a in range(3 - o)
    ]
    frame = pd.DataFrame(rows, columns=["Line", "Origin", "Lag", "Paid"])
    triangles = read_triangles(Source(), Layout(by="Line"), frame)
    assert all(blocks(id, triangles) for id, one in ANALYSES.items() if one.subject is Triangles)
    assert blocks("triangle-checks", triangles)[1].frame.iloc[-1].tolist() == ["Total", 66]
    assert (
        blocks("observed-triangle", triangles, segment="B")[0]
        .views["Cumulative paid"][0]
        .values[0, 2]
        == 30
    )
    ratios = blocks("observed-link-ratios", triangles)[0].views["Paid"][0].values
    np.testing.assert_equal(ratios, [[2, 1.5], [2, np.nan]])


def test_years_have_no_thousands_mark():
    tables = blocks("summaries", book(frame=FRAME.assign(Built=2030 - FRAME["Age"])))
    (years,) = (table for table in tables if table.title == "Years")
    assert years.frame["Column"].tolist() == ["Built"]
    assert show(years.frame["Greatest"][0], years.formats["Greatest"]) == str(
        int(2030 - FRAME["Age"].min())
    )


def test_a_level_with_no_claims_is_not_shown_as_certain():
    rare = (FRAME["Claims"] == 0) & (FRAME.index < 20)
    frame = FRAME.assign(Use=np.where(rare, "Farm", "Private"))
    observed = blocks("one-way", book(frame=frame))[0].views["Use"][0].series[0]
    assert observed.y[0] == observed.low[0] == 0
    assert observed.high[0] >= 1.96 / FRAME["Exposure"][rare].sum()


def test_anova_passes_over_a_measures_blanks():
    frame = FRAME.assign(Size=(1e6 + FRAME["Power"]).where(FRAME["Age"] > 30))
    table = blocks("anova", book(frame=frame))[0].views["Size"][0].frame.set_index("Factor")
    test = stats.f_oneway(*(rows.dropna() for _, rows in frame.groupby("Region")["Size"]))
    assert table.loc["Region", ["F", "p-value"]].tolist() == pytest.approx(list(test))


def test_a_p_value_is_never_shown_as_zero():
    frame = FRAME.assign(Twice=2 * FRAME["Age"])
    table = blocks("anova", book(frame=frame))[0].views["Twice"][0].frame
    assert table.loc[0, ["Factor", "p-value"]].tolist() == ["Age", 1e-300]
