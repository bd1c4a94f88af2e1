"""y is 1 with probability Φ(η), where Φ is the standard normal distribution function."""

import math
from dataclasses import replace

from scipy import special

from course.mcmc.jit import inlined
from course.mcmc.native import Native, Pointer
from course.models.chunk import ETA, LOG_P, SLOPE, WIDTH, Y, as_sheet
from course.models.families import logit
from course.models.vector_math import exp, log, scaled_normal_tail


@inlined
def log_normal_cdf(z: float) -> tuple[float, float]:
    """log Φ(z), and its slope φ(z) / Φ(z)."""
    tail, bell = scaled_normal_tail(abs(z)), exp(-z * z / 2)
    # Below zero, Φ and φ share the factor `bell`, which would underflow, so both go without it.
    cdf = tail if z < 0 else 1 - tail * bell
    pdf = (1.0 if z < 0 else bell) / math.sqrt(2 * math.pi)
    return log(cdf) - (z * z / 2 if z < 0 else 0.0), pdf / cdf


@Native
def score(ancillaries: Pointer, count: int, cells: Pointer, size: int, data: Pointer) -> float:
    sheet = as_sheet(cells, size)
    for i in range(WIDTH):
        sign = 2 * sheet[Y, i] - 1
        sheet[LOG_P, i], slope = log_normal_cdf(sign * sheet[ETA, i])
        sheet[SLOPE, i] = sign * slope
    return 0.0


FAMILY = replace(
    logit.FAMILY,
    name="probit",
    statement="{y} ~ Bernoulli(Phi(xb))",
    score=score,
    mean=lambda eta, trials: special.ndtr(eta),
    simulate=lambda rng, eta, trials: rng.binomial(1, special.ndtr(eta)),
    linked=lambda outcome: special.ndtri((outcome.y + 0.5) / 2),
)
