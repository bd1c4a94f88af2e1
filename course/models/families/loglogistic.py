"""A time whose log is logistic, with centre η and scale σ. It has a mean only if σ is below 1."""

import numpy as np

from course.models.parts import curves, lifetimes

FAMILY = lifetimes.accelerated(
    "loglogistic",
    "log({y}) ~ Logistic(xb, scale=sigma)",
    curves.LOGISTIC,
    (lifetimes.SIGMA,),
    moment=lambda s, given: np.where(s < 1, 1 / np.sinc(s), np.inf),
)
