from dataclasses import replace
from datetime import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest

from documents import VERDICT, document
from gallery import LONG, MARKUP, gallery, heat
from riskbench import Choice, Table
from riskbench_app.export import workbook


@pytest.fixture
def written(tmp_path):
    def write(*blocks, **settings):
        workbook.write_workbook(document(*blocks, **settings), tmp_path / "tables.xlsx")
        return openpyxl.load_workbook(tmp_path / "tables.xlsx")

    return write


def body(sheet):
    return list(sheet.iter_rows(min_row=5, values_only=True))


def test_the_contents_list_every_sheet(written):
    views = {name: [heat(LONG, [[1.0]])] for name in ("a/b:c", "A?B*C", "'quoted'", "")}
    titled = [Table(title, pd.DataFrame({"A": [1]})) for title in ("History", "Contents", "", "[]")]
    book = written(Choice("Triangle", views, printed=1), *titled)
    assert book["Contents"]["A3"].value == VERDICT
    assert [row[0] for row in body(book["Contents"])[1:]] == book.sheetnames[1:]
    assert len({name.casefold() for name in book.sheetnames}) == 11
    assert book.worksheets[2]["A1"].value == f"{LONG}: a/b:c"


def test_a_malformed_block_costs_only_its_sheet(written):
    sound = Table("Sound", pd.DataFrame({"A": [1.5]}))
    ragged = replace(heat("Ragged", [[1.0]]), values=[1.0, 2.0])
    book = written(
        ragged, Table("No frame", None), replace(sound, title="Odd", formats=None), sound
    )
    cells = [str(cell.value) for sheet in book for cell in sheet["A"]]
    assert sum("could not be written" in cell for cell in cells) == 3
    assert body(book["Sound"]) == [(1.5,)]


@pytest.mark.parametrize(
    ("value", "spec", "excel"),
    [
        (1234567.891, ",.0f", "#,##0"),
        (0.123456789, ".2%", "0.00%"),
        (-0.05, "+z.1%", "+0.0%;-0.0%;0.0%"),
        (2024, ".0f", "0"),
        (1.5e-9, ".1e", "0.0E+00"),
        (0.0123456, "", "0.00000"),
        (0.0123456, ".2g", "0.000"),
        (1e-7, "", "0.000E+00"),
        (12, "", "#,##0"),
    ],
)
def test_numbers_keep_their_precision_and_their_look(written, value, spec, excel):
    sheet = written(Table("Figures", pd.DataFrame({"A": [value]}), formats={"A": spec}))["Figures"]
    assert (sheet["A5"].value, sheet["A5"].number_format) == (value, excel)
    assert sheet.freeze_panes == "B5"


def test_blanks_infinities_dates_and_codes(written):
    frame = pd.DataFrame(
        {
            "Number": [np.nan, -np.inf],
            "Count": pd.array([None, 3], "Int64"),
            "Date": pd.to_datetime([None, "2024-02-29"]),
            "Postcode": pd.Categorical(["00501", None]),
        }
    )
    assert body(written(Table("Mixed", frame))["Mixed"]) == [
        (None, None, None, "00501"),
        ("−∞", 3, datetime(2024, 2, 29), None),
    ]


@pytest.mark.parametrize("name", [*MARKUP, "{=A1}", "@SUM(A1)", "mailto:a@b.c", "<r><t>x</t></r>"])
def test_text_never_becomes_a_formula_or_a_link(written, name):
    book = written(Table(name, pd.DataFrame({name: [name]}), caption=name), title=name)
    assert [cell.value for cell in book.worksheets[2]["A"]] == [name, name, None, name, name]
    cells = [cell for sheet in book for row in sheet.rows for cell in row]
    assert not any(cell.data_type == "f" or cell.hyperlink for cell in cells)


def test_a_heat_map_is_a_table_with_its_exclusions_struck_out(written):
    block = gallery()["Link ratios"]
    sheet = written(block)["Link ratios"]
    values = np.array([row[1:] for row in body(sheet)], float)
    np.testing.assert_allclose(values, block.values, rtol=1e-15)
    assert [cell.coordinate for row in sheet.rows for cell in row if cell.font.strike] == ["D6"]


def test_a_table_past_the_row_limit_continues_on_further_sheets(written, monkeypatch):
    monkeypatch.setattr(workbook, "MOST_ROWS", 4)
    sheets = written(Table("Rows", pd.DataFrame({"A": range(10)}), total_row=True)).worksheets[2:-1]
    assert [sheet.title for sheet in sheets] == [f"Rows ({n} of 3)" for n in (1, 2, 3)]
    assert [row[0] for sheet in sheets for row in body(sheet)] == list(range(10))
    assert [sheet["A"][-1].font.bold for sheet in sheets] == [False, False, True]
