"""A share from 0 to 1, both included. The binomial's score serves as a quasi-likelihood."""

from dataclasses import replace

from course.models.families import logit
from course.models.parts import links

FAMILY = replace(
    logit.FAMILY,
    name="fractional",
    statement="E({y}) = {mean}, by the Bernoulli quasi-likelihood",
    allows=lambda outcome: (outcome.y >= 0) & (outcome.y <= 1),
    support="shares from 0 to 1",
    links=links.FOR_A_SHARE,
    is_quasi=True,
)
