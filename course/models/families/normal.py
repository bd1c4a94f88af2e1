"""y ~ N(η, σ²)."""

import math

from course import priors
from course.mcmc.jit import inlined
from course.mcmc.native import Native, Pointer
from course.models.chunk import ETA, LOG_P, NEXT, SLOPE, WIDTH, Y, as_sheet
from course.models.family import Ancillary, Family
from course.models.scales import round_off

SIGMA2 = Ancillary(
    "sigma2",
    start=lambda rough: rough.variance,
    # Worth a fiftieth of one observation, whatever the outcome's units.
    default_prior=lambda rough: priors.InverseGamma(0.01, scale=round_off(0.01 * rough.variance)),
)


@inlined
def log_density(squares: float, count: float, sigma2: float) -> tuple[float, float]:
    """For `count` rows whose squared residuals add up to `squares`; and its slope in σ²."""
    log_p = -(count * math.log(2 * math.pi * sigma2) + squares / sigma2) / 2
    return log_p, (squares / sigma2 - count) / (2 * sigma2)


@Native
def score(ancillaries: Pointer, count: int, cells: Pointer, size: int, data: Pointer) -> float:
    sheet, sigma2 = as_sheet(cells, size), ancillaries[0]
    for i in range(WIDTH):
        residual = sheet[Y, i] - sheet[ETA, i]
        sheet[LOG_P, i], sheet[SLOPE + NEXT, i] = log_density(residual**2, 1.0, sigma2)
        sheet[SLOPE, i] = residual / sigma2
    return 0.0


FAMILY = Family(
    name="normal",
    statement="{y} ~ Normal(xb, var=sigma2)",
    score=score,
    mean=lambda eta, trials, sigma2: eta,
    simulate=lambda rng, eta, trials, sigma2: rng.normal(eta, sigma2**0.5),
    linked=lambda outcome: outcome.y,
    ancillaries=(SIGMA2,),
    in_units=True,
)
