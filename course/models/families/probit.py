"""y is 1 with probability Φ(η), where Φ is the standard normal distribution function."""

import math
from dataclasses import replace

from scipy import special

from course.mcmc.jit import inlined
from course.mcmc.native import Native, Pointer
from course.models.chunk import ETA, LOG_P, SLOPE, WIDTH, Y, as_sheet
from course.models.families import logit


@inlined
def log_normal_cdf(z: float) -> tuple[float, float]:
    """log Φ(z), and its slope φ(z) / Φ(z)."""
    log_pdf = -(z * z + math.log(2 * math.pi)) / 2
    if z > -30:
        cdf = math.erfc(-z / math.sqrt(2)) / 2
        return math.log(cdf), math.exp(log_pdf) / cdf
    # Φ(z) would soon underflow. Laplace's continued fraction gives φ / Φ directly.
    slope = -z
    for k in range(6, 0, -1):
        slope = -z + k / slope
    return log_pdf - math.log(slope), slope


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
