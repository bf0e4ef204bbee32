import socket
import subprocess
import sys

import pandas as pd
import pytest
from PySide6.QtWidgets import QDialog, QLineEdit

from riskbench.workers import cluster

# A scheduler and a worker in one process, which says at the end how many tasks it was given.
DASK = """
import sys, distributed
with distributed.LocalCluster(
    n_workers=1, threads_per_worker=1, processes=False, protocol="tcp", host="127.0.0.1",
    dashboard_address="127.0.0.1:0", scheduler_kwargs={"dashboard": False},
) as cluster:
    print(cluster.scheduler_address, flush=True)
    sys.stdin.read()
    print(cluster.scheduler.n_tasks)
"""


@pytest.fixture
def dask():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", DASK], text=True, **pipes) as process:
        yield process


def fit_on(user, address):
    user.command("Fit on a Dask cluster")
    user.type(user.all(QLineEdit, user.all(QDialog)[0])[0], address)
    assert user.window.menus.actions["Fit on a Dask cluster"].isChecked()


def test_a_cluster_gives_the_local_leaderboard(dask, ran):
    local = ran.bench.run
    board = ran.table("Leaderboard").drop(columns="Seconds")
    ran.bench.forget(local)  # Or its fits would be used again.
    fit_on(ran, address := dask.stdout.readline().strip())
    ran.click("Run", wait=False)
    ran.until(lambda: f"Fitting and testing on {address}" in ran.words())
    ran.settle()
    remote = ran.table("Leaderboard").drop(columns="Seconds")
    pd.testing.assert_frame_equal(remote, board, check_exact=True)
    assert int(dask.communicate()[0]) >= local.study.validation.folds


def test_an_unreachable_scheduler_gets_a_message_and_can_be_switched_off(user, book, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.5)
    user.open(book)
    user.enter_only("mean")
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        fit_on(user, address := f"tcp://127.0.0.1:{unanswered.getsockname()[1]}")
        user.click("Run")
    assert f"No Dask scheduler answers at {address}" in user.words()
    assert not user.bench.runs
    user.command("Fit on a Dask cluster")
    user.click("Run")
    assert user.bench.runs
