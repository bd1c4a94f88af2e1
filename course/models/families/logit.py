"""y is 1 with probability 1 / (1 + exp(−η)): a binomial with one trial."""

from dataclasses import replace

import numpy as np

from course.models.families import binomial

FAMILY = replace(
    binomial.FAMILY,
    name="logit",
    statement="{y} ~ Bernoulli(1 / (1 + exp(-xb)))",
    support="0 and 1",
    constant=lambda outcome: np.zeros(len(outcome.y)),
    has_trials=False,
)
