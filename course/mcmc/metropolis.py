"""Random-walk Metropolis, compiled."""

import math

import numpy as np

from course.mcmc.jit import compiled
from course.mcmc.target import Density, evaluate


@compiled
def metropolis(
    density: Density,
    factor: np.ndarray,
    rng: np.random.Generator,
    theta: np.ndarray,
    draws: np.ndarray,
    thin: int,
    done: np.ndarray,
) -> int:
    """Move `theta` on until `draws` is full. Returns how many proposals were accepted."""
    size, accepted = theta.size, 0
    proposal, noise, no_gradient = np.empty(size), np.empty(size), theta[:0]
    log_p = evaluate(density, theta, no_gradient)
    for row in range(draws.shape[0]):
        for _ in range(thin if row else 1):
            if density.stop[0]:
                return accepted
            for j in range(size):
                noise[j] = rng.standard_normal()
            for j in range(size):
                proposal[j] = theta[j]
                for k in range(size):
                    proposal[j] += factor[j, k] * noise[k]
            log_p_new = evaluate(density, proposal, no_gradient)
            if rng.random() < math.exp(log_p_new - log_p):
                accepted += 1
                log_p = log_p_new
                for j in range(size):
                    theta[j] = proposal[j]
            done[0] += 1
        for j in range(size):
            draws[row, j] = theta[j]
    return accepted
