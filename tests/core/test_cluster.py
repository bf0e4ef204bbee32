"""A real scheduler and two workers, each a process of its own, on loopback."""

import json
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack
from functools import partial

import distributed
import pandas as pd
import psutil
import pytest

from books import compared, policies
from riskbench import Control, UserError
from riskbench.workers import Cancelled, cluster
from rogues import model
from running import FREQUENCY, environment, riskbench, until

DASK = [sys.executable, "-m", "dask"]
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    """The scheduler's address and the workers' processes. They share no temporary folder."""
    card = tmp_path_factory.mktemp("scheduler") / "card.json"
    with ExitStack() as stack:

        def start(*arguments):
            variables = environment(TMPDIR=tmp_path_factory.mktemp("node"))
            process = subprocess.Popen(
                [*DASK, *arguments, *LOOPBACK], env=variables, stderr=subprocess.DEVNULL
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", "0", "--scheduler-file", card)
        assert until(lambda: card.exists() and card.read_text().endswith("}"))
        address = json.loads(card.read_text())["address"]
        workers = [start("worker", address, "--nthreads", "1", "--no-nanny") for _ in range(2)]
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=90)
        yield address, workers


def test_a_worker_that_lacks_a_plugin_is_named(dask, tmp_path):
    (tmp_path / "plugins").mkdir()
    (tmp_path / "plugins/mine.py").write_text(model("mine"))
    policies(200).to_csv(book := tmp_path / "book.csv", index=False)
    done = riskbench(
        "compare",
        book,
        *FREQUENCY,
        "--models",
        "mine",
        "--scheduler",
        dask[0],
        RISKBENCH_HOME=tmp_path,
    )
    assert done.returncode == 1
    assert "Failed: mine. On the cluster worker tcp://127.0.0.1" in done.stderr
    assert 'There is no model "mine"' in done.stderr


def test_cancel_stops_a_running_job(dask, tmp_path):
    note, cancel = tmp_path / "pid", threading.Event()
    job = partial(
        exec,
        f"import os, time; open({str(note)!r}, 'w').write(str(os.getpid())); time.sleep(600)",
    )
    threading.Thread(
        target=lambda: until(lambda: note.exists() and note.read_text()) and cancel.set()
    ).start()
    with cluster.Cluster(dask[0]) as workers:
        with pytest.raises(Cancelled):
            list(workers.run({"stuck": job}, cancel))
        assert until(lambda: not psutil.pid_exists(int(note.read_text())))


def test_it_gives_the_local_numbers_even_if_a_worker_is_killed(dask):
    address, (doomed, _) = dask

    def kill_one(step):
        if step.name == "glm" and step.done == 1:
            doomed.kill()

    with cluster.Cluster(address) as workers:
        remote = compared(
            models="glm,elm,blend", control=Control(progress=kill_one, cluster=workers)
        )
    assert (doomed.wait(10), remote.failures) == (-9, {})
    local = compared(models="glm,elm,blend")
    pd.testing.assert_frame_equal(remote.predictions, local.predictions, check_exact=True)


def test_an_unreachable_scheduler_gets_a_message(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.5)
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        with pytest.raises(UserError, match="No Dask scheduler answers"):
            cluster.Cluster(f"tcp://127.0.0.1:{unanswered.getsockname()[1]}")
