import os
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader
from PySide6.QtGui import QImage

from documents import VERDICT, document, standings
from gallery import LONG, MARKUP, MODELS, chart, gallery, tree
from riskbench import Choice, Diagram, Note, Series, Table, UserError
from riskbench.blocks import Section
from riskbench_app.export.pdf import write_pdf

BLOCKS = gallery()


@pytest.fixture
def printed(qapp, tmp_path):
    def write(report):
        write_pdf(report, tmp_path / "report.pdf")
        return PdfReader(tmp_path / "report.pdf")

    return write


def words(*pages):
    return " ".join(word for page in pages for word in page.extract_text().split())


def test_the_first_page_is_the_summary(printed, tmp_path):
    logo = QImage(300, 100, QImage.Format.Format_RGB32)
    logo.fill("navy")
    logo.save(str(tmp_path / "logo.jpg"))
    data = Section("data", "Rows", "data", [Note("3 rows were left out.", tone="warning")])
    settings = {"author": "Pricing team", "commentary": "Adopt it.", "logo": tmp_path / "logo.jpg"}
    first = printed(document(sections=[data], **settings)).pages[0]
    for expected in (VERDICT, "Pricing team", "Adopt it.", "GLM 24.574", "3 rows were left out."):
        assert expected in words(first)
    assert len(first.images) == 1


def test_parts_follow_the_steps_and_the_contents_give_their_pages(printed):
    steps = {"decide": "Decisions", "explore": "Exploration", "data": "Data and exclusions"}
    sections = [Section(step, "Charts", step, [BLOCKS["Deep tree"]]) for step in steps]
    pages = printed(document(sections=sections)).pages
    for number, title in enumerate(reversed(steps.values()), 1):
        page = int(re.search(rf"{title} (\d+)", words(pages[0]))[1])
        assert f"{number} {title}" in words(pages[page - 1])
        assert f"Page {page} of {len(pages)}" in words(pages[page - 1])
    assert 'target = "Claims"' in words(pages[-1])
    assert "ab" * 32 in words(*pages)


def test_the_verdict_and_leaderboard_are_printed_once(printed):
    blocks = [Note(VERDICT, tone="verdict"), standings(), Note("ELM failed.", tone="warning")]
    text = words(
        *printed(document(sections=[Section("leaderboard", "Ranks", "compare", blocks)])).pages
    )
    assert [text.count(part) for part in (VERDICT, "24.574", "ELM failed.")] == [1, 1, 1]


@pytest.mark.parametrize(("paper", "size"), [("A4", [595, 842]), ("Letter", [612, 792])])
def test_paper(printed, paper, size):
    assert [round(side) for side in printed(document(paper=paper)).pages[0].mediabox[2:]] == size


def test_every_kind_of_figure_is_vector_and_loses_no_row(printed):
    blocks = [block for title, block in BLOCKS.items() if title not in ("Monthly", "Cloud")]
    pages = printed(document(*blocks, Diagram("Large", tree(5)), paper="Letter")).pages
    assert not any(page.images for page in pages)
    text = words(*pages)
    assert all(f"Region {n:03}" in text for n in range(200))
    assert text.split("Large", 1)[1].count("Driver age ≥ 21") == 16
    assert f"{BLOCKS['Triangle'].values[0, 9]:,.0f}" in text
    assert "could not be printed" not in text


@pytest.mark.parametrize("name", [*MARKUP[:4], "Ωμέγα Москва"])
def test_text_is_never_markup(printed, name):
    blocks = [
        Note(name, title=name),
        Table(name, pd.DataFrame({name: [name]}), caption=name),
        chart(name, Series(name, [0], [1]), categories=[name]),
    ]
    pages = printed(document(*blocks, title=name, author=name, commentary=name)).pages
    assert words(pages[0]).count(name) == 4  # With the footer.
    assert words(pages[1]).count(name) == 10


def test_a_long_table_repeats_its_header_and_keeps_its_total(printed):
    frame = pd.DataFrame({"Level": [f"{LONG} {LONG}"] * 500 + ["Total"], "Relativity": range(501)})
    pages = printed(document(Table("Rates", frame, total_row=True))).pages
    assert all("Level Relativity" in words(page) for page in pages[1:3])
    assert "Total 500 The first 40 of 500 rows are shown. The workbook has all." in words(*pages)


def test_a_wide_table_continues_within_the_margins(printed):
    frame = pd.DataFrame(1e8 + np.arange(48.0).reshape(2, 24)).add_prefix("Age ")
    page, starts = printed(document(Table("Wide", frame))).pages[1], {}

    def note(text, matrix, place, *_):
        starts[text.strip()] = matrix[4] + place[4]

    page.extract_text(visitor_text=note)
    assert all(f"{value:,.0f}" in words(page) for value in frame.to_numpy().ravel())
    assert 400 < max(x for text, x in starts.items() if text.startswith("100,")) < 595 - 54 - 35


def test_a_choice_prints_its_first_views_and_names_the_rest(printed):
    views = {name: [chart("Fit", Series("", [0], [1]))] for name in ("Age", "Power", "Region")}
    text = words(*printed(document(Choice("Factor", views, printed=2))).pages)
    assert "Fit: Age Fit: Power" in text  # Side by side.
    assert "Fit: Region" not in text
    assert "Factor: Region." in text


def test_a_malformed_block_costs_only_its_section(printed):
    broken = Section("broken", "Broken", "compare", [chart("", Series("", [0, 1], [1, 2, 3]))])
    text = words(*printed(document(Note("Still here."), sections=[broken])).pages)
    assert "could not be printed" in text
    assert "Still here." in text


def test_an_unreadable_logo_is_refused(printed, tmp_path):
    (tmp_path / "logo.png").write_text("not a picture")
    with pytest.raises(UserError, match="The logo must be a PNG or JPEG"):
        printed(document(logo=tmp_path / "logo.png"))


def test_it_needs_no_display_whatever_the_environment_asks(tmp_path):
    code = (
        "import sys, pathlib, documents, gallery; from riskbench_app.export.pdf import write_pdf;"
        "write_pdf(documents.document(gallery.gallery()['Lorenz']), pathlib.Path(sys.argv[1]))"
    )
    settings = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    settings |= {"QT_QPA_PLATFORM": "xcb", "PYTHONPATH": str(Path(__file__).parents[2])}
    subprocess.run([sys.executable, "-c", code, tmp_path / "a.pdf"], env=settings, check=True)
    assert "No skill" in words(*PdfReader(tmp_path / "a.pdf").pages)


def test_the_summary_keeps_to_a_page_however_many_warnings(printed):
    warnings = [Note(f"Warning {n}. {LONG * 4}", tone="warning") for n in range(9)]
    report = document(sections=[Section("data", "Rows", "data", warnings)], paper="Letter")
    pages = printed(replace(report, standings=standings(MODELS * 2))).pages
    assert "Warning 0." in words(pages[0])
    assert "Part 1 gives all 9." in words(pages[0])
    assert "Warning 8." in words(*pages[1:])


@pytest.mark.parametrize(("commentary", "page"), [("", 0), ("A line.\n" * 35, 1)])
def test_the_leaderboards_chart_joins_the_summary_if_there_is_room(printed, commentary, page):
    section = Section("leaderboard", "Ranks", "compare", [BLOCKS["Gap to leader"]])
    pages = printed(document(sections=[section], commentary=commentary)).pages
    assert [n for n, each in enumerate(pages) if "Gap to leader" in words(each)] == [page]
