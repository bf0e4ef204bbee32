import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from riskbench_app.charts.scales import brief, scale_for

UNITS = {"%": 0.01, "m": 1e6, "bn": 1e9, "tn": 1e12, "k": 1e3}
amounts = st.floats(-1e14, 1e14).filter(lambda value: value == 0 or abs(value) > 1e-12)


def read(label):
    number = label.rstrip("%mbntk")
    return float(number.replace(",", "").replace("−", "-")) * UNITS.get(label[len(number) :], 1)


@given(
    st.lists(amounts, min_size=1),
    st.sampled_from(["", ".0%", "+,.0f"]),
    st.integers(1, 7),
    st.booleans(),
)
def test_the_scale_holds_every_value_and_each_label_is_its_tick(values, spec, count, snap):
    scale = scale_for(np.array(values), spec, count, snap=snap)
    assert (np.abs(scale.share(values) - 0.5) <= 0.5 + 1e-5).all()
    assert len(set(scale.labels)) == len(scale.labels)
    near = (scale.high - scale.low) * 1e-4
    assert list(map(read, scale.labels)) == pytest.approx(scale.ticks, abs=near, rel=0)


@given(st.lists(st.floats()), st.booleans())
def test_any_floats_give_a_usable_scale(values, log):
    scale = scale_for(np.array(values, float), "", 5, log=log, snap=True)
    assert np.isfinite([scale.low, scale.high]).all()
    assert scale.low < scale.high
    assert not log or scale.low > 0


@pytest.mark.parametrize(
    ("values", "spec", "log", "labels"),
    [
        ([0.07, 0.08], ".0%", False, ["7.0%", "7.5%", "8.0%"]),
        ([2001, 2003], "", False, ["2001", "2002", "2003"]),
        ([2009.5, 2020.5], "", False, ["2010", "2015", "2020"]),
        ([0, 2e6], ",.0f", False, ["0", "1m", "2m"]),
        ([-0.1, 0.1], "+.1%", False, ["−10%", "0%", "+10%"]),
        ([0, 1, 1000], "", True, ["1", "10", "100", "1,000"]),
        ([1e-8, 1e-5], "", True, ["10⁻⁸", "10⁻⁷", "10⁻⁶", "10⁻⁵"]),
    ],
)
def test_labels(values, spec, log, labels):
    assert scale_for(np.array(values, float), spec, 2, log=log).labels == labels


@given(amounts)
def test_a_brief_amount_keeps_three_figures(value):
    assert read(brief(value)) == pytest.approx(value, rel=5.1e-3)
