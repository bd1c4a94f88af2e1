"""Chains with known faults. `RandomState` gives the same numbers in every NumPy release."""

import numpy as np


def ar1(random, phi, chains, draws):
    """Stationary, with variance 1 and correlation time (1 + φ)/(1 - φ)."""
    x = random.standard_normal((chains, draws))
    for t in range(1, draws):
        x[:, t] = phi * x[:, t - 1] + np.sqrt(1 - phi**2) * x[:, t]
    return x


def repeated(random, acceptance, chains, draws):
    """Each draw is held until a proposal is accepted, as in Metropolis–Hastings."""
    moved = random.random_sample((chains, draws)) < acceptance
    return np.take_along_axis(ar1(random, 0.5, chains, draws + 1), moved.cumsum(axis=1), axis=1)


def make():
    random = np.random.RandomState(2021)
    cases = {
        "independent": ar1(random, 0, 4, 1000),
        "odd length": ar1(random, 0.7, 3, 501),
        "short": ar1(random, 0.3, 2, 11),
        "slow": ar1(random, 0.999, 4, 6000),
        "antithetic": ar1(random, -0.4, 4, 1000),
        "very antithetic": ar1(random, -0.95, 4, 999),
        "repeated draws": repeated(random, 0.25, 4, 2000),
        "long repeats, odd length": repeated(random, 0.03, 3, 1001),
        "counts": random.poisson(2, (4, 500)),
        "binary": ar1(random, 0.8, 4, 600) > 0.5,
        "heavy tails": random.standard_cauchy((4, 1000)),
        "one chain apart": ar1(random, 0.5, 4, 3000) + np.c_[[0, 0, 0, 3]],
        "one chain wider": ar1(random, 0.2, 4, 800) * np.c_[[1, 1, 1, 4]],
        "one chain stuck": ar1(random, 0.2, 4, 400) * np.c_[[1, 1, 1, 0]],
        "drifting": ar1(random, 0.2, 2, 700) + np.linspace(0, 3, 700),
    }
    # On a binary grid, ties do not depend on a machine's rounding, and adding 1e9 is exact.
    return {name: np.round(x * 2.0**20) / 2**20 for name, x in cases.items()}


CASES = make()
