"""A default comparison, with its report, of one and of ten million simulated policies."""

import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from simulated import FREQUENCY, policies
from timing import RISKBENCH


def measure(path):
    """Seconds, and peak gigabytes over all processes with shared pages counted once."""
    command = [*RISKBENCH, "compare", path, *FREQUENCY, "--out", path.with_suffix("")]
    start, peak = time.perf_counter(), 0
    with psutil.Popen(command, stderr=subprocess.DEVNULL) as run:
        while run.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(p.memory_full_info().pss for p in (run, *run.children())))
            time.sleep(0.25)
    assert run.returncode == 0
    return time.perf_counter() - start, peak / 1e9


with tempfile.TemporaryDirectory() as folder:
    figures = []
    for rows in (1_000_000, 10_000_000):
        policies(rows).to_parquet(path := Path(folder, f"{rows}.parquet"))
        figures.append(measure(path))
        print("{:,} policies: {:.0f} s, {:.1f} GB".format(rows, *figures[-1]), flush=True)
    print(f"Ten times the policies take {figures[1][0] / figures[0][0]:.1f}× the time")
