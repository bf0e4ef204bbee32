"""Runs every benchmark in turn, or those named: python benchmarks/run.py [glm reading ...]."""

import subprocess
import sys
from pathlib import Path

scripts = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.py"))}
for name in sys.argv[1:] or [
    name for name in scripts if name not in ("run", "simulated", "timing")
]:
    print(f"\n# {name}", flush=True)
    subprocess.run([sys.executable, scripts[name]], check=True)
