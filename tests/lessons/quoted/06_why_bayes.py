"""The numbers in lesson 6's prose, from NumPy and SciPy alone."""

import numpy as np
from scipy import stats
from scipy.stats import beta

from course import datasets

prior, posterior = beta(2, 20), beta(2, 40)
adults = datasets.load("blood_pressure")
k = np.arange(21)
margin = 1.96 * np.sqrt(k / 20 * (1 - k / 20) / 20)
wald = (k / 20 - margin, k / 20 + margin)


def credible(a, b):
    return beta(a + k, b + 20 - k).interval(0.95)


def percent_covered(interval, theta):
    lower, upper = interval
    return 100 * stats.binom(20, theta).pmf(k)[(lower <= theta) & (theta <= upper)].sum()


def intercept(table):
    """The least-squares intercept, its standard error, and the weight of normal(0, 100)."""
    X = np.column_stack([np.ones(len(table)), table[["age", "sex", "bmi"]]])
    coefficients, (sse,), *_ = np.linalg.lstsq(X, table["sbp"], rcond=None)
    variance = sse / (len(table) - 4) * np.linalg.inv(X.T @ X)[0, 0]
    return coefficients[0], np.sqrt(variance), variance / (variance + 100)


estimate, se, w = intercept(adults)
few_estimate, few_se, few_w = intercept(adults.head(100))

GIVEN = {0.05, 0.10, 0.20, 1.96, 0.9, 2.5, 0.03, 0.3, 0.01}

QUOTED = {
    "$0.9^{20} = {}$": 0.9**20,
    "so reaches from 0 to {}": stats.binomtest(0, 20).proportion_ci().high,
    "Its mean is $2/22 = {}$, and it puts {}% of its probability": (
        prior.mean(),
        100 * (prior.cdf(0.2) - prior.cdf(0.05)),
    ),
    "$2/42 = {}$": posterior.mean(),
    r"0.9^{40} \times 5 = {}": posterior.sf(0.1),
    "the prevalence is between {} and {}": (posterior.interval(0.95)),
    "under 10% with probability {}": posterior.cdf(0.1),
    "it is {}, a little *below* ours": beta(1, 21).mean(),
    "Her interval runs from {} to {}, and her probability above the threshold is {}": (
        *beta(1, 21).interval(0.95),
        beta(1, 21).sf(0.1),
    ),
    "holds {}% of the prior": 100 * (beta(7, 63).cdf(0.2) - beta(7, 63).cdf(0.05)),
    "it rises to {}": beta(7, 83).sf(0.1),
    "The means are {} and {}": (beta(17, 553).mean(), beta(12, 510).mean()),
    "{}% of samples have nobody infected": 100 * 0.97**20,
    "its coverage goes from {}% to {}%": (
        percent_covered(credible(1, 1), 0.03),
        percent_covered(credible(2, 20), 0.03),
    ),
    "which covers {}% of the time, against {}%": (
        percent_covered(wald, 0.3),
        percent_covered(credible(2, 20), 0.3),
    ),
    "Least squares gives an intercept of {}, with standard error {}": (estimate, se),
    r"w = \frac{1/100}{1/100 + 1/{}^2} = {}": (se, w),
    r"$w \times 0 + (1 - w) \times {} = {}$": (estimate, (1 - w) * estimate),
    "drops by {} mmHg, or {} standard errors": (w * estimate, w * estimate / se),
    "standard error is now {}, so the prior's weight is {}": (few_se, few_w),
}
