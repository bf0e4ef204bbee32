from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPolygonF

from gallery import LONG, MARKUP, MODELS, by_factor, chart, gallery, heat, tree
from riskbench import Series
from riskbench_app.charts.figures import as_image, figure
from riskbench_app.charts.text import SMALL
from riskbench_app.charts.tree import leaves, pruned
from riskbench_app.theme import LIGHT, Palette

pytestmark = pytest.mark.usefixtures("qapp")
BLOCKS, PALETTE = gallery(), Palette(MODELS, LIGHT)
BLUE, ORANGE = PALETTE.colour("GLM"), PALETTE.colour("Boosting")


def drawn(block, width=720):
    made = figure(block, PALETTE)
    return made.draw(width, np.ceil(made.height_for(width)))


def texts(canvas):
    return [label.text for label in canvas.labels]


def place(canvas, text):
    label = next(label for label in canvas.labels if label.text == text)
    return label.place.map(label.box.center())


def colour_at(canvas, x, y):
    """The colour level with the labels `x` and `y`."""
    point = QPointF(place(canvas, x).x(), place(canvas, y).y())
    return as_image(canvas, LIGHT.surface, 1).pixelColor(int(point.x()), int(point.y())).name()


def pixels(canvas, colour):
    """The x and y of every pixel of one colour."""
    image = as_image(canvas, LIGHT.surface, 1)
    grid = np.frombuffer(image.constBits(), np.uint32).reshape(image.height(), -1)
    return np.nonzero(grid == QColor(colour).rgb())[::-1]


def assert_legible(canvas):
    page = QRectF(-1, -1, canvas.width + 2, canvas.height + 2)
    shapes = [
        (label.text, label.place.map(QPolygonF(label.box.adjusted(0, 1.5, 0, -1.5))))
        for label in canvas.labels
        if label.text.strip()
    ]
    boxed = [(text, shape, shape.boundingRect()) for text, shape in shapes]
    assert [text for text, _, box in boxed if not page.contains(box)] == []
    pairs = combinations(boxed, 2)
    assert [(a[0], b[0]) for a, b in pairs if a[2].intersects(b[2]) and a[1].intersects(b[1])] == []


@pytest.mark.parametrize("width", [300, 560, 1400])
@pytest.mark.parametrize("title", BLOCKS)
def test_no_text_overlaps_or_is_clipped(title, width):
    assert_legible(drawn(BLOCKS[title], width))


names = st.lists(st.text("Wil 1_<é", max_size=70), min_size=1, max_size=70)


@given(names, st.integers(280, 1500), st.booleans())
def test_any_names_stay_legible(names, width, horizontal):
    assert_legible(drawn(by_factor("", names, ["GLM"], horizontal=horizontal), width))


@given(names, names, st.integers(280, 1500))
def test_any_names_stay_legible_round_a_heat_map(rows, columns, width):
    values = np.arange(len(rows[:8]) * len(columns)).reshape(-1, len(columns)) * 1234.5
    assert_legible(drawn(heat("", values, rows=rows[:8], columns=columns), width))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", ["line", "steps", "points", "bars", "guide"])
@given(st.lists(st.tuples(*[st.floats(width=32)] * 4), max_size=6), *[st.booleans()] * 3)
def test_any_numbers_can_be_drawn_and_read(kind, rows, log_x, log_y, horizontal):
    x, y, low, high = np.reshape(rows, (-1, 4)).T
    series = Series("Any", x, y, kind=kind, low=low, high=high)
    canvas = drawn(chart("", series, log_x=log_x, log_y=log_y, horizontal=horizontal))
    as_image(canvas, LIGHT.surface, 1)
    canvas.read(QPointF(360, 150))
    assert_legible(canvas)


def test_the_first_label_along_the_foot_has_room():
    guide = Series("Any", [0], [0], kind="guide", low=[5.2e16], high=[-2.2e16])
    assert_legible(drawn(chart("", guide, log_x=True, horizontal=True)))


def test_markup_is_drawn_letter_for_letter():
    assert set(MARKUP) <= set(texts(drawn(BLOCKS["Markup"])))


def test_long_names_move_to_the_side_and_stay_whole():
    assert f"{LONG} 8" in " ".join(texts(drawn(BLOCKS["Long names"])))


def test_long_slanted_names_wrap_and_stay_whole():
    columns = [f"Probability of attachment in year {n} of the cover" for n in range(10)]
    canvas = drawn(heat("", np.ones((2, 10)), columns=columns))
    assert any(label.place.isRotating() for label in canvas.labels)
    assert all(name in " ".join(texts(canvas)) for name in columns)


def test_skipped_names_are_owned_up_to():
    assert any("one in" in text for text in texts(drawn(BLOCKS["Many levels"])))


def test_a_bar_runs_from_its_base_to_its_y():
    bars = Series("", [0, 1], [40, 70], kind="bars", base=[0, 40], model="GLM")
    canvas = drawn(chart("", bars, categories=["Net", "Loading"]))
    ys = [place(canvas, label).y() for label in ("20", "60")]
    image = as_image(canvas, LIGHT.surface, 1)
    found = [
        [image.pixelColor(int(place(canvas, x).x()), int(y)).name() == BLUE for y in ys]
        for x in ("Net", "Loading")
    ]
    assert found == [[True, False], [False, True]]


def test_grouped_bars_stand_side_by_side():
    sets = [Series("", [0], [5], kind="bars", model=model) for model in ("GLM", "Boosting")]
    canvas = drawn(chart("", *sets, categories=["All"]))
    assert (
        pixels(canvas, BLUE)[0].max() < place(canvas, "All").x() < pixels(canvas, ORANGE)[0].min()
    )


def test_horizontal_categories_run_from_the_top():
    bars = Series("", [0, 1], [10, 1], kind="bars", model="GLM")
    canvas = drawn(chart("", bars, categories=["First", "Last"], horizontal=True))
    assert place(canvas, "First").y() < place(canvas, "Last").y()
    assert colour_at(canvas, "6", "First") == BLUE != colour_at(canvas, "6", "Last")


def test_a_point_lands_on_its_ticks_on_log_axes():
    points = Series("", [1, 100, 1e4], [0.001, 0.1, 0.5], kind="points", model="GLM")
    assert colour_at(drawn(chart("", points, log_x=True, log_y=True)), "100", "0.1") == BLUE


def test_exposure_has_an_axis_of_its_own():
    block = BLOCKS["By factor"]
    with_bars, without = texts(drawn(block)), texts(drawn(replace(block, exposure=None)))
    assert {"Exposure in years", "40,000"} <= set(with_bars) - set(without)
    assert [text for text in with_bars if "%" in text] == [text for text in without if "%" in text]


def test_thinning_a_long_line_keeps_its_spike():
    y = np.zeros(20_000)
    y[12_345] = 80
    canvas = drawn(chart("", Series("", np.arange(20_000), y, model="GLM")))
    assert pixels(canvas, BLUE)[1].min() == pytest.approx(place(canvas, "80").y(), abs=4)


def test_a_line_breaks_at_an_unknown_value():
    line = Series("", range(5), [1, 1, np.nan, 1, 1], model="GLM")
    canvas = drawn(chart("", line, categories=list("abcde")))
    xs = pixels(canvas, BLUE)[0]
    assert len(xs)
    assert not ((xs > place(canvas, "b").x() + 5) & (xs < place(canvas, "d").x() - 5)).any()


def test_one_wild_interval_does_not_flatten_the_rest():
    y = np.array([1.0, 2, 3, 2, 1])
    points = Series(
        "", range(5), y, kind="points", low=y - 0.2, high=y + np.array([0.2] * 4 + [1e9])
    )
    assert "3.0" in texts(drawn(chart("", points, categories=list("abcde"))))


def test_an_empty_chart_says_so():
    assert "No values to draw" in texts(drawn(BLOCKS["Empty"]))


def test_amounts_too_wide_for_their_cells_are_abbreviated():
    block = heat("", np.full((2, 15), 1_234_567_890.0), format=",.0f")
    assert "1.23bn" in texts(drawn(block))
    assert "1,234,567,890" in texts(drawn(block, 1500))


def test_colour_follows_shades_about_the_centre_and_blanks_stay_blank():
    block = heat("", [[5, 5, np.nan]], shades=[[0, 2, 9]], centre=1, columns=list("abc"))
    canvas = drawn(block)
    image, y = as_image(canvas, LIGHT.surface, 1), int(place(canvas, "1990").y())
    below, above, blank = (image.pixelColor(int(place(canvas, x).x()) + 20, y) for x in "abc")
    assert below.blue() > below.red()
    assert above.red() > above.blue()
    assert blank.name() == LIGHT.surface


def test_a_joined_name_breaks_where_a_word_starts():
    room = SMALL.width("AttachmentProbabil")
    assert SMALL.wrapped("AttachmentProbability", room) == ["Attachment", "Probability"]


def test_pruning_keeps_the_splits_above_the_leaves():
    part = pruned(tree(3), range(4, 6))
    assert leaves(part) == 2
    assert [part.children[0].branch, part.children[0].children[0].branch] == [
        "Driver age ≥ 23",
        "Driver age < 22",
    ]
