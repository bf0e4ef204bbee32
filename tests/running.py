"""Runs Riskbench as users do: in a process of its own, with plugins really installed."""

import os
import subprocess
import sys
import time
from zipfile import ZipFile

COMMAND = [sys.executable, "-P", "-c", "from riskbench_app.cli import main; main()"]
FREQUENCY = ["--task", "frequency", "--target", "Claims", "--exposure", "Exposure"]


def environment(**variables):
    return {**os.environ, **{name: str(value) for name, value in variables.items()}}


def riskbench(*arguments, cwd=None, **variables):
    command = [*COMMAND, *map(str, arguments)]
    done = subprocess.run(
        command, cwd=cwd, env=environment(**variables), capture_output=True, text=True, timeout=300
    )
    assert "Traceback" not in done.stderr + done.stdout
    return done


def install(package, site):
    """Build the package's wheel and unpack it in `site`, a folder to put on PYTHONPATH."""
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel"]
    subprocess.run(build, cwd=package, check=True, capture_output=True)
    (wheel,) = (package / "dist").glob("*.whl")
    with ZipFile(wheel) as archive:
        archive.extractall(site)


def until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()
