import pytest

import riskbench
from riskbench import UserError
from riskbench.samples import SAMPLES, motor
from riskbench.saving.study_file import read_study
from riskbench.studying import validate


@pytest.mark.parametrize("name", SAMPLES)
def test_each_sample_is_a_valid_study_that_says_it_is_simulated(name, tmp_path):
    study = read_study(riskbench.sample(name, tmp_path))
    validate(study)
    assert "simulated" in riskbench.load(study).name
    assert "Simulated" in study.report.title


def test_a_sample_is_the_same_each_time_and_never_overwrites_an_edit(tmp_path):
    study = riskbench.sample("cat-bonds", tmp_path)
    assert riskbench.sample("cat-bonds", tmp_path) == study
    study.write_text("# Mine")
    with pytest.raises(UserError, match="differs from the sample"):
        riskbench.sample("cat-bonds", tmp_path)
    assert study.read_text() == "# Mine"


def test_the_motor_tariff_misses_older_drivers_of_powerful_cars():
    book = motor.simulate()
    sums = book.groupby((book["DriverAge"] >= 60) & (book["Power"] >= 50))[
        ["Loss", "Premium"]
    ].sum()
    loss_ratio = sums["Loss"] / sums["Premium"]
    assert loss_ratio[True] > 1.4 * loss_ratio[False]
