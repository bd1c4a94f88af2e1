"""A time, or any positive amount, whose log is N(η, σ²)."""

import numpy as np

from course.models.parts import curves, lifetimes

FAMILY = lifetimes.accelerated(
    "lognormal",
    "log({y}) ~ Normal(xb, sd=sigma)",
    curves.NORMAL,
    (lifetimes.SIGMA,),
    moment=lambda s, given: np.exp(s**2 / 2),
)
