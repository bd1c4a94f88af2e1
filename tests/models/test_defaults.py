"""Default priors leave the answer to the data, in any units."""

import numpy as np
import pytest
from scipy import special

import course
from course import diagnostics, priors

rng = np.random.default_rng(2)
N = 120
x, z, noise = rng.normal(size=(3, N))
year = 1990.0 + np.arange(N) % 30
group = rng.choice(list("abcd"), N)
exposure = rng.uniform(1e5, 1e7, N)
wide = rng.normal(size=1500)
outliers = np.where(np.arange(N) < 6, 1e6, 0.0)


def coin(eta):
    return rng.binomial(1, special.expit(eta))


MEASURED = {
    "dollars on inches": ("y ~ x", {"y": 3e4 + 5e3 * x + 2e4 * noise, "x": 67 + 4 * x}),
    "tiny on huge": ("y ~ x", {"y": 1e-9 * (x + noise), "x": 1e12 * x}),
    "huge on tiny": ("y ~ x", {"y": 1e12 * (50 + x + noise), "x": 1e-9 * x}),
    "years squared": ("y ~ x + I(x**2)", {"y": (year - 2000) ** 2 + 9 * noise, "x": year}),
    "timestamps": ("y ~ x", {"y": x + noise, "x": 1.7e9 + 3600 * x}),
    "nearly perfect": ("y ~ x * g", {"y": 5 + x + 1e-7 * noise, "x": x, "g": group}),
    "no intercept": ("y ~ 0 + g + x", {"y": 1e6 + x + noise, "x": x, "g": group}),
    "offset": ("y ~ x + offset(z)", {"y": 1e6 * z + x + noise, "x": x, "z": 1e6 * z}),
    "few rows": ("y ~ x", {"y": (x + noise)[:12], "x": x[:12]}),
}
BINARY = {
    "timestamps": ("y ~ x", {"y": coin(2 * x), "x": 1.7e9 + 3600 * x}),
    "years squared": ("y ~ x + I(x**2)", {"y": coin((year - 2005) / 9), "x": year}),
    "rare": ("y ~ x", {"y": coin(wide - 6), "x": 1e-9 * wide}),
    "offset": ("y ~ x + offset(z)", {"y": coin(x + z), "x": x, "z": z + 40}),
    "no intercept": ("y ~ 0 + g", {"y": coin(x + 1), "g": group}),
    "strong": ("y ~ x", {"y": coin(8 * x), "x": x}),
    "few rows": ("y ~ x", {"y": [0, 0, 0, 1, 0, 0, 1, 0, 1, 1, 1, 1], "x": np.arange(12)}),
}
COUNTS = {
    "big": ("y ~ x", {"y": rng.poisson(np.exp(18 + x)), "x": 1e12 * x}),
    "rates": (
        "y ~ g + offset(log(t))",
        {"y": rng.poisson(exposure / 1e6), "g": group, "t": exposure},
    ),
    "rare": ("y ~ x", {"y": rng.poisson(np.exp(wide - 6)), "x": wide}),
    "steep": ("y ~ x", {"y": rng.poisson(np.exp(5 * x)), "x": 2000 + x}),
    "no intercept": ("y ~ 0 + g", {"y": rng.poisson(1e7, N), "g": group}),
}
CASES = {
    **{f"{family}, {k}": v for family in ("normal", "student_t") for k, v in MEASURED.items()},
    **{f"{family}, {k}": v for family in ("logit", "probit") for k, v in BINARY.items()},
    **{f"poisson, {k}": v for k, v in COUNTS.items()},
    "student_t, outliers": ("y ~ x", {"y": x + noise + outliers, "x": x}),
    "student_t, lever": ("y ~ x", {"y": x + noise + 1e6 * (x > 1.5), "x": x}),
    "binomial, rare": ("y ~ x", {"y": rng.binomial(10**7, special.expit(x - 16)), "x": x}),
}


def shift_from_flat(fit):
    """In sds. Dividing the priors out of the same draws leaves almost no Monte Carlo error."""
    draws = fit.draws.reshape(-1, len(fit.names))
    log_weight = np.zeros(len(draws))
    for entry in fit.model.priors:
        (j,) = entry.members
        if fit.names[j] != "df":  # df has no posterior under a flat prior
            log_weight -= entry.prior.distribution.logpdf(draws[:, j])
        if fit.names[j] == "sigma2":  # flat in its log
            log_weight -= np.log(draws[:, j])
    centred = draws - draws.mean(axis=0)
    weights = special.softmax(log_weight)
    return np.abs(weights @ centred / np.sqrt(weights @ centred**2)).max()


@pytest.mark.parametrize("case", CASES)
def test_the_default_fit_converges_near_the_flat_prior_one(case):
    family = case.partition(",")[0]
    trials = 10**7 if family == "binomial" else None
    fit = course.fit(*CASES[case], family, trials=trials, draws=1000, seed=1, progress=False)
    assert not fit.notes
    assert fit.divergences <= 5  # of 4,000; rare events leave a cliff that a path may meet
    assert max(diagnostics.rhat(fit[name]) for name in fit.names) < 1.01
    assert shift_from_flat(fit) < 0.15


def test_a_fixed_vague_prior_fails_the_same_check():
    vague = {"y:": priors.Normal(0, var=10_000)}
    assert shift_from_flat(course.fit(*MEASURED["dollars on inches"], priors=vague, seed=1)) > 0.15
