"""Where each chain begins."""

import numpy as np

from course import errors
from course.mcmc.frame import Frame, survey, unconstrain
from course.mcmc.target import Target

# Chains that start close together agree whether or not they mix, and R-hat then says nothing.
SPREAD = 3.0


def check(target: Target, starts: np.ndarray) -> None:
    """Refuse a start where the density is zero: no acceptance ratio is defined there."""
    for start, log_p in zip(starts, target.log_density(starts), strict=True):
        for name, x, lower, upper in zip(
            target.names, start, target.lower, target.upper, strict=True
        ):
            if not lower < x < upper:
                raise errors.InputError(
                    f"The start {name} = {x:g} is not strictly between that parameter's bounds, "
                    f"{lower:g} and {upper:g}. Start inside them."
                )
        if log_p == -np.inf:
            raise errors.InputError(
                f"The density is zero at the start, {target.describe(start)}: its log is -inf or "
                "NaN. A sampler compares each proposal with the current point, so it must start "
                "where the density is positive. If it should be positive there, a product of "
                "small numbers may have underflowed: add up their logs instead."
            )


def disperse(
    target: Target, around: np.ndarray, frame: Frame, rng: np.random.Generator
) -> np.ndarray:
    """A random start, some `SPREAD` posterior standard deviations from `around` on each axis."""
    frame = Frame(unconstrain(target, around), frame.factor)
    jump = SPREAD * rng.standard_normal(len(around))
    here = survey(target, frame, 0 * jump)
    # A chain that starts at the foot of a cliff may never leave it.
    lowest = here.log_p[0] - 10 * (jump @ jump + np.abs(here.gradient[0] @ jump))
    for _ in range(40):
        found = survey(target, frame, jump)
        if found.log_p[0] > lowest:
            return found.x[0]
        jump = -0.7 * jump
    return around
