"""A time with mean exp(η), and a hazard that stays the same: a Weibull with shape 1."""

from dataclasses import replace

from course.models.families import weibull
from course.models.parts import lifetimes

FAMILY = replace(
    weibull.FAMILY,
    name="exponential",
    statement="{y} ~ Exponential(scale=exp(xb))",
    others=(replace(lifetimes.NO_SIGMA, name="shape"),),
)
