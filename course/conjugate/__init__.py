"""Exact posteriors: Bayes' rule, and conjugate families that share one set of methods."""

from course.conjugate.base import Conjugate
from course.conjugate.beta_binomial import BetaBinomial

__all__ = ["BetaBinomial", "Conjugate"]
