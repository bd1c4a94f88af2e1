"""The half-t priors are on variances, and their constants are right."""

import numpy as np
import pytest
from scipy import special, stats

from course import priors


def test_the_sd_is_half_t():
    sd = np.array([0.1, 1, 7])
    expected = 2 * stats.t(3, scale=2).cdf(sd) - 1
    assert priors.HalfT(3, scale=2).distribution.cdf(sd**2) == pytest.approx(expected)


def test_a_matrix_of_one_is_the_half_t():
    found = priors.HalfTCovariance(3, scale=[2]).log_density(np.array([[1.7]]))
    assert found == pytest.approx(priors.HalfT(3, scale=2).distribution.logpdf(1.7))


@pytest.mark.parametrize("df", [2, 5])
def test_the_matrix_s_margin_is_half_t_with_its_constant(df):
    prior, first = priors.HalfTCovariance(df, scale=[2, 0.5]), 1.7
    angles, weights = special.roots_legendre(30)
    total, step = 0.0, 0.4
    for second in np.exp(np.arange(-26, 16, step)):
        for angle, weight in zip(angles * np.pi / 2, weights * np.pi / 2, strict=True):
            root = np.sqrt(first * second)
            Sigma = np.array([[first, root * np.sin(angle)], [root * np.sin(angle), second]])
            total += (
                np.exp(prior.log_density(Sigma)) * root * np.cos(angle) * weight * second * step
            )
    expected = stats.t(df, scale=2).pdf(np.sqrt(first)) / np.sqrt(first)
    assert total == pytest.approx(expected, rel=1e-3)
