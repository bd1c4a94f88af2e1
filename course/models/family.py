"""What a likelihood declares. Each lives in one small file of `families/`."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from course.mcmc.native import Native
from course.priors import Prior


class Outcome(NamedTuple):
    """What was observed in each row, and the number of trials there (1 if the family has none)."""

    y: np.ndarray
    trials: np.ndarray


class Rough(NamedTuple):
    """A quick least-squares look at the data. It sets the default priors' scale, and the start."""

    coefficients: np.ndarray
    variance: float  # of the residuals, on the scale of the linear predictor
    centre: float  # a typical value of the linear predictor
    spread: float  # and a large change in it


@dataclass(frozen=True)
class Ancillary:
    """A parameter other than a coefficient."""

    name: str
    start: Callable[[Rough], float]
    default_prior: Callable[[Rough], Prior]
    lower: float = 0.0
    upper: float = math.inf
    needs_proper_prior: bool = False


@dataclass(frozen=True)
class Family:
    """In the functions, `eta` is the linear predictor, and ancillary parameters follow in order."""

    name: str
    # The model as it is printed; {y} stands for the outcome's name.
    statement: str
    # Scores a chunk of rows (see `chunk.py`), leaving out `constant`.
    score: Native
    mean: Callable[..., np.ndarray]  # (eta, trials, *ancillaries)
    simulate: Callable[..., np.ndarray]  # (rng, eta, trials, *ancillaries)
    # The outcome, moved to the scale of the linear predictor.
    linked: Callable[[Outcome], np.ndarray]
    # Which outcomes are possible, as a test and in words.
    allows: Callable[[Outcome], np.ndarray] = lambda outcome: np.isfinite(outcome.y)
    support: str = "numbers"
    # The part of each row's log density that no parameter changes.
    constant: Callable[[Outcome], np.ndarray] = lambda outcome: np.zeros(len(outcome.y))
    # +1 or −1 where a row's likelihood keeps rising as eta goes that way, and 0 where it peaks.
    pull: Callable[[Outcome], np.ndarray] = lambda outcome: np.zeros(len(outcome.y))
    ancillaries: tuple[Ancillary, ...] = ()
    has_trials: bool = False
    # Whether eta is in the outcome's own units, rather than a log or the like.
    in_units: bool = False
    heavy_tailed: bool = False
    # A plain distribution has no predictors and no link: its one parameter is eta itself.
    plain_prior: Callable[[Rough], Prior] | None = None
    eta_bounds: tuple[float, float] = (-math.inf, math.inf)
