import pytest
import scipy.linalg  # noqa: F401  Its BLAS must be loaded before it can be limited.
from threadpoolctl import threadpool_limits


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    """As in a worker: on small matrices, threads only get in each other's way."""
    with threadpool_limits(1):
        yield
