"""The numbers in lesson 1's prose, from SciPy alone."""

import numpy as np
from scipy import optimize
from scipy.stats import beta, binom, norm

pin = beta(3, 2)
left_out = optimize.minimize_scalar(lambda p: pin.ppf(p + 0.95) - pin.ppf(p), bounds=(0, 0.05)).x
shortest = pin.ppf([left_out, left_out + 0.95])


def rule(prior, if_true, if_false):
    return prior * if_true / (prior * if_true + (1 - prior) * if_false)


def credible_coverage(theta, n, a=1, b=1):
    k = np.arange(n + 1)
    lower, upper = beta(a + k, b + n - k).interval(0.95)
    return 100 * binom.pmf(k, n, theta)[(lower <= theta) & (theta <= upper)].sum()


def wald_coverage(theta, n):
    k = np.arange(n + 1)
    margin = norm.ppf(0.975) * np.sqrt(k / n * (1 - k / n) / n)
    return 100 * binom.pmf(k, n, theta)[abs(k / n - theta) <= margin].sum()


GIVEN = {0.5, 0.6, 0.2, 0.01, 0.9, 0.1, 0.99, 0.95, 2.5, 0.025, 0.975, 0.7, 0.3, 0.03, 0.001}

QUOTED = {
    "0.6 \\times 0.5 + 0.2 \\times 0.5 = {}": 0.6 * 0.5 + 0.2 * 0.5,
    "\\frac{0.6 \\times 0.5}{{}} = {}": (0.6 * 0.5 + 0.2 * 0.5, rule(0.5, 0.6, 0.2)),
    "ill with probability {}": rule(0.01, 0.9, 0.1),
    "drops to {}": rule(0.5, 0.4, 0.8),
    "lifts the posterior only to {}": rule(0.01, 1, 0.1),
    "lifts it to {}": rule(0.01, 0.9, 0.01),
    "posterior is now {}": rule(0.5, 0.9, 0.1),
    "11/16$, or {}": pin.sf(0.5),
    "lies between {} and {}": pin.interval(0.95),
    "HPD interval, {} to {}": shortest,
    "a probability of {}": rule(0.01, 0.9**2, 0.1**2),
    "it is {}% at this value": credible_coverage(0.3, 50),
    "interval starts at {}": beta(20, 40).ppf(0.025),
    "coverage rises to {}%": credible_coverage(0.5, 20, 20, 20),
    "credible interval covers {}% of the time, and Wald's only {}%": (
        credible_coverage(0.03, 20),
        wald_coverage(0.03, 20),
    ),
    "lower end is {}": beta(1, 21).ppf(0.025),
}
