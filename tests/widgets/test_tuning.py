import numpy as np
import pytest

from course import widgets


@pytest.mark.parametrize("position, words", [(0, "too small"), (34, "suits"), (60, "too large")])
def test_the_scale_reruns_the_sampler(position, words):
    lab = widgets.mcmc_lab(scale=1)
    lab.controls["scale"].handle.value = position
    theta, text = lab.chains["theta"], lab.readout.value
    assert theta.shape == (4, 2500)
    assert words in text
    assert f"{theta.mean():.4f}" in text
    assert f"{2 / 42:.4f}" in text
    assert f"{lab.chains.acceptance_rate:.1%}" in text
    assert lab.chains.acceptance_rate == pytest.approx((np.diff(theta) != 0).mean(), abs=1e-3)
    low, high = lab.picture.axes[0].get_ylim()
    assert low <= theta.min() <= theta.max() <= high


@pytest.mark.parametrize("scale", [1e-300, 1e-16, 1e300])
def test_extreme_scales_still_draw(scale):
    lab = widgets.mcmc_lab(scale=scale)
    assert "Acceptance rate" in lab.readout.value


def test_the_code_reproduces_the_chains():
    lab = widgets.mcmc_lab()
    first = lab.chains.draws
    lab.set(seed=50)
    names = {}
    exec(lab.code, names)
    np.testing.assert_array_equal(names["chains"].draws, lab.chains.draws)
    assert not np.array_equal(first, lab.chains.draws)


def test_a_scale_of_zero_is_explained():
    lab = widgets.mcmc_lab()
    lab.set(scale=0)
    assert "must be above 0" in lab.readout.value
