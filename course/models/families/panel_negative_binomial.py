"""Negative binomial counts with shape λ = exp(η), and one p ~ Beta(r, s) for each stratum.

A row's mean is λ (1 − p) / p. The beta is conjugate, so p integrates out.
"""

from dataclasses import replace

import numba
import numpy as np

from course.mcmc.native import Native, Pointer
from course.models.chunk import ETA, NEXT, SLOPE, Score
from course.models.families import panel_poisson, poisson
from course.models.family import Ancillary, Given, Random
from course.models.vector_gamma import LOG_LARGEST, log_rising
from course.models.vector_math import exp

LOG_R, LOG_S = ETA + NEXT, ETA + 2 * NEXT


@Native
def _score(known: Pointer, count: int, cells: Pointer, size: int, data: Pointer) -> float:
    y, sheet = numba.carray(known, count), numba.carray(cells, (size // count, count))
    if max(sheet[LOG_R, 0], sheet[LOG_S, 0]) > LOG_LARGEST / 3:
        return -np.inf  # the terms below would cancel to noise
    r, s = exp(sheet[LOG_R, 0]), exp(sheet[LOG_S, 0])
    log_p = shapes = total = 0.0
    for i in range(count):
        if sheet[ETA, i] > LOG_LARGEST / 3:
            return -np.inf
        shape = exp(sheet[ETA, i])
        rising, sheet[SLOPE, i] = log_rising(shape, y[i])
        log_p, shapes, total = log_p + rising, shapes + shape, total + y[i]

    # log B(r + shapes, s + total) − log B(r, s), in three ratios of gamma functions.
    (after, by_after), (before, by_before) = log_rising(r + shapes, s + total), log_rising(r, s)
    (counts, by_counts), (_, by_sum) = log_rising(s, total), log_rising(r + s, shapes + total)
    for i in range(count):
        sheet[SLOPE, i] = exp(sheet[ETA, i]) * (sheet[SLOPE, i] - by_after)
    sheet[LOG_R + 1, 0], sheet[LOG_S + 1, 0] = r * (by_before - by_after), s * (by_counts - by_sum)
    return log_p + counts + before - after


def _effect(rng: Random, given: Given, shapes: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """The odds (1 − p) / p, as a ratio of gammas."""
    below = rng.standard_gamma(given["r"] + shapes)
    return rng.standard_gamma(given["s"] + totals, below.shape) / below


def _simulate(rng: Random, given: Given) -> np.ndarray:
    return poisson.draw(rng, rng.gamma(np.exp(given["eta"]), given["effect"]))


FAMILY = replace(
    panel_poisson.FAMILY,
    name="panel_negative_binomial",
    statement="{y} ~ NegativeBinomial(shape=exp(xb), p), with p ~ Beta(r, s) for each stratum",
    score=Score(_score),
    simulate=_simulate,
    others=tuple(
        Ancillary(name, lambda rough, seen: 4.0, needs_proper_prior=True) for name in "rs"
    ),
    stratum_effect=_effect,
)
