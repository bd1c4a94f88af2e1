"""The worksheet on which a family scores a chunk of the data's rows.

A family's `score` is a native function of the ancillary parameters, such as σ², and this sheet.
Each of the sheet's columns is one row of data. The family reads the outcome and the linear
predictors, and writes the log density and its slope in each predictor and ancillary parameter.
"""

import numba
import numpy as np

from course.mcmc.jit import viewing
from course.mcmc.native import Pointer

# A fixed width lets the compiler vectorise a family's loop, and the sheet stays in the cache.
WIDTH = 64

# The sheet's lines. An outcome has up to two: y and, say, the number of trials.
LOG_P, Y, TRIALS = range(3)
OUTCOME_LINES = 2

# Then a value and a slope for each predictor, and likewise for each ancillary parameter.
ETA, SLOPE = 3, 4
NEXT = 2


def lines(predictors: int, ancillaries: int) -> int:
    """The sheet's height. Its last line holds the ancillary parameters' values."""
    return ETA + NEXT * (predictors + ancillaries) + 1


def count(rows: int) -> int:
    """How many chunks it takes to hold so many rows."""
    return (rows + WIDTH - 1) // WIDTH


@viewing
def as_sheet(cells: Pointer, size: int) -> np.ndarray:
    return numba.carray(cells, (size // WIDTH, WIDTH))
