"""The numbers in lesson 10's prose, from SciPy alone."""

import numpy as np
from scipy import stats

from course import datasets

weight = datasets.load("auto")["weight"] / 100
design = np.column_stack([np.ones(len(weight)), weight])
covariance = np.linalg.inv(design.T @ design)
rho = covariance[0, 1] / np.sqrt(covariance[0, 0] * covariance[1, 1])
staircase = 1 / (1 + 2 * np.sum(rho ** (2 * np.arange(1, 2000))))

tiny = np.array([[1, 3, 2, 5, 4], [6, 4, 8, 5, 7]])
W = tiny.var(axis=1, ddof=1).mean()
B = W * stats.f_oneway(*tiny).statistic
V = 4 / 5 * W + 3 / 10 * B
var_V = (3 / 10) ** 2 * 2 * B**2
d = 2 * V**2 / var_V
gap = np.ptp(tiny.mean(axis=1)) / 2

births = datasets.load("birthwt")
variance_prior = stats.invgamma(3, scale=1e6)


def smoking(prior_sd):
    """The coefficient's posterior mean and distribution function, by quadrature over σ²."""
    X = np.column_stack([births["smoke"], births["lwt"] - births["lwt"].mean(), np.ones(189)])
    m, S = np.array([0, 0, 3300]), np.diag(np.square([prior_sd, 10.0, 500]))
    residual = births["bwt"].to_numpy() - X @ m
    spreads, axes = np.linalg.eigh(X @ S @ X.T)
    grid = np.linspace(2e5, 12e5, 400)
    marginal = stats.norm.logpdf(residual @ axes, scale=np.sqrt(spreads + grid[:, None]))
    log_mass = marginal.sum(axis=1) + variance_prior.logpdf(grid)
    mass = np.exp(log_mass - log_mass.max())
    mass /= mass.sum()
    covs = np.linalg.inv(np.linalg.inv(S) + X.T @ X / grid[:, None, None])
    means, sds = covs[:, 0] @ X.T @ residual / grid, np.sqrt(covs[:, 0, 0])
    return mass @ means, lambda values: stats.norm.cdf(np.c_[values], means, sds) @ mass


mean, cdf = smoking(500)
values = np.linspace(-800, 300, 500)
lower, upper = np.interp([0.025, 0.975], cdf(values), values)
_, sceptic_cdf = smoking(100)

# The two rules' limits, the slides' largest Rc, and the R-hat of the misunderstanding.
GIVEN = {1.1, 1.01, 1.002, 1.00}

QUOTED = {
    r"average weight, $\bar x = {}$": weight.mean(),
    r"\frac{{}}{\sqrt{{}}} = {}": (-weight.mean(), (weight**2).mean(), rho),
    "On our ridge that is {}": np.sqrt(1 - rho**2),
    "For our ridge this is {}": staircase,
    "Their efficiency is about {}": staircase,
    "Its mean is ${}$": 0.6 * -4 + 0.4 * 4,
    "an event of probability {}": stats.norm.sf(0, [-4, 4], 0.6) @ [0.6, 0.4],
    r"{} and {}, so $\bar\theta = {}$": (*tiny.mean(axis=1), tiny.mean()),
    "so $W = {}$": W,
    r"({}^2 + {}^2) = {}$": (gap, gap, B),
    r"\frac{3}{10} B = {}$": V,
    r"\sqrt{V / W} = {}$": np.sqrt(V / W),
    "2 B^2 = {}$, and $d = {}$": (var_V, d),
    "| $R_c = {}$": np.sqrt((d + 3) / (d + 1) * V / W),
    "only about {} effective draws": 1 / (1.1**2 - 1),
    "takes about {}, which": 1 / (1.01**2 - 1),
    "an sd between {} and {} g": np.sqrt(variance_prior.interval(0.95)),
    "a probability of {} that the smokers'": sceptic_cdf([0]),
    "a probability of {} for its direction": sceptic_cdf([0]),
    "about {} g lighter": round(-mean, -1),
    "roughly {} to {} g": np.round([-upper, -lower], -1),
}
