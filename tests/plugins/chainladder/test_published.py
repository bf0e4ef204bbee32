"""Figures from the literature, and files as actuaries save them."""

import pytest

from riskbench import ReservingStudy
from riskbench.studying import load
from runoffs import project, reserve_of


def read(path):
    return load(ReservingStudy.parse({"source": {"path": path}}))


@pytest.mark.parametrize(
    ("name", "reserve", "se"),
    [
        ("raa", 52_135.23, 26_909.01),
        ("genins", 18_680_855.61, 2_447_094.86),
        ("ukmotor", 28_655.77, 1_417.27),
        ("abc", 5_277_760.36, 152_283.14),
        ("mortgage", 14_546_730.14, 3_728_870.24),
        ("mw2008", 2_237_826.11, 108_401.39),
    ],
)
def test_mack(shared, name, reserve, se):
    triangles = read(shared / "data" / "triangles" / f"{name}.csv")
    assert reserve_of("chain-ladder", triangles)[0] == pytest.approx(reserve, abs=0.005)
    assert project("chain-ladder", triangles).total_se[0] == pytest.approx(se, abs=0.005)


def test_one_year_error(shared):
    exhibit = project("chain-ladder", read(shared / "data/triangles/mw2008.csv")).exhibits[1]
    assert exhibit.columns["Over one year"][0, -1] == pytest.approx(81_080.55, abs=0.005)


def test_macks_tests_on_his_own_example(shared):
    columns = project("chain-ladder", read(shared / "data/triangles/raa.csv")).exhibits[2].columns
    assert columns["Statistic"][0] == pytest.approx([0.070, 14], abs=5e-4)
    assert columns["Upper limit"][0] == pytest.approx([0.127, 16.784], abs=5e-4)


@pytest.mark.parametrize(
    ("name", "reserve"),
    [
        ("zero_first_cell", 480.6699),
        ("unknown_first_cell", 249.9269),
        ("settled_early", 137.0543),
        ("zero_latest_cell", 57.6349),
        ("fiscal_quarters", 252.9916),
        ("raa_trapezoid", 35_795.7857),
    ],
)
def test_awkward_files(shared, name, reserve):
    triangles = read(shared / "inputs" / f"{name}.csv")
    assert reserve_of("chain-ladder", triangles)[0] == pytest.approx(reserve, abs=5e-5)
    assert project("chain-ladder", triangles).total_se[0] > 0
