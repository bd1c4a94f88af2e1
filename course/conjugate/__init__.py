"""Exact posteriors: Bayes' rule, and conjugate families that share one set of methods."""

from course.conjugate.base import Conjugate
from course.conjugate.beta_binomial import BetaBinomial
from course.conjugate.gamma_exponential import GammaExponential
from course.conjugate.gamma_poisson import GammaPoisson
from course.conjugate.hypotheses import bayes_factor, bayes_rule
from course.conjugate.normal_gamma import NormalGamma
from course.conjugate.normal_mean import NormalMean
from course.conjugate.normal_variance import NormalVariance
from course.conjugate.pareto_uniform import ParetoUniform

__all__ = [
    "BetaBinomial",
    "Conjugate",
    "GammaExponential",
    "GammaPoisson",
    "NormalGamma",
    "NormalMean",
    "NormalVariance",
    "ParetoUniform",
    "bayes_factor",
    "bayes_rule",
]
