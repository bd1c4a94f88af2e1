"""A regression after it is sampled."""

from dataclasses import dataclass

from course.mcmc.chains import Chains
from course.models.model import Model


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Chains):
    model: Model
    notes: list[str]  # what a reader of the output must know, such as that a term separates
