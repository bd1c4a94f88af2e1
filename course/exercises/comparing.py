"""Compare numbers with the right ones, and name the slip that explains the difference."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from course.exercises.reading import PERCENTAGE

# In units of the last decimal place: rounding takes a half, and a solver's error a little more.
TOLERANCE = 0.6


def agrees(given: np.ndarray, target: ArrayLike, decimals: int) -> np.ndarray:
    """Which of the numbers equal their targets, to this many decimal places."""
    return np.abs(given - np.ravel(target)) <= TOLERANCE * 10.0**-decimals


def diagnose(
    given: np.ndarray, right: np.ndarray, slips: Mapping[str, ArrayLike], decimals: int
) -> str:
    """The hint for a wrong answer. `slips` maps each hint to the answer that its slip gives."""
    wrong = ~agrees(given, right, decimals)
    explained = {hint: agrees(given, slip, decimals)[wrong].sum() for hint, slip in slips.items()}
    if any(explained.values()):
        return max(explained, key=explained.__getitem__)
    if agrees(np.sort(given), np.sort(right), decimals).all():
        return "The numbers are right, but not in the order that the question asks for."
    if np.allclose(given[wrong] / 100, right[wrong], rtol=0.02, atol=0):
        return PERCENTAGE
    if _rounded_too_far(given, right, decimals):
        return f"Close. Give {decimals} decimal places or more, and round only at the very end."
    advice = "Work through the lesson's example with the same code, and compare each step."
    if wrong.all():
        return f"This is none of the usual slips. {advice}"
    places = " and ".join(str(place + 1) for place in np.flatnonzero(wrong))
    return f"Part of it is right: look again at number {places} of the {len(given)}. {advice}"


def _rounded_too_far(given: np.ndarray, right: np.ndarray, decimals: int) -> bool:
    nearly = agrees(given, right, decimals - 1).all()
    return bool(nearly) or any(
        np.array_equal(given, right.round(fewer)) for fewer in range(1, decimals)
    )
