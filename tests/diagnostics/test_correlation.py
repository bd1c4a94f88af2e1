import numpy as np
import pytest

from course import diagnostics


def test_autocorrelation_equals_the_direct_sum():
    x = np.random.default_rng(1).normal(size=(2, 50)).cumsum(axis=1)
    for chain, found in zip(x, diagnostics.autocorrelation(x, 49), strict=True):
        centred = chain - chain.mean()
        direct = np.correlate(centred, centred, "full")[49:]
        assert found == pytest.approx(direct / direct[0])


def test_a_stuck_chain_is_fully_correlated():
    assert diagnostics.autocorrelation([0.1] * 30, 3).tolist() == [1, 1, 1, 1]
