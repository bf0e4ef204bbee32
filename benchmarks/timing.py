"""What every benchmark shares: the real data's folder, a timer and one way to print a ratio."""

import sys
import time
from pathlib import Path

SHARED = Path(__file__).parents[2] / "shared" / "data"
RISKBENCH = [sys.executable, "-P", "-c", "from riskbench_app.cli import main; main()"]


def best_of(work, repeats=3):
    """The shortest of several timings, so that compiling and cold caches do not count."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return min(seconds)


def ratio(work, ours, peer_name, peer, unit="s"):
    print(f"{work}: Riskbench {ours:.3g} {unit}, {peer_name} {peer:.3g} {unit}, {peer / ours:.2f}×")
