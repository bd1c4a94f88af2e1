"""A plain binomial: y successes in so many trials, each with the same probability θ."""

import math
from dataclasses import replace

import numpy as np

from course import priors
from course.mcmc.native import Native, Pointer
from course.models.chunk import ETA, LOG_P, SLOPE, TRIALS, WIDTH, Y, as_sheet
from course.models.families import binomial


@Native
def score(ancillaries: Pointer, count: int, cells: Pointer, size: int, data: Pointer) -> float:
    sheet = as_sheet(cells, size)
    for i in range(WIDTH):
        y, n, theta = sheet[Y, i], sheet[TRIALS, i], sheet[ETA, 0]
        sheet[LOG_P, i] = y * math.log(theta) + (n - y) * math.log1p(-theta)
        sheet[SLOPE, i] = y / theta - (n - y) / (1 - theta)
    return 0.0


FAMILY = replace(
    binomial.FAMILY,
    name="proportion",
    statement="{y} ~ Binomial(trials, {theta})",
    score=score,
    mean=lambda theta, trials: trials * theta,
    simulate=lambda rng, theta, trials: rng.binomial(trials.astype(np.int64), theta),
    linked=lambda outcome: (outcome.y + 0.5) / (outcome.trials + 1),
    pull=lambda outcome: np.zeros(len(outcome.y)),
    plain_prior=lambda rough: priors.Beta(1, 1),
    eta_bounds=(0.0, 1.0),
)
