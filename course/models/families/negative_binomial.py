"""A count with mean μ = exp(η) and variance μ (1 + α μ): a Poisson whose own mean is a gamma."""

from dataclasses import replace
from typing import Any

import numpy as np

from course.mcmc.jit import inlined
from course.mcmc.native import Native, Pointer
from course.models import chunk
from course.models.chunk import ETA, LOG_P, NEXT, SLOPE, WIDTH, Score, Y, as_lines
from course.models.families import poisson
from course.models.family import Ancillary, Family, Given, Random
from course.models.parts.count_ranges import WITH_ZERO
from course.models.vector_gamma import LOG_LARGEST, log_rising
from course.models.vector_math import exp, softplus


@inlined
def log_mass(
    y: float, with_zero: float, eta: float, log_shape: float
) -> tuple[float, float, float]:
    """log(y! P(y)), where the gamma has this shape; and its slopes in η and in the log shape."""
    log_shape = min(max(log_shape, -600.0), 600.0)
    log_capped = min(log_shape, LOG_LARGEST)  # beyond it, the rising factorial is shape^y
    capped, shape = exp(log_capped), exp(log_shape) * with_zero
    rising, rising_slope = log_rising(capped, y)
    minus_log_p, q = softplus(eta - log_shape)  # p = shape / (shape + μ), and q = 1 − p
    by_eta = y - (shape + y) * q
    log_p = rising + y * (eta - log_capped) - (shape + y) * minus_log_p
    return log_p, by_eta, capped * rising_slope - shape * minus_log_p - by_eta


@Native
def _score(known: Pointer, count: int, cells: Pointer, size: int, data: Pointer) -> float:
    """The gamma's shape is μ^power over the overdispersion."""
    observed, sheet = as_lines(known, count), as_lines(cells, size)
    power = chunk.setting(data, 0)
    for i in range(WIDTH):
        eta, log_shape = sheet[ETA, i], power * sheet[ETA, i] - sheet[ETA + NEXT, i]
        log_p, by_eta, by_shape = log_mass(observed[Y, i], observed[WITH_ZERO, i], eta, log_shape)
        sheet[LOG_P, i] = log_p
        sheet[SLOPE, i], sheet[SLOPE + NEXT, i] = by_eta + power * by_shape, -by_shape
    return 0.0


def overdispersed(name: str, variance: str, parameter: str, power: int) -> Family:
    def mean_and_shape(given: Given) -> tuple[np.ndarray, np.ndarray]:
        mean = np.exp(np.clip(given["eta"], -300, 300))
        return mean, mean**power / given[parameter]

    def simulate(rng: Random, given: Given) -> np.ndarray:
        mean, shape = mean_and_shape(given)
        return poisson.draw(rng, rng.gamma(shape, mean / shape))

    def law(given: Given, sized: bool = False) -> Any:
        from scipy import stats

        mean, shape = mean_and_shape(given)
        return stats.nbinom(shape + sized, shape / (shape + mean))

    overdispersion = Ancillary(
        parameter,
        start=lambda rough, outcome: 0.5 * np.exp(power * max(rough.centre, 0)),
        needs_proper_prior=True,  # the likelihood levels off at the Poisson's as it nears 0
    )
    return replace(
        poisson.FAMILY,
        name=name,
        statement=f"{{y}} ~ NegativeBinomial(mean={{mean}}, var={variance})",
        score=Score(_score, numbers=(power,)),
        simulate=simulate,
        others=(overdispersion,),
        count_law=law,
    )


FAMILY = overdispersed("negative_binomial", "mean (1 + alpha mean)", "alpha", power=0)
