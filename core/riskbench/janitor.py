"""A small process that clears up when the program ends, even if it was killed.

It reads what to watch from a pipe. The system closes that pipe when the program dies.
"""

import json
import shutil
import subprocess
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import IO

import psutil


def watch(leftover: int | Path) -> None:
    """Have a process, or a temporary file or folder, removed if it outlives this program."""
    line = json.dumps(leftover if isinstance(leftover, int) else str(leftover.absolute()))
    with suppress(OSError):
        _pipe().write(f"{line}\n".encode())


@cache
def _janitor() -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        [sys.executable, "-P", __file__],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        bufsize=0,
        start_new_session=True,
    )


def _pipe() -> IO[bytes]:
    pipe = _janitor().stdin
    assert pipe
    return pipe


def _serve() -> None:
    processes, paths = [], []
    for leftover in map(json.loads, sys.stdin):
        if isinstance(leftover, str):
            paths.append(Path(leftover))
        else:
            with suppress(psutil.Error):
                processes.append(psutil.Process(leftover))  # It notices if the id is used again.
    for process in processes:
        with suppress(psutil.Error):
            for doomed in (process, *process.children(recursive=True)):
                doomed.kill()
    psutil.wait_procs(processes, timeout=0.2)
    for path in paths:
        shutil.rmtree(path, ignore_errors=True)
        with suppress(OSError):
            path.unlink()


if __name__ == "__main__":
    _serve()
