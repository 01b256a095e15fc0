import numpy as np
import pytest
from threadpoolctl import threadpool_limits


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    import sklearn.cluster  # noqa: F401  (its thread pool has to be loaded to be limited)

    with threadpool_limits(1):
        yield


@pytest.fixture
def groups():
    """90 noisy samples of 3 patterns, and which pattern each has."""
    generator, truth = np.random.default_rng(0), np.arange(90) % 3
    return generator.poisson(5 * generator.gamma(0.5, 1, (3, 24))[truth]).astype(float), truth
