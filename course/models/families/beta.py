"""A share strictly between 0 and 1: y ~ Beta(μφ, (1 − μ)φ), with mean μ and precision φ."""

import numpy as np
from scipy import special

from course.mcmc.native import Native, Pointer
from course.models.chunk import ETA, LOG_P, NEXT, SLOPE, WIDTH, Score, as_lines
from course.models.family import Ancillary, Family, Given, Random
from course.models.parts import links
from course.models.vector_gamma import LOG_LARGEST, log_gamma
from course.models.vector_math import exp

LOG_Y, LOG_REST = range(2)  # of y and of 1 − y


@Native
def _score(known: Pointer, count: int, cells: Pointer, size: int, data: Pointer) -> float:
    observed, sheet = as_lines(known, count), as_lines(cells, size)
    for i in range(WIDTH):
        eta = min(max(sheet[ETA, i], -500.0), 500.0)
        odds, phi = exp(eta), exp(min(sheet[ETA + NEXT, i], LOG_LARGEST))
        a, b = phi * (odds / (1 + odds)), phi / (1 + odds)
        (log_a, psi_a), (log_b, psi_b) = log_gamma(a), log_gamma(b)
        log_phi, psi_phi = log_gamma(phi)
        log_p = log_phi - log_a - log_b + a * observed[LOG_Y, i] + b * observed[LOG_REST, i]
        by_a, by_b = observed[LOG_Y, i] - psi_a, observed[LOG_REST, i] - psi_b
        sheet[LOG_P, i] = log_p - abs(sheet[ETA, i] - eta)  # so far out, it falls as a line
        sheet[SLOPE, i] = a * b / phi * (by_a - by_b)
        sheet[SLOPE + NEXT, i] = a * by_a + b * by_b + phi * psi_phi
    return 0.0


def _simulate(rng: Random, given: Given) -> np.ndarray:
    eta, phi = np.clip(given["eta"], -500, 500), given["precision"]
    return rng.beta(special.expit(eta) * phi, special.expit(-eta) * phi)


FAMILY = Family(
    name="beta",
    statement="{y} ~ Beta(mean={mean}, precision)",
    score=Score(_score),
    observed=lambda outcome: [np.log(outcome.y), np.log1p(-outcome.y)],
    mean=lambda given: special.expit(given["eta"]),
    simulate=_simulate,
    linked=lambda outcome: special.logit(outcome.y),
    allows=lambda outcome: (outcome.y > 0) & (outcome.y < 1),
    support='shares strictly between 0 and 1 (family="fractional" takes 0 and 1 too)',
    constant=lambda outcome: -np.log(outcome.y) - np.log1p(-outcome.y),
    others=(Ancillary("precision", start=lambda rough, outcome: 1 + 4 / rough.variance),),
    links=links.FOR_A_SHARE,
)
