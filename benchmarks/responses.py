"""How long a user waits for Cancel to stop native code, and for a quote."""

import os
import threading
import time
from contextlib import suppress
from functools import partial

import psutil
from timing import best_of

import riskbench
from riskbench.comparing.quoting import typical_risk
from riskbench.samples import cat_bonds
from riskbench.workers import Cancelled

with riskbench.Workers(1) as workers:
    pid, cancel = dict(workers.run({0: os.getpid}))[0], threading.Event()
    threading.Timer(1, cancel.set).start()
    asked = time.perf_counter() + 1
    with suppress(Cancelled):
        list(workers.run({0: partial(exec, "import re; re.match('(a*)*b', 'a' * 99)")}, cancel))
    while psutil.pid_exists(pid):
        time.sleep(0.005)
    print(f"Cancel, until the stuck worker is gone: {time.perf_counter() - asked:.2f} s")

results = riskbench.compare(cat_bonds.simulate(), task="regression", target="Spread")
seconds = best_of(partial(riskbench.quote, results, typical_risk(results)))
print(f"A quote from {len(results.ranked)} loaded models: {1000 * seconds:.0f} ms")
