"""Triangles as they stand in a reserve review, with its workings around them."""

from pathlib import Path

import numpy as np
import pytest

from riskbench import UserError
from riskbench.data.read import read_dataset
from riskbench.data.source import Source
from riskbench.triangles.layout import Layout
from riskbench.triangles.read import read_triangles

LEGACY = Path(__file__).parent / "inputs" / "legacy.xls"
PAID = [[200, 310, 345, 352], [230, 335, 380], [215, 340], [260]]
VALUES = np.array([row + [np.nan] * (4 - len(row)) for row in PAID])
YEARS, AGES = (2020, 2021, 2022, 2023), (1, 2, 3, 4)


def laid_out(origins=YEARS, ages=AGES, paid=PAID):
    rows = [
        [origin, *row, *[""] * (4 - len(row))] for origin, row in zip(origins, paid, strict=True)
    ]
    return [["Origin", *ages], *rows]


def read(rows, **layout):
    text = "\n".join("\t".join(map(str, row)) for row in rows)
    return read_triangles(Source(text=text), Layout(**layout))


def assert_whole(triangles):
    np.testing.assert_array_equal(triangles.paid[0], VALUES)


@pytest.mark.parametrize("label", ["2020 & prior", "2020 and earlier", "<=2020", "Pre-2021"])
def test_a_pool_of_earlier_years_is_the_oldest_origin(label):
    wide = laid_out([label, *YEARS[1:]])
    long = [[row[0], age, row[age]] for row in wide[1:] for age in AGES if row[age]]
    newest_first = [wide[0], *wide[:0:-1]]
    for rows in (wide, newest_first, zip(*wide, strict=True), [["AY", "Lag", "Paid"], *long]):
        triangles = read(rows)
        assert_whole(triangles)
        assert f'"{label}" is taken as the oldest origin' in triangles.notes[-1]


def test_a_pool_that_would_flatten_the_factors_needs_the_users_word():
    rows = laid_out(["2020 & prior", *YEARS[1:]], paid=[[v + 9000 for v in PAID[0]], *PAID[1:]])
    with pytest.raises(UserError, match=r"1\.012 against their 1\.517") as refusal:
        read(rows)
    assert [fix.value for fix in refusal.value.fixes] == ["omit", "keep"]
    assert read(rows, prior="keep").paid[0, 0, 0] == 9200
    omitted = read(rows, prior="omit")
    assert omitted.origins == ("2021", "2022", "2023")
    assert 'The reserve leaves out "2020 & prior", as asked.' in omitted.notes


def test_a_large_pool_added_up_by_age_is_kept():
    rows = laid_out(["2020 & prior", *YEARS[1:]], paid=[[v * 9 for v in PAID[0]], *PAID[1:]])
    assert read(rows).paid[0, 0, 0] == 1800


def test_an_undated_prior_row_is_left_out_only_on_the_users_word():
    header, *rows = laid_out()
    prior = ["Prior", 0, 50, 70, 75]
    for table in ([header, prior, *rows], [header, *rows[::-1], prior]):
        with pytest.raises(UserError, match=r'has "Prior".*layout\.prior'):
            read(table)
        assert_whole(read(table, prior="omit"))
    assert_whole(read([header, *rows, ["Prior", 1.5, 1.1, 1.02, 1]]))  # Last year's factors.


def test_the_first_origin_is_never_dropped_for_its_label():
    assert_whole(read(laid_out(["2020 (a)", "2021†", "2022 [1]", 2023])))
    with pytest.raises(UserError, match=r'Line 2: .* "2020 restated"'):
        read(laid_out(["2020 restated", *YEARS[1:]]))


@pytest.mark.parametrize(
    ("origins", "first"),
    [(["20/21", "21/22", "22/23", "23/24"], "20/21"), ([43831, 44197, 44562, 44927], "2020-01-01")],
)
def test_origins_keep_a_readable_label(origins, first):
    triangles = read(laid_out(origins))
    assert (triangles.origins[0], triangles.diagonal_label(0)) == (first, "2020")


def test_ages_in_the_words_of_published_accounts():
    ages = ["At end of accident year", "One year later", "Two years later", "3 years later"]
    rows = laid_out(ages=ages)
    for table in (rows, zip(*rows, strict=True)):
        triangles = read(table)
        assert_whole(triangles)
        assert triangles.diagonal_label(3) == "2023"


def test_link_ratios_are_not_offered_as_a_second_triangle():
    ratios = laid_out(YEARS[:3], paid=[[1.55, 1.11, 1.02], [1.46, 1.13], [1.58]])
    assert_whole(read([*laid_out(), [], ["Age-to-age factors"], *ratios]))
    with pytest.raises(UserError, match="2 triangles"):
        read([*laid_out(), [], ["Index-linked paid"], *laid_out()])


def test_premium_beyond_a_spacer_column_is_used_unless_it_has_its_own_origins():
    def beside(*columns):
        return [[*row, "", *more] for row, *more in zip(laid_out(), *columns, strict=True)]

    premium = ["Premium", 500, 510, 520, 530]
    assert read(beside(premium)).premium.tolist() == [premium[1:]]
    assert read(beside(["Year", *YEARS[::-1]], premium)).premium is None


def test_amounts_to_date_are_not_taken_for_dates():
    cells = [[2020 + n, age, v, 2 * v] for n, row in enumerate(PAID) for age, v in enumerate(row)]
    triangles = read([["AY", "Lag", "Paid to date", "Incurred to date"], *cells])
    np.testing.assert_array_equal(triangles.incurred[0], 2 * VALUES)


def test_an_excel_97_workbook():
    assert_whole(read_triangles(Source(path=LEGACY), Layout()))
    policies = read_dataset(Source(path=LEGACY, sheet="Policies")).frame
    assert list(policies) == ["Policy", "Start", "Région", "Exposure", "Claimed"]
    assert list(map(str, policies.iloc[1])) == ["002", "2020-03-02 00:00:00", "NA", "1.0", "TRUE"]


@pytest.mark.parametrize("label", ["", "Current year", "2021 (see note)"])
@pytest.mark.parametrize("place", range(4))
def test_a_step_of_the_staircase_is_never_set_aside(label, place):
    origins = [label if n == place else year for n, year in enumerate(YEARS)]
    with pytest.raises(UserError, match=rf"has 1 bad row.\nLine {place + 2}: Origin must be"):
        read(laid_out(origins))


def test_totals_and_ratios_among_the_origins_are_set_aside():
    header, *rows = laid_out()
    total, ratios = ["", *np.nansum(VALUES, axis=0)], ["", "", 1.55, 1.11, 1.02]
    assert_whole(read([header, total, rows[0], ratios, *rows[1:], total]))


def test_an_undated_prior_column_needs_the_users_word_too():
    header, *rows = laid_out()
    table = list(zip(header, ["Prior", 900, 901, 902, 903], *rows, strict=True))
    with pytest.raises(UserError, match='has "Prior"'):
        read(table)
    assert_whole(read(table, prior="omit"))


def test_a_pivot_table_names_each_origin_once():
    cells = [
        ["" if age else 2020 + n, age, v] for n, row in enumerate(PAID) for age, v in enumerate(row)
    ]
    assert_whole(read([["AY", "Lag", "Paid"], *cells]))
    cells[4][0] = ""  # Its lag starts again, so it is not the origin above.
    with pytest.raises(UserError, match="AY must be a period"):
        read([["AY", "Lag", "Paid"], *cells])
