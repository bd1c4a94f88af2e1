"""Two array operations as plain loops: numba takes seconds to compile NumPy's own."""

import numpy as np

from course.mcmc.jit import inlined, summing


@inlined
def copy(source: np.ndarray, destination: np.ndarray) -> None:
    for j in range(source.size):
        destination[j] = source[j]


@summing
def dot(a: np.ndarray, b: np.ndarray) -> float:
    total = 0.0
    for j in range(a.size):
        total += a[j] * b[j]
    return total
