"""The compiled log likelihood of any family, summed over the rows a chunk at a time.

θ holds each equation's coefficients in turn, and then the ancillary parameters that are not fixed.
"""

from collections.abc import Sequence

import numba
import numpy as np

from course.mcmc.bundle import Bundle, integers, matrix, vector
from course.mcmc.jit import compiled, inlined
from course.mcmc.native import Native, Pointer, call
from course.models import chunk
from course.models.chunk import ETA, LOG_P, NEXT, OUTCOME_LINES, SLOPE, WIDTH, Y
from course.models.family import Family, Outcome
from course.models.formula import Equation
from course.models.lines import combine, copy_line, dot_lines

# The bundle's arrays, and the numbers in the first.
SETTINGS, LINES, FIRST_COEFFICIENT, ANCILLARY_AT, FIXED = range(5)
SCORE, CHUNKS, SHEET_LINES = range(3)

# A chunk's lines in LINES: 1 for each row that counts; the outcome; each offset; each column of X.
COUNTED, OUTCOME, OFFSETS = 0, 1, 1 + OUTCOME_LINES


def bundle(
    family: Family,
    outcome: Outcome,
    equations: Sequence[Equation],
    ancillary_at: Sequence[int],
    fixed: Sequence[float],
) -> Bundle:
    """Ancillary parameter a is θ[ancillary_at[a]], or `fixed[a]` where that position is −1."""
    rows = len(outcome.y)
    columns = [np.ones(rows), *outcome, *(equation.offset for equation in equations)]
    columns += [column for equation in equations for column in equation.X.T]
    chunks = chunk.count(rows)
    lines, padded = np.empty((chunks, len(columns), WIDTH)), np.zeros(chunks * WIDTH)
    for line, column in enumerate(columns):
        # The last chunk is filled up with rows that do not count. Their outcome is a real one.
        padded[:rows] = column
        padded[rows:] = column[0] if OUTCOME <= line < OFFSETS else 0.0
        lines[:, line] = padded.reshape(chunks, WIDTH)
    return Bundle(
        [family.score.address, chunks, chunk.lines(len(equations), len(fixed))],
        lines.reshape(-1, WIDTH),
        np.cumsum([0, *(len(equation.terms) for equation in equations)]),
        np.array(ancillary_at, dtype=np.int64),
        np.array(fixed, dtype=float),
    )


@inlined
def _score_chunk(data: Pointer, theta: np.ndarray, number: int, sheet: np.ndarray) -> int:
    """Fill the sheet for one chunk, and return the number of the chunk's first line."""
    lines, first = matrix(data, LINES), integers(data, FIRST_COEFFICIENT)
    equations = first.size - 1
    top = number * (OFFSETS + equations + first[equations])
    X = top + OFFSETS + equations

    for line in range(OUTCOME_LINES):
        copy_line(lines[top + OUTCOME + line], sheet[Y + line])
    for k in range(equations):
        offset, beta = lines[top + OFFSETS + k], theta[first[k] : first[k + 1]]
        combine(offset, beta, lines[X + first[k] :], sheet[ETA + NEXT * k])

    ancillaries, ancillary_at = sheet[-1], integers(data, ANCILLARY_AT)
    for a in range(ancillary_at.size):
        ancillaries[a] = theta[ancillary_at[a]] if ancillary_at[a] >= 0 else vector(data, FIXED)[a]
    call(integers(data, SETTINGS)[SCORE], ancillaries, sheet, 0)
    return top


@Native
def log_likelihood(x: Pointer, size: int, out: Pointer, out_size: int, data: Pointer) -> float:
    theta, lines, settings = numba.carray(x, size), matrix(data, LINES), integers(data, SETTINGS)
    first, ancillary_at = integers(data, FIRST_COEFFICIENT), integers(data, ANCILLARY_AT)
    equations = first.size - 1
    sheet = np.empty((settings[SHEET_LINES], WIDTH))
    for j in range(out_size):
        out[j] = 0.0

    log_l = 0.0
    for number in range(settings[CHUNKS]):
        top = _score_chunk(data, theta, number, sheet)
        counted, X = lines[top + COUNTED], top + OFFSETS + equations
        log_l += dot_lines(sheet[LOG_P], counted)
        if out_size == 0:
            continue
        for k in range(equations):
            for j in range(first[k], first[k + 1]):
                out[j] += dot_lines(sheet[SLOPE + NEXT * k], lines[X + j])
        for a in range(ancillary_at.size):
            if ancillary_at[a] >= 0:
                out[ancillary_at[a]] += dot_lines(sheet[SLOPE + NEXT * (equations + a)], counted)
    return log_l


@compiled
def by_row(table: np.ndarray, thetas: np.ndarray, out: np.ndarray) -> None:
    """Fill `out[draw, chunk]` with the log density of each of its rows. `table` is the bundle's."""
    sheet = np.empty((integers(table, SETTINGS)[SHEET_LINES], WIDTH))
    for number in range(out.shape[1]):
        for draw in range(thetas.shape[0]):
            _score_chunk(table, thetas[draw], number, sheet)
            copy_line(sheet[LOG_P], out[draw, number])
