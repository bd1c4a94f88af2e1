"""A plain exponential: every waiting time has the same mean θ, which is 1 over its rate."""

import math

from course import priors
from course.mcmc.native import Native, Pointer
from course.models.chunk import ETA, LOG_P, SLOPE, WIDTH, Y, as_sheet
from course.models.family import Family
from course.models.scales import round_off


@Native
def score(ancillaries: Pointer, count: int, cells: Pointer, size: int, data: Pointer) -> float:
    sheet = as_sheet(cells, size)
    for i in range(WIDTH):
        y, theta = sheet[Y, i], sheet[ETA, 0]
        sheet[LOG_P, i] = -math.log(theta) - y / theta
        sheet[SLOPE, i] = (y / theta - 1) / theta
    return 0.0


FAMILY = Family(
    name="waiting_time",
    statement="{y} ~ Exponential(scale={theta})",
    score=score,
    mean=lambda theta, trials: theta,
    simulate=lambda rng, theta, trials: rng.exponential(theta),
    linked=lambda outcome: outcome.y,
    allows=lambda outcome: outcome.y > 0,
    support="numbers above 0",
    in_units=True,
    plain_prior=lambda rough: priors.InverseGamma(0.01, scale=round_off(0.01 * rough.centre)),
    eta_bounds=(0.0, math.inf),
)
