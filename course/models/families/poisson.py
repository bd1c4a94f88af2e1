"""y is a count with mean exp(η)."""

import numpy as np
from scipy import special

from course.mcmc.native import Native, Pointer
from course.models.chunk import ETA, LOG_P, SLOPE, WIDTH, Y, as_sheet
from course.models.family import Family
from course.models.vector_math import exp


@Native
def score(ancillaries: Pointer, count: int, cells: Pointer, size: int, data: Pointer) -> float:
    sheet = as_sheet(cells, size)
    for i in range(WIDTH):
        y, eta = sheet[Y, i], sheet[ETA, i]
        mean = exp(eta)
        sheet[LOG_P, i] = y * eta - mean
        sheet[SLOPE, i] = y - mean
    return 0.0


def _simulate(rng: np.random.Generator, eta: np.ndarray, trials: np.ndarray) -> np.ndarray:
    # NumPy's counts end near e^43, which only a wild extrapolation reaches.
    return rng.poisson(np.exp(np.minimum(eta, 43)))


FAMILY = Family(
    name="poisson",
    statement="{y} ~ Poisson(exp(xb))",
    score=score,
    mean=lambda eta, trials: np.exp(eta),
    simulate=_simulate,
    linked=lambda outcome: np.log(outcome.y + 0.5),
    allows=lambda outcome: (outcome.y >= 0) & (outcome.y == np.floor(outcome.y)),
    support="counts: 0, 1, 2 and so on",
    constant=lambda outcome: -special.gammaln(outcome.y + 1),
    pull=lambda outcome: -1.0 * (outcome.y == 0),
)
