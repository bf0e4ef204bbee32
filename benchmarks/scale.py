"""The default models on one and on ten million simulated policies with 20 features."""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil


def write_book(path, rows):
    rng, columns, score = np.random.default_rng(0), {}, -2.8
    for k in range(10):
        number, code = rng.integers(100, size=rows), rng.integers(3 + 2 * k, size=rows)
        score = score + (np.sin(number / 25 + k) + np.cos(code * 2.0)) / (4 + 2 * k)
        levels = [f"L{level}" for level in range(3 + 2 * k)]
        columns |= {f"Number{k}": number, f"Factor{k}": pd.Categorical.from_codes(code, levels)}
    exposure = rng.uniform(0.1, 1, rows).round(2)
    claims = rng.poisson(np.exp(score) * exposure)
    pd.DataFrame(columns | {"Exposure": exposure, "Claims": claims}).to_parquet(path)


def measure(path):
    """Seconds, and peak gigabytes over all processes with shared pages counted once."""
    command = [
        sys.executable,
        "-P",
        "-c",
        "from riskbench_app.cli import main; main()",
        "compare",
        path,
    ]
    command += ["--task", "frequency", "--target", "Claims", "--exposure", "Exposure"]
    command += ["--holdout", "0.2", "--no-report", "--out", path.with_suffix("")]
    start, peak = time.perf_counter(), 0
    with psutil.Popen(command, stderr=subprocess.DEVNULL) as run:
        while run.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(p.memory_full_info().pss for p in (run, *run.children())))
            time.sleep(0.5)
    assert run.returncode == 0
    return time.perf_counter() - start, peak / 1e9


with tempfile.TemporaryDirectory() as folder:
    figures = []
    for rows in (1_000_000, 10_000_000):
        write_book(path := Path(folder, f"{rows}.parquet"), rows)
        figures.append(measure(path))
        print("{:,} policies: {:.0f} s, {:.1f} GB".format(rows, *figures[-1]), flush=True)
    print(f"Ten times the policies take {figures[1][0] / figures[0][0]:.1f}× the time")
