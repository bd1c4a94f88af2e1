"""y = η + σ t, where t has `df` degrees of freedom: a regression that outliers hardly move."""

import math

import numpy as np

from course import priors
from course.mcmc.jit import inner
from course.mcmc.native import Native, Pointer
from course.models.chunk import ETA, LOG_P, NEXT, SLOPE, WIDTH, Y, as_sheet
from course.models.families.normal import SIGMA2
from course.models.family import Ancillary, Family
from course.models.vector_math import log1p

DF = Ancillary(
    "df",
    start=lambda rough: 8.0,
    default_prior=lambda rough: priors.Gamma(2, rate=0.1),
    needs_proper_prior=True,  # the likelihood levels off at the normal's as df grows
)


@inner
def _log_constant(df: float) -> float:
    if df > 1e4:  # the two log-gammas would cancel to noise
        return -math.log(2 * math.pi) / 2 - 1 / (4 * df)
    return math.lgamma((df + 1) / 2) - math.lgamma(df / 2) - math.log(math.pi * df) / 2


@Native
def score(ancillaries: Pointer, count: int, cells: Pointer, size: int, data: Pointer) -> float:
    sheet, sigma2, df = as_sheet(cells, size), ancillaries[0], ancillaries[1]
    constant = _log_constant(df) - math.log(sigma2) / 2
    # numba has no digamma function, and NUTS stays exact with a gradient that is only close.
    constant_slope = (_log_constant(1.0001 * df) - _log_constant(0.9999 * df)) / (0.0002 * df)
    for i in range(WIDTH):
        residual = sheet[Y, i] - sheet[ETA, i]
        log_tail = log1p(residual**2 / (df * sigma2))
        weight = (df + 1) / (df * sigma2 + residual**2)
        sheet[LOG_P, i] = constant - (df + 1) / 2 * log_tail
        sheet[SLOPE, i] = weight * residual
        sheet[SLOPE + NEXT, i] = (weight * residual**2 - 1) / (2 * sigma2)
        sheet[SLOPE + 2 * NEXT, i] = constant_slope + (weight * residual**2 / df - log_tail) / 2
    return 0.0


def _simulate(
    rng: np.random.Generator, eta: np.ndarray, trials: np.ndarray, sigma2: float, df: float
) -> np.ndarray:
    return eta + sigma2**0.5 * rng.standard_t(df, np.shape(eta))


FAMILY = Family(
    name="student_t",
    statement="{y} ~ StudentT(df, xb, scale=sqrt(sigma2))",
    score=score,
    # The centre of symmetry, which is the mean wherever that exists (df > 1).
    mean=lambda eta, trials, sigma2, df: eta,
    simulate=_simulate,
    linked=lambda outcome: outcome.y,
    ancillaries=(SIGMA2, DF),
    in_units=True,
    heavy_tailed=True,
)
