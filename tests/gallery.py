"""Blocks of every kind, from the everyday to the awkward."""

import numpy as np

from riskbench import Action, Chart, Diagram, HeatMap, Node, Series

MODELS = [
    "Mean", "GLM", "Boosting", "Random forest", "Extreme learning machine", "Blend", "Tariff",
    "Lasso", "Ridge", "Neural network", "Model tree", "Credibility",
    "Boosting with monotone constraints on bonus-malus and vehicle power",
]  # fmt: skip
MARKUP = ["<b>age<25</b>", "#set $x$ & *y*", "=1+1", 'a -> b, "c" \\ d_e', "http://example.com"]
LONG = "Commercial vehicles over 3.5 tonnes used for haulage outside the home region"
EXCLUDE = Action("Leave out & refit", ("models", "chain-ladder", "exclude"), [1, 2], append=True)


def chart(title, *series, **fields):
    return Chart(title, series, **{"x_label": "Driver age", "y_label": "Claims per year"} | fields)


def heat(title, values, **fields):
    rows, columns = np.shape(values)
    named = {
        "rows": [str(1990 + n) for n in range(rows)],
        "columns": [str(12 * (n + 1)) for n in range(columns)],
        "x_label": "Months of development",
        "y_label": "Origin",
    }
    return HeatMap(title, values, **named | fields)


def tree(depth, branch=""):
    children = [tree(depth - 1, f"Driver age {sign} {20 + depth}") for sign in "<≥" if depth]
    return Node("Frequency 0.0712\n12% of exposure", children, branch)


def vine(depth):
    return Node("Frequency 0.07", [tree(0, LONG), vine(depth - 1)] if depth else [], "Otherwise")


def by_factor(title, names, models, **fields):
    rng = np.random.default_rng(1)
    x = np.arange(len(names))
    y = 0.06 + 0.1 * np.exp(-4 * x / len(x))
    seen = y + rng.normal(0, 0.004, len(x))
    return chart(
        title,
        Series("Actual", x, seen, kind="points", actual=True, low=seen - 0.008, high=seen + 0.008),
        *(Series(m, x, y * (1 + 0.04 * (n - 1)), model=m) for n, m in enumerate(models)),
        categories=names,
        exposure=Series("Exposure in years", x, rng.uniform(2e3, 4e4, len(x))),
        y_format=".1%",
        **fields,
    )


def gallery():
    rng = np.random.default_rng(0)
    x, five, ten = np.linspace(0, 1, 200), np.arange(5), np.arange(10)
    many, levels = rng.lognormal(7, 1, 20_000), [f"Region {n:03}" for n in range(200)]
    paid = np.where(ten[:, None] + ten < 10, rng.uniform(3e5, 5e5, (10, 10)).cumsum(1), np.nan)
    gaps = np.array([0, 0.004, 0.012, 0.023, 0.07])
    holes = [1, 2, np.nan, 3, np.inf, 2, 4, -np.inf, 1, 2]
    blocks = [
        by_factor("By factor", [f"{a} to {a + 4}" for a in range(20, 80, 5)], MODELS[1:4]),
        by_factor("Twelve models", [str(n + 1) for n in ten], MODELS),
        by_factor("Many levels", levels, MODELS[1:3]),
        by_factor("Long names", [f"{LONG} {n}" for n in range(9)], MODELS[1:2], x_label=LONG),
        by_factor("Markup", MARKUP, [], x_label=MARKUP[0], y_label=MARKUP[1]),
        by_factor("On its side", [LONG, *MARKUP], [], horizontal=True),
        chart(
            "Lorenz",
            Series("No skill", [0, 1], [0, 1], kind="guide"),
            *(Series(m, x, x ** (1.5 + n / 3), model=m) for n, m in enumerate(MODELS[1:5])),
            x_format=".0%",
            y_format=".0%",
        ),
        chart(
            "Gap to leader",
            Series("", [0, 4], [0, 0], kind="guide"),
            *(
                Series("", [n], [g], kind="points", model=m, low=[g - 0.005], high=[g + 0.005])
                for n, (m, g) in enumerate(zip(MODELS[4::-1], gaps, strict=True))
            ),
            categories=MODELS[4::-1],
            horizontal=True,
            y_format="+.1%",
        ),
        chart(
            "Grouped bars",
            *(
                Series(m, five, y, kind="bars", model=m, low=y * 0.9, high=y * 1.1)
                for m, y in zip(MODELS[:3], rng.uniform(1e6, 9e6, (3, 5)), strict=True)
            ),
            categories=[str(2020 + n) for n in five],
        ),
        chart(
            "Waterfall",
            Series("Premium", [0, 4], [210, 305], kind="bars"),
            Series("Loading", [1, 2, 3], [240, 290, 305], kind="bars", base=[210, 240, 290]),
            categories=["Net risk premium", "Expenses", "Commission", "Profit", "Gross premium"],
        ),
        chart(
            "Cloud",
            Series("GLM", many, many * rng.lognormal(0, 0.5, 20_000), kind="points", model="GLM"),
            Series("", [20, 5e4], [20, 5e4], kind="guide"),
            log_x=True,
            log_y=True,
        ),
        chart("Long line", Series("", np.arange(20_000), rng.normal(size=20_000).cumsum())),
        chart(
            "Steps and bands",
            Series("Tariff", ten, ten**0.5, kind="steps", low=ten**0.4 - 0.2, high=ten**0.6 + 0.2),
            Series("GLM", 9 * x, 3 - 2 * x, model="GLM", low=2.9 - 2.3 * x, high=3.1 - 1.7 * x),
        ),
        chart(
            "Histogram", Series("", 100 * ten + 50, [1, 4, 9, 14, 12, 8, 5, 3, 2, 1], kind="bars")
        ),
        chart("Origins", *(Series(str(1990 + n), 2000 + ten, paid[n]) for n in ten)),
        chart("Holes", Series("Line", ten, holes), Series("Bars", ten, holes, kind="bars")),
        chart("Constant", Series("Flat", five, [3.0] * 5)),
        chart("Empty", Series("Nothing", [], [])),
        chart(
            "Tall",
            Series("", np.arange(200), np.sort(rng.normal(size=200))[::-1], kind="bars"),
            categories=levels,
            horizontal=True,
        ),
        heat("Triangle", paid, format=",.0f"),
        heat(
            "Link ratios",
            paid[:, 1:] / paid[:, :-1],
            format=".3f",
            shades=rng.normal(size=(10, 9)),
            centre=0,
            struck=[(1, 2)],
            actions={(1, 2): [EXCLUDE]},
        ),
        heat(
            "Correlation",
            rng.uniform(-1, 1, (13, 13)),
            rows=MODELS,
            columns=MODELS,
            format=".2f",
            centre=0,
        ),
        heat("Monthly", rng.normal(size=(120, 120)).cumsum(1)),
        Diagram("Tree", tree(3)),
        Diagram("Deep tree", vine(7)),
    ]
    return {block.title: block for block in blocks}
