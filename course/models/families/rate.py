"""A plain Poisson: every count has the same mean θ."""

import math
from dataclasses import replace

import numpy as np

from course import priors
from course.mcmc.native import Native, Pointer
from course.models.chunk import ETA, LOG_P, SLOPE, WIDTH, Y, as_sheet
from course.models.families import poisson
from course.models.scales import round_off


@Native
def score(ancillaries: Pointer, count: int, cells: Pointer, size: int, data: Pointer) -> float:
    sheet = as_sheet(cells, size)
    for i in range(WIDTH):
        y, theta = sheet[Y, i], sheet[ETA, 0]
        sheet[LOG_P, i] = y * math.log(theta) - theta
        sheet[SLOPE, i] = y / theta - 1
    return 0.0


FAMILY = replace(
    poisson.FAMILY,
    name="rate",
    statement="{y} ~ Poisson({theta})",
    score=score,
    mean=lambda theta, trials: theta,
    simulate=lambda rng, theta, trials: rng.poisson(theta),
    linked=lambda outcome: outcome.y + 1 / len(outcome.y),
    pull=lambda outcome: np.zeros(len(outcome.y)),
    plain_prior=lambda rough: priors.Exponential(rate=round_off(0.01 / rough.centre)),
    eta_bounds=(0.0, math.inf),
)
