"""Extreme but real inputs, against 50-digit arithmetic and exact fractions."""

from fractions import Fraction

import mpmath as mp
import numpy as np
import pytest
from pytest import approx
from scipy import integrate

from course import BetaBinomial, GammaPoisson, NormalGamma, NormalVariance, ParetoUniform

BILLION = 10**9


@pytest.fixture(autouse=True)
def fifty_digits():
    with mp.workdps(50):
        yield


def close(expected, rel=1e-10):
    return approx(float(expected), rel=rel, abs=0)


@pytest.mark.parametrize(
    ("a", "b", "k", "n"),
    [(1, 1, 0, BILLION), (2, 3, 5000, BILLION), (1, 1, 3 * 10**8, BILLION), (3e8, 7e8, 3, 10)],
)
def test_a_billion_trials(a, b, k, n):
    model = BetaBinomial(a, b).update(successes=k, trials=n)
    a1, b1 = mp.mpf(a + k), mp.mpf(b + n - k)
    assert model.log_marginal_likelihood() == close(mp.log(mp.beta(a1, b1) / mp.beta(a, b)), 1e-13)
    assert model.sd() == close(mp.sqrt(a1 * b1 / (a1 + b1 + 1)) / (a1 + b1))
    pmf = [mp.binomial(10, j) * mp.beta(a1 + j, b1 + 10 - j) / mp.beta(a1, b1) for j in range(11)]
    assert list(model.predictive(10).pmf(range(11))) == [close(p) for p in pmf]
    assert model.predictive(10).sf(7) == close(sum(pmf[8:]))

    def density(t):
        return t ** (a1 - 1) * (1 - t) ** (b1 - 1) / area

    area = mp.beta(a1, b1)
    for kind in ("equal-tailed", "hpd"):
        assert float(mp.quad(density, model.interval(kind=kind))) == close(0.95, 1e-8)


def test_a_billion_events():
    model = GammaPoisson(2, rate=1).update(total=BILLION, exposure=1e8)
    p = mp.mpf(1) / (10**8 + 1)
    exact = mp.log((BILLION + 1) * p**2) + BILLION * mp.log1p(-p)
    assert model.log_marginal_likelihood() == close(exact, 1e-6)


def test_data_offset_by_a_billion():
    x = 1e9 + np.random.default_rng(1).normal(size=300)
    exact = [Fraction(value) for value in x]
    mean = sum(exact) / 300
    b = 4 + sum((value - mean) ** 2 for value in exact) + Fraction(600, 302) * (mean - BILLION) ** 2
    stepwise = prior = NormalGamma(m=1e9, alpha=2, a=3, b=4)
    for value in x:
        stepwise = stepwise.update(value)
    centred = NormalGamma(m=0, alpha=2, a=3, b=4).update(x - 1e9)
    for model in (prior.update(x), stepwise):
        assert model.b == close(b, 1e-13)
        assert model.m == close((2 * BILLION + 300 * mean) / 302, 1e-15)
        assert model.log_marginal_likelihood() == close(centred.log_marginal_likelihood(), 1e-13)
    spread = NormalVariance.improper(known_mean=1e9).update(x)
    assert spread.scale == close(sum((value - BILLION) ** 2 for value in exact) / 2, 1e-13)


@pytest.mark.parametrize(("low", "high"), [(0.01, 0.02), (0.98, 0.99), (0.97, 1), (0, 0.03)])
def test_far_tails(low, high):
    exact = mp.betainc(40, 40, *sorted((min(low, 1 - low), min(high, 1 - high))), regularized=True)
    assert BetaBinomial(40, 40).prob(above=low, below=high) == close(exact)


def test_a_vague_priors_interval_is_as_wide_as_it_should_be():
    high = NormalGamma(0, 1, 0.01, 0.01).interval(0.99)[1]
    tail = mp.betainc(0.005, 0.5, 0, 0.01 / (0.01 + mp.mpf(high) ** 2), regularized=True) / 2
    assert float(tail) == close(0.005)


SHAPES = [0.3, 1, 1.0001, 1.02, 2, 50, 1e9]


@pytest.mark.parametrize(
    "model",
    [BetaBinomial(a, b) for a in SHAPES for b in SHAPES[1:]]
    + [BetaBinomial(2, 0.7), ParetoUniform(3, scale=2), NormalGamma(1, 2, 3, 4)]
    + [GammaPoisson(a, rate=3) for a in SHAPES]
    + [NormalVariance(a, scale=3, known_mean=0) for a in [0.05, *SHAPES]],
    ids=repr,
)
def test_no_interval_is_shorter_than_the_hpd(model):
    low, high = model.interval(0.9, "hpd")
    assert model.prob(above=low, below=high) == approx(0.9, abs=1e-6)
    left = np.linspace(0, 0.0999, 101)
    shortest = (model.quantile(left + 0.9) - model.quantile(left)).min()
    assert high - low <= shortest * (1 + 1e-6)


def test_hpd_reaches_a_mode_at_the_edge():
    assert BetaBinomial(1, 21).interval(kind="hpd") == (0, close(1 - 0.05 ** (1 / 21)))
    assert BetaBinomial(21, 1).interval(kind="hpd") == (close(0.05 ** (1 / 21)), 1)


def test_the_pareto_uniform_predictive_is_a_distribution():
    new = ParetoUniform(5, scale=2).predictive()
    for x in (0.5, 2, 7):
        assert new.cdf(x) == approx(integrate.quad(new.pdf, 0, x, points=[min(x, 2)])[0])
        assert (new.ppf(new.cdf(x)), new.isf(new.sf(x))) == approx((x, x))
    assert (new.mean(), new.var()) == approx((2.5 / 2, 20 / 9 - 1.25**2))
    assert ParetoUniform(1, scale=2).predictive().stats() == (np.inf, np.inf)


def test_rounding_never_lifts_a_predictive_tail_above_one():
    assert BetaBinomial(10, 4).predictive(100_000).logsf(3) <= 0
