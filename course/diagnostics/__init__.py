"""Draws in, numbers out.

Every function takes `x` as (chain, draw), as (draw,) for one chain, or as (chain, draw, parameter)
for an answer for each parameter.

What cannot be estimated is NaN: everything, if a draw is missing or infinite; and ESS, MCSE,
R-hat and Rc if all draws are equal or a chain has fewer than 10.
"""

from course.diagnostics.correlation import autocorrelation, cusum
from course.diagnostics.functions import ess, gelman_rubin, hpd, mcse, rhat

__all__ = ["autocorrelation", "cusum", "ess", "gelman_rubin", "hpd", "mcse", "rhat"]
