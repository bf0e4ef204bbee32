"""Read a source into a dataset."""

import hashlib

import numpy as np
import pandas as pd

from riskbench.data.dataset import Dataset
from riskbench.data.source import Source


def read_dataset(source: Source, frame: pd.DataFrame | None = None) -> Dataset:
    if frame is None:
        assert source.path
        frame = (pd.read_parquet if source.path.suffix == ".parquet" else pd.read_csv)(source.path)
    kinds = {
        name: "float64" if kind.kind in "fiu" else "category" for name, kind in frame.dtypes.items()
    }
    digest = hashlib.sha256(pd.util.hash_pandas_object(frame).to_numpy()).hexdigest()
    name = source.path.name if source.path else "DataFrame"
    return Dataset(
        name, frame.astype(kinds).reset_index(drop=True), np.arange(len(frame)) + 2, (), digest
    )
