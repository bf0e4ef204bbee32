"""Reading and checking a CSV and a workbook, beside pandas, and how the cost grows with rows."""

import sys
import tempfile
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
from pyarrow import csv
from timing import best_of, ratio

from riskbench import TASKS
from riskbench.data.prepare import prepare_book
from riskbench.data.read import read_dataset
from riskbench.data.roles import Roles
from riskbench.data.source import Source

ROWS, SHEET_ROWS = 700_000, 50_000


def write_book(path, rows):
    rng = np.random.default_rng(0)
    exposure = rng.uniform(0.01, 1, rows).round(2)
    claims = rng.poisson(0.1 * exposure)
    columns = {
        "Policy": np.char.add("P", np.arange(rows).astype(str)),
        "Start": np.datetime64("2020-01-01") + rng.integers(0, 1500, rows),
        "Age": rng.integers(18, 90, rows),
        "Power": rng.integers(30, 200, rows),
        "Value": rng.lognormal(9.5, 0.5, rows).round(2),
        "Density": rng.integers(1, 27_000, rows),
        "Region": rng.choice([f"R{number}" for number in range(22)], rows),
        "Brand": rng.choice([f"B{number}" for number in range(11)], rows),
        "Fuel": rng.choice(["Diesel", "Petrol"], rows),
        "Exposure": exposure,
        "Claims": claims,
        "Amount": rng.gamma(claims, 1500).round(2),
    }
    csv.write_csv(pa.table(columns), path, csv.WriteOptions(quoting_style="none"))
    return path


def read_and_check(path):
    roles = Roles(target="Claims", exposure="Exposure")
    return prepare_book(read_dataset(Source(path=path)), TASKS["frequency"], roles)


def watched(path):
    """Read on a thread, as the window does: the memory added, and the main thread's worst wait."""
    process, stall = psutil.Process(), 0.0
    start = peak = process.memory_info().rss
    (reader := threading.Thread(target=read_and_check, args=(path,))).start()
    while reader.is_alive():
        before = time.perf_counter()
        time.sleep(0.002)
        stall = max(stall, time.perf_counter() - before)
        peak = max(peak, process.memory_info().rss)
    return (peak - start) / 1e6, stall


def measure(path):
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
        memory, stall = fresh.submit(watched, path).result()
    return best_of(lambda: read_and_check(path)), memory, stall


def workbook(text, path):
    rows = pd.read_csv(text, nrows=SHEET_ROWS, parse_dates=["Start"])
    rows.to_excel(path, index=False, engine="xlsxwriter")
    seconds = best_of(lambda: read_and_check(path))
    for engine, repeats in (("openpyxl", 1), ("calamine", 3)):
        peer = best_of(partial(pd.read_excel, path, engine=engine), repeats)
        ratio(
            f"Read and check a {len(rows):,}-row workbook", seconds, f"pandas with {engine}", peer
        )


if __name__ == "__main__":
    rows = int(sys.argv[1]) if len(sys.argv) > 1 else ROWS
    with tempfile.TemporaryDirectory() as folder:
        small = write_book(Path(folder, "small.csv"), rows)
        seconds, memory, stall = measure(small)
        peer = best_of(lambda: pd.read_csv(small))
        ratio(f"Read and check {rows:,} × 12", seconds, "pandas.read_csv", peer)
        print(f"Longest wait of the main thread: {stall * 1000:.0f} ms")
        workbook(small, Path(folder, "book.xlsx"))
        longer, more, _ = measure(write_book(Path(folder, "large.csv"), 10 * rows))
        print(
            f"Ten times the rows: {longer / seconds:.1f}× the time, {more / memory:.1f}× the memory"
        )
