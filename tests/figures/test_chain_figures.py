import io

import numpy as np
import pytest
from scipy import stats

from course.figures.chain_panels import outline
from course.figures.chains import chains_figure


def test_panels_show_the_draws():
    draws = np.random.default_rng(1).normal(size=(2, 300))
    trace, correlation, histogram = chains_figure({"x": draws}, {"x": stats.norm()}).axes
    np.testing.assert_array_equal(trace.lines[1].get_ydata(), draws[1])
    centred = draws[1] - draws[1].mean()
    lag_one = centred[1:] @ centred[:-1] / (centred @ centred)
    assert correlation.lines[-1].get_ydata()[1] == pytest.approx(lag_one)
    x, y = histogram.patches[0].get_xy()[:-1].T
    assert np.trapezoid(y, x) == pytest.approx(1)
    x, y = histogram.lines[0].get_data()
    np.testing.assert_allclose(y, stats.norm.pdf(x))


@pytest.mark.parametrize("length", [1201, 100_003])
def test_a_long_trace_keeps_a_single_excursion(length):
    chain = np.zeros(length)
    chain[[777, -2]] = 9, -9
    kept = outline(chain)
    assert {777, length - 2} <= set(kept)
    assert len(kept) <= 1202


@pytest.mark.parametrize("draws", [np.ones((2, 50)), np.zeros((1, 1)), 1e9 + 1e-7 * np.eye(8)])
def test_stuck_chains_and_odd_names_draw(draws):
    picture = chains_figure({r"$\price$": draws}, {})
    picture.savefig(io.BytesIO(), format="raw")
    low, high = picture.axes[0].get_ylim()
    assert low <= draws.min() <= draws.max() <= high


def test_too_many_parameters_are_refused():
    with pytest.raises(ValueError, match="there are 13"):
        chains_figure({str(i): np.eye(3) for i in range(13)}, {})
