"""The exponential again, with η as the log of its hazard."""

from dataclasses import replace

from course.models.families import weibull_hazard
from course.models.parts import lifetimes

FAMILY = replace(
    weibull_hazard.FAMILY,
    name="exponential_hazard",
    statement="{y} ~ Exponential(rate=exp(xb))",
    others=(lifetimes.NO_SIGMA, replace(lifetimes.NO_SIGMA, name="shape")),
)
