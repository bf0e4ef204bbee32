import subprocess
import sys
from itertools import combinations

import numpy as np
import pytest

from gallery import MODELS
from riskbench_app.theme import DARK, LIGHT, Palette

# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
VISIONS = {
    "typical": np.eye(3),
    "protanopia": [
        [0.152286, 1.052583, -0.204868],
        [0.114503, 0.786281, 0.099216],
        [-0.003882, -0.048116, 1.051998],
    ],
    "deuteranopia": [
        [0.367322, 0.860646, -0.227968],
        [0.280085, 0.672501, 0.047413],
        [-0.01182, 0.04294, 0.968881],
    ],
    "tritanopia": [
        [1.255528, -0.076749, -0.178779],
        [-0.078411, 0.930809, 0.147602],
        [0.004733, 0.691367, 0.3039],
    ],
}
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
themes = pytest.mark.parametrize("theme", [LIGHT, DARK], ids=["light", "dark"])


def xyz(colour, vision="typical"):
    rgb = np.array(list(bytes.fromhex(colour[1:]))) / 255
    linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    return TO_XYZ @ np.clip(VISIONS[vision] @ linear, 0, 1)


def lab(colour, vision):
    x, y, z = np.cbrt(xyz(colour, vision) / TO_XYZ.sum(axis=1))
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


@themes
@pytest.mark.parametrize("vision", VISIONS)
def test_twelve_models_the_mean_and_actuals_look_different(theme, vision):
    colours = [*map(Palette(MODELS, theme).colour, MODELS), theme.ink]
    gaps = [np.linalg.norm(lab(a, vision) - lab(b, vision)) for a, b in combinations(colours, 2)]
    assert min(gaps) > 11


@themes
def test_text_has_the_contrast_that_wcag_asks(theme):
    inks = [theme.ink, theme.muted, theme.accent, theme.warning, theme.danger, theme.good]
    pairs = [
        (ink, ground) for ink in inks for ground in (theme.window, theme.surface, theme.raised)
    ]
    for pair in [*pairs, (theme.on_accent, theme.accent)]:
        darker, lighter = sorted(xyz(colour)[1] + 0.05 for colour in pair)
        assert lighter / darker >= 4.5, pair


def test_the_mean_is_grey_and_takes_no_colour_from_the_rest():
    palette = Palette(["Mean", "GLM"], LIGHT)
    assert palette.colour("Mean") == LIGHT.neutral
    assert palette.colour("GLM") == Palette(["GLM"], LIGHT).colour("GLM") != LIGHT.neutral


def test_models_that_must_share_a_colour_differ_in_dash_and_marker():
    names = [f"Model {n}" for n in range(24)]
    palette = Palette(names, LIGHT)
    assert len({(palette.colour(name), palette.dash(name)) for name in names}) == 24
    assert len({(palette.colour(name), palette.marker(name)) for name in names}) == 24


@pytest.mark.parametrize(
    ("module", "spared"),
    [
        ("theme", {"pandas", "PySide6"}),
        ("charts.figures", {"pandas", "pyqtgraph"}),
        ("export.workbook", {"PySide6"}),
    ],
)
def test_heavy_libraries_stay_out(module, spared):
    code = f"import sys, riskbench_app.{module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not spared & set(loaded)
