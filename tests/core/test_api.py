import re
import runpy
from pathlib import Path

import pytest

import riskbench

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# Plugins and scripts rely on these. To remove one is to break API version 1.
PUBLIC = """
API_VERSION Action Analysis Averaging Bins Block Book Bools Chart Choice Cluster ColumnName Columns
Context Control Diagram Estimator Exhibit FeatureName Fitted Floats HeatMap Inputs Ints Learning
Link Metric Model ModelId ModelName NONE Node Note Options Outcomes Pattern Project Projection
Reserves ReservingContext ReservingMethod ReservingStudy Results Rows Series Study TASKS Table Task
Train Triangles UserError Workers analyse assert_plugin_passes bands chances change_chart
check_plugin compare divide events export export_rating_tables hook importance_chart inner_splits
listed load predict quote ratio_interval reliance_chart report_progress require reserve run sample
show significant thinned
"""


def test_the_public_names_are_pinned_and_all_load():
    assert sorted(riskbench.__all__) == sorted(PUBLIC.split())
    assert all(getattr(riskbench, name) is not None for name in riskbench.__all__)


def test_the_manual_names_everything_public():
    words = set(re.findall(r"\w+", " ".join(page.read_text("utf-8") for page in PAGES)))
    assert set(riskbench.__all__) - words == set()


def test_the_page_of_options_is_up_to_date():
    script = runpy.run_path(str(ROOT / "scripts/document_options.py"))
    assert script["page"]() == script["PAGE"].read_text("utf-8"), "Run scripts/document_options.py"


def test_the_example_in_the_manual_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.S)
    exec(code, names := {})
    assert names["reopened"].verdict() == names["results"].verdict()
    assert (tmp_path / "bonds/report.pdf").exists()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_in_the_manual_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
