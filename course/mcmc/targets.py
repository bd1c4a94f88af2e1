"""Ready-made targets for the lab. They are compiled once and kept on disk."""

import math

import numpy as np

from course.mcmc.jit import inner
from course.mcmc.native import Native, Pointer
from course.mcmc.target import Target


@inner
def _log_beta_kernel(theta: float, alpha: float, beta: float) -> float:
    return (alpha - 1) * math.log(theta) + (beta - 1) * math.log1p(-theta)


@Native
def _prevalence(x: Pointer, size: int, out: Pointer, out_size: int, data: Pointer) -> float:
    theta, infected, tested = x[0], 0, 20
    log_likelihood = infected * math.log(theta) + (tested - infected) * math.log1p(-theta)
    return log_likelihood + _log_beta_kernel(theta, 2.0, 20.0)


# Deck 2's prevalence: nobody infected among 20, under a Beta(2, 20) prior. It is Beta(2, 40).
prevalence = Target(_prevalence, ("theta",), lower=np.zeros(1), upper=np.ones(1))
