"""How much memory a run needs. One that cannot fit is refused before it takes the machine down."""

import psutil

from riskbench.data.book import Book
from riskbench.errors import UserError
from riskbench.study import Study

# Bytes for each row of the book, as measured on the default models by benchmarks/scale.py.
FITTING, FITTING_A_FEATURE, SCORING = 90, 2, 120


def job_bytes(book: Book) -> float:
    """What one fit or analysis holds: a copy of the features, and room to work."""
    features = book.frame[list(book.roles.features)]
    return float(
        features.memory_usage().sum()
        + len(book) * (FITTING + FITTING_A_FEATURE * features.shape[1])
    )


def require_memory(study: Study, book: Book, local: bool) -> None:
    """It is enough that one job at a time fits, since the pool starts no more than do."""
    folds, passes = study.validation.size(len(book))
    held = len(book) * (4 * folds + passes * (SCORING + 8 * len(study.contenders())))
    job = job_bytes(book) * local
    fewer = "features, or fit on a cluster" if job > held else "models, folds or repeats"
    require_free(held + job, "This run", f"Filter the rows, or use fewer {fewer}.")


def require_free(needed: float, what: str, advice: str) -> None:
    if needed > (free := psutil.virtual_memory().available):
        raise UserError(
            f"{what} needs about {needed / 1e9:.1f} GB more, but {free / 1e9:.1f} GB is free. "
            f"{advice}"
        )
