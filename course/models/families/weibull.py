"""A Weibull time with scale exp(η). Its hazard rises with age if the shape is above 1."""

from scipy import special

from course.models.family import Ancillary
from course.models.parts import curves, lifetimes

SHAPE = Ancillary("shape", start=lambda rough, outcome: 1 / rough.variance**0.5, power=-1)

FAMILY = lifetimes.accelerated(
    "weibull",
    "{y} ~ Weibull(shape, scale=exp(xb))",
    curves.EXTREME_VALUE,
    (SHAPE,),
    moment=lambda s, given: special.gamma(1 + s),
)
