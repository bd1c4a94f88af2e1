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


def test_cusum_is_the_running_sum_of_deviations():
    assert diagnostics.cusum(1e9 + np.array([1, 2, 6])).tolist() == [-2, -3, 0]


@pytest.mark.parametrize("curve", [diagnostics.autocorrelation, diagnostics.cusum])
def test_parameters_stay_on_the_last_axis(curve):
    x = np.random.default_rng(2).normal(size=(2, 60, 3))
    x[0, 5, 2] = np.inf
    found = curve(x)
    assert found[:, :, 1] == pytest.approx(curve(x[:, :, 1]))
    assert np.isnan(found[:, :, 2]).all()


def test_autocorrelation_does_not_depend_on_units():
    x = np.random.default_rng(3).normal(size=100)
    assert diagnostics.autocorrelation(1e-200 * x) == pytest.approx(diagnostics.autocorrelation(x))
