"""The shapes that draws come in, and what is done to them before any formula."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from course import errors

SHAPES = "(draw,), (chain, draw) or (chain, draw, parameter)"


def as_draws(x: ArrayLike) -> np.ndarray:
    """`x` as an array of one of the three shapes."""
    if hasattr(x, "columns"):
        # A table has its draws down the rows, which would be read as so many chains.
        raise errors.InputError(f"x must be an array of {SHAPES}, not a table. Give one column.")
    if hasattr(x, "draws"):
        raise errors.InputError(f'x must be an array of {SHAPES}. Give fit["name"] or fit.draws.')
    try:
        draws = np.asarray(x, dtype=float)
    except (TypeError, ValueError):
        raise errors.InputError(
            f"x must hold numbers, in chains of equal length, but it is {errors.brief(x)}."
        ) from None
    if not 1 <= draws.ndim <= 3 or draws.size == 0:
        raise errors.InputError(f"x must hold draws as {SHAPES}, but its shape is {draws.shape}.")
    if draws.ndim > 1 and draws.shape[0] > max(draws.shape[1], 64):
        raise errors.InputError(
            f"x has {draws.shape[0]:,} chains of {draws.shape[1]:,} draws, so its axes seem to be "
            f"in the wrong order. Give {SHAPES}."
        )
    return draws


def each_parameter(draws: np.ndarray, function: Callable[[np.ndarray], Any]) -> Any:
    """Apply a function of one parameter's draws. Several parameters make the last axis."""
    if draws.ndim < 3:
        return function(draws)
    return np.stack([function(draws[:, :, i]) for i in range(draws.shape[2])], axis=-1)


def standardise(x: np.ndarray) -> tuple[np.ndarray, float]:
    """The draws moved and scaled into [-1, 1], and the scale.

    Squares of these neither overflow nor vanish, and a large offset costs no digits.
    """
    deviations = x - x.flat[0]
    scale = float(np.abs(deviations).max())
    return deviations / (scale or 1.0), scale


def split(x: np.ndarray) -> np.ndarray:
    """Each chain as two, so that drift shows as disagreement. An odd middle draw is left out."""
    half = x.shape[1] // 2
    return np.concatenate([x[:, :half], x[:, -half:]], axis=1).reshape(-1, half)


def moves(x: np.ndarray) -> np.ndarray:
    """For each chain, whether it takes more than one value."""
    return x.max(axis=-1) > x.min(axis=-1)
