"""A count whose variance is a constant multiple of its mean: μ (1 + δ)."""

from course.models.families.negative_binomial import overdispersed

FAMILY = overdispersed("negative_binomial_constant", "mean (1 + delta)", "delta", power=1)
