"""Where a regression's chains begin."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from course import errors
from course.mcmc import mode, starts
from course.mcmc.frame import Frame, survey
from course.models.model import Model
from course.models.prior_choice import matches

Start = Mapping[Any, float] | Sequence[Mapping[Any, float] | None]


def find_mode(model: Model) -> tuple[np.ndarray, Frame]:
    """The posterior's peak, and a frame there. The search starts from least squares."""
    rough = model.rough._replace(variance=model.typical_variance)
    guess = np.append(rough.coefficients, [a.start(rough) for a in model.ancillaries])
    size = len(rough.coefficients)
    factor = np.eye(len(guess)) * np.sqrt(2 / len(model.table))
    noise = np.sqrt(rough.variance) if model.family.in_units else 2.0
    if model.family.plain_prior:
        noise = guess[0]
    factor[:size, :size] = noise * model.geometry.inverse_root

    target = model.target
    bounded = np.flatnonzero(np.isfinite(target.lower) | np.isfinite(target.upper))
    for j in bounded:
        sd = np.linalg.norm(factor[j]) * (1.0 if j < size else guess[j])
        margin = min(sd, (target.upper[j] - target.lower[j]) / 4)
        if not target.lower[j] < guess[j] < target.upper[j]:
            guess[j] = np.clip(guess[j], target.lower[j] + margin, target.upper[j] - margin)
        if j < size:  # the frame works on the log of the distance to the bound
            factor[j] /= max(min(guess[j] - target.lower[j], target.upper[j] - guess[j]), sd)
    starts.check(target, guess[None])
    frame = mode.locate(target, guess, factor)
    return survey(target, frame, 0 * guess).x[0], frame


def given_starts(model: Model, start: Start | None, peak: np.ndarray, chains: int) -> np.ndarray:
    """A row for the first chain, or one for each. What `start` leaves out is at the peak.

    A later chain whose entry is None gets a row of NaN, which asks for a random start.
    """
    each = [start or {}] if isinstance(start, Mapping | None) else start
    is_list = isinstance(each, list | tuple) and len(each) in (1, chains)
    if not (is_list and all(isinstance(values, Mapping | None) for values in each)):
        raise errors.InputError(
            f'start must be a dict, such as {{"{model.names[0]}": 0}}, or a list of {chains} of '
            f"them, one a chain; but it is {errors.brief(start)}."
        )
    rows = np.tile(peak, (len(each), 1))
    for row, values in zip(rows, each, strict=True):
        for key, value in (values or {}).items():
            row[matches(model.names, key)] = errors.number(f"The start of {key}", value)
    if start:
        starts.check(model.target, rows)
    rows[[place for place, values in enumerate(each) if place and values is None]] = np.nan
    return rows
