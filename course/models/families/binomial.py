"""y successes in so many trials, each with probability p = 1 / (1 + exp(−η))."""

import numpy as np
from scipy import special

from course.mcmc.native import Native, Pointer
from course.models.chunk import ETA, LOG_P, SLOPE, TRIALS, WIDTH, Y, as_sheet
from course.models.family import Family, Outcome
from course.models.vector_math import exp, log1p_unit


@Native
def score(ancillaries: Pointer, count: int, cells: Pointer, size: int, data: Pointer) -> float:
    sheet = as_sheet(cells, size)
    for i in range(WIDTH):
        y, n, eta = sheet[Y, i], sheet[TRIALS, i], sheet[ETA, i]
        # Work with the rarer of the two results, whose odds cannot overflow.
        odds = exp(-abs(eta))
        rare = n - y if eta > 0 else y
        surplus = rare - n * odds / (1 + odds)
        sheet[LOG_P, i] = -rare * abs(eta) - n * log1p_unit(odds)
        sheet[SLOPE, i] = -surplus if eta > 0 else surplus
    return 0.0


def _log_choose(outcome: Outcome) -> np.ndarray:
    y, n = outcome
    return -np.log1p(n) - special.betaln(y + 1, n - y + 1)


def _allows(outcome: Outcome) -> np.ndarray:
    y, n = outcome
    return (y >= 0) & (y <= n) & (y == np.floor(y))


FAMILY = Family(
    name="binomial",
    statement="{y} ~ Binomial(trials, 1 / (1 + exp(-xb)))",
    score=score,
    mean=lambda eta, trials: trials * special.expit(eta),
    simulate=lambda rng, eta, trials: rng.binomial(trials.astype(np.int64), special.expit(eta)),
    linked=lambda outcome: special.logit((outcome.y + 0.5) / (outcome.trials + 1)),
    allows=_allows,
    support="whole numbers from 0 to the number of trials",
    constant=_log_choose,
    pull=lambda outcome: 1.0 * (outcome.y == outcome.trials) - (outcome.y == 0),
    has_trials=True,
)
