"""Worker processes: a job that raises, crashes, hangs or hoards memory fails alone."""

from riskbench.workers.inside import Failure, report_progress
from riskbench.workers.pool import Cancelled, Limits, Workers, default_workers
from riskbench.workers.process import give_way

__all__ = [
    "Cancelled",
    "Failure",
    "Limits",
    "Workers",
    "default_workers",
    "give_way",
    "report_progress",
]
