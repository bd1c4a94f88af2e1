"""Every family against numerical integration of prior × likelihood, and against itself."""

import math
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import integrate, stats

from course import (
    BetaBinomial,
    GammaExponential,
    GammaPoisson,
    NormalGamma,
    NormalMean,
    NormalVariance,
    ParetoUniform,
    bayes_factor,
)

X = [1.3, 0.4, 2.9, 1.1, 0.8, 2.2, 1.7]
# A prior, data, and apart from the package: the prior density, the data's density, and a range.
ONE_PARAMETER = [
    (BetaBinomial(2, 3), [1, 0, 1, 1], stats.beta(2, 3), stats.bernoulli.pmf, (1e-12, 1 - 1e-12)),
    (GammaPoisson(2, rate=3), [3, 0, 4], stats.gamma(2, 0, 1 / 3), stats.poisson.pmf, (1e-9, 30)),
    (
        GammaExponential(2, rate=3),
        X,
        stats.gamma(2, 0, 1 / 3),
        lambda x, rate: stats.expon.pdf(x, 0, 1 / rate),
        (1e-9, 30),
    ),
    (
        NormalMean(1, var=9, known_var=4),
        X,
        stats.norm(1, 3),
        lambda x, mu: stats.norm.pdf(x, mu, 2),
        (-15, 15),
    ),
    (
        NormalVariance(3, scale=2, known_mean=1),
        X,
        stats.invgamma(3, 0, 2),
        lambda x, var: stats.norm.pdf(x, 1, var**0.5),
        (1e-3, 1e4),
    ),
    (
        ParetoUniform(2, scale=1.5),
        X,
        stats.pareto(2, 0, 1.5),
        lambda x, limit: stats.uniform.pdf(x, 0, limit),
        (2.9, 1e3),
    ),
]
CASES = [case[:2] for case in ONE_PARAMETER] + [(NormalGamma(1, 2, 3, 4), X)]
every_family = pytest.mark.parametrize(("prior", "data"), CASES, ids=[p.title for p, _ in CASES])


def grid(low, high, size=8001):
    return np.geomspace(low, high, size) if low > 0 and high > 1 else np.linspace(low, high, size)


def density(distribution, x):
    return distribution.pmf(x) if hasattr(distribution, "pmf") else distribution.pdf(x)


@pytest.mark.parametrize(("prior", "data", "belief", "sampling", "span"), ONE_PARAMETER)
def test_against_quadrature(prior, data, belief, sampling, span):
    def likelihood(t):
        return np.prod([sampling(x, t) for x in data], axis=0)

    def integral(f=lambda t: 1, low=span[0], high=span[1]):
        t = grid(low, high)
        return integrate.simpson(f(t) * belief.pdf(t) * likelihood(t), x=t)

    model, evidence = prior.update(data), integral()
    mean, t = integral(lambda t: t) / evidence, grid(*span)
    assert model.log_marginal_likelihood() == approx(math.log(evidence), abs=1e-7)
    assert model.mean() == approx(mean)
    assert model.var() == approx(integral(lambda t: (t - mean) ** 2) / evidence)
    assert model.mode() == approx(t[np.argmax(belief.pdf(t) * likelihood(t))], rel=3e-3)
    assert model.prob(above=mean) == approx(integral(low=mean) / evidence)
    assert model.pdf(mean) == approx(belief.pdf(mean) * likelihood(mean) / evidence)
    assert integral(high=model.median()) / evidence == approx(0.5)
    assert integral(high=model.interval(0.9)[0]) / evidence == approx(0.05)
    for kind in ("equal-tailed", "hpd"):
        low, high = model.interval(0.9, kind)
        assert integral(low=low, high=high) / evidence == approx(0.9)
    new = data[0]
    predicted = integral(lambda t: sampling(new, t)) / evidence
    assert density(model.predictive(), new) == approx(predicted)
    assert density(model.sampling_distribution(mean), new) == approx(sampling(new, mean))
    assert model.likelihood(t) == approx(likelihood(t) / likelihood(t).max(), abs=1e-4)
    assert bayes_factor(model, mean) == approx(evidence / likelihood(mean))


def test_normal_gamma_against_quadrature():
    model = NormalGamma(m=1, alpha=2, a=3, b=4).update(X)
    mu, phi = np.linspace(-14, 17, 801), np.geomspace(1e-4, 15, 301)[:, None]
    likelihood = np.prod([stats.norm.pdf(x, mu, phi**-0.5) for x in X], axis=0)
    joint = (
        likelihood * stats.norm.pdf(mu, 1, (2 * phi) ** -0.5) * stats.gamma.pdf(phi, 1.5, 0, 0.5)
    )

    def integral(f):
        return integrate.simpson(integrate.simpson(f * joint, x=mu), x=phi[:, 0])

    evidence = integral(1)
    assert model.log_marginal_likelihood() == approx(math.log(evidence), abs=1e-5)
    np.testing.assert_allclose(model.joint_pdf(mu, phi), joint / evidence, atol=1e-5)
    for name, t, axis in (("mu", mu, 0), ("phi", phi, 1)):
        assert model.mean(name) == approx(integral(t) / evidence, rel=1e-5)
        assert model.var(name) == approx(integral((t - model.mean(name)) ** 2) / evidence, rel=1e-4)
        profile = likelihood.max(axis=axis) / likelihood.max()
        assert model.likelihood(t.ravel(), name) == approx(profile, abs=5e-3)
    predicted = integral(stats.norm.pdf(3, mu, phi**-0.5)) / evidence
    assert model.predictive().pdf(3) == approx(predicted, rel=1e-5)
    mus, phis = model.joint_sample(4000, seed=1)
    assert stats.kstest((mus - model.m) * (model.alpha * phis) ** 0.5, "norm").pvalue > 0.001


@every_family
@settings(max_examples=25)
@given(source=st.data())
def test_order_and_batching_do_not_matter(prior, data, source):
    low, high = max(prior.observation.low, -1000), min(prior.observation.high, 1000)
    value = st.integers(low, high) if prior.observation.whole else st.floats(low, high)
    values = source.draw(st.lists(value, max_size=12))
    batch, stepwise = prior.update(values), prior
    for x in source.draw(st.permutations(values)):
        stepwise = stepwise.update(x)
    assert stepwise.hyper == approx(batch.hyper, rel=1e-11, abs=1e-11)
    assert stepwise.log_marginal_likelihood() == approx(batch.log_marginal_likelihood())
    assert stepwise.prior == prior
    assert not values or bayes_factor(stepwise, batch) == approx(1)


@every_family
def test_marginal_likelihood_is_the_product_of_predictions(prior, data):
    steps = [density(prior.update(data[:i]).predictive(), x) for i, x in enumerate(data)]
    assert prior.update(data).log_marginal_likelihood() == approx(np.log(steps).sum())


@every_family
def test_the_declaration_rebuilds_the_model(prior, data):
    model = prior.update(data)
    statistics = {q.name: getattr(model.data, q.name) for q in model.statistics}
    rebuilt = type(prior)(**prior.hyper).update(**statistics)
    assert rebuilt.hyper == approx(model.hyper)
    assert bayes_factor(rebuilt, model) == approx(1)
    for line in model.formulas():
        *_, sum_shown, result = line.split(" = ")
        python = sum_shown.replace("·", "*").replace("−", "-").replace("²", "**2")
        assert eval(python) == approx(float(result), rel=1e-4)


@every_family
def test_a_model_is_a_value(prior, data):
    model = prior.update(data)
    assert len({model, pickle.loads(pickle.dumps(model)), prior, prior.update([])}) == 2
    assert eval(repr(model)).hyper == approx(model.hyper)
    assert model.label() in model._repr_html_()
    assert model.summary().iloc[0].to_dict()["mean"] == model.mean()
    with pytest.raises(AttributeError, match="cannot be changed"):
        model.data = None


@every_family
def test_draws_follow_the_posterior(prior, data):
    model = prior.update(data)
    draws = model.sample(2000, seed=3)
    assert (draws == model.sample(2000, seed=3)).all()
    assert stats.kstest(draws, model.distribution.cdf).pvalue > 0.001
    assert stats.kstest(draws, prior.distribution.cdf).pvalue < 0.001


@pytest.mark.parametrize(("prior", "data"), [c for c in CASES if c[0].title != "Pareto-uniform"])
def test_weights_rebuild_the_mean(prior, data):
    model = prior.update(data)
    w = model.weights()
    assert w.prior_mean == approx(prior.mean())
    assert w.prior_weight * w.prior_mean + w.data_weight * w.estimate == approx(model.mean())


@every_family
@pytest.mark.parametrize(("low", "high"), [(1e-5, 4e-4), (0.5, 0.501), (1e-9, 0.999)])
def test_a_prior_from_an_interval_has_that_interval(prior, data, low, high):
    extra = {q.name: 1 for q in prior.known} | ({"n": 5} if len(prior.parameters) > 1 else {})
    matched = prior.from_interval(low, high, level=0.9, **extra)
    assert matched.interval(0.9) == approx((low, high), rel=1e-6, abs=0)


@every_family
def test_each_end_of_a_confidence_interval_is_just_rejected(prior, data):
    model = prior.update(data)
    for name in (parameter.name for parameter in model.parameters):
        low, high = model.frequentist(0.9, parameter=name).interval
        for null, alternative in ((low, "greater"), (high, "less")):
            result = model.frequentist(null=null, alternative=alternative, parameter=name)
            assert result.p_value == approx(0.05)


def test_classical_answers_match_scipy():
    t, ours = stats.ttest_1samp(X, 1), NormalGamma(9, 9, 9, 9).update(X).frequentist(null=1)
    assert (ours.p_value, *ours.interval) == approx((t.pvalue, *t.confidence_interval()))
    for k in (0, 3, 10):
        exact = stats.binomtest(k, 10, 0.2)
        ours = BetaBinomial(9, 9).update(successes=k, trials=10).frequentist(null=0.2)
        assert (ours.p_value, *ours.interval) == approx((exact.pvalue, *exact.proportion_ci()))


def test_poisson_exposures():
    counts, exposure, prior = [3, 0, 7, 0], [1.5, 0.2, 4, 0], GammaPoisson(2, rate=3)
    model, rate = prior.update(counts, exposure=exposure), grid(1e-9, 30)
    joint = stats.poisson.pmf(counts, rate[:, None] * exposure).prod(axis=1) * prior.pdf(rate)
    assert model.hyper == approx({"shape": 12, "rate": 8.7})
    assert math.exp(model.log_marginal_likelihood()) == approx(integrate.simpson(joint, x=rate))
    assert model.predictive(exposure=3).mean() == approx(3 * 12 / 8.7)
    assert prior.update([1, 2], exposure=5).rate == 13
    assert prior.update(total=0, exposure=0) == prior
