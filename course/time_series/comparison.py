"""The Bayes factor of two VARs, or of two DSGE models, that explain the same values."""

from typing import Any

import numpy as np
import pandas as pd

from course import errors
from course.time_series.var_fit import VarFit


def bayes_factor(first: Any, second: Any, log: bool) -> float:
    if isinstance(first, VarFit):
        presample = max(first.design.skipped, second.design.skipped)
        _check_same(first.design.explained, second.design.explained, f", with {presample=}")
    else:
        _check_same(first.likelihood.series.table, second.likelihood.series.table)
    log_factor = first.log_marginal_likelihood() - second.log_marginal_likelihood()
    with np.errstate(over="ignore"):
        return float(log_factor if log else np.exp(log_factor))


def _check_same(ours: pd.DataFrame, theirs: pd.DataFrame, remedy: str = "") -> None:
    refusal = "The two fits cannot be compared"
    if sorted(ours.columns) != sorted(theirs.columns):
        raise errors.InputError(f"{refusal}: they explain different variables.")
    if len(ours) != len(theirs):
        raise errors.InputError(
            f"{refusal}: they explain {len(ours):,} and {len(theirs):,} periods. "
            f"Fit both to the same rows{remedy}."
        )
    if not np.allclose(ours, theirs[ours.columns], rtol=1e-12, atol=0):
        raise errors.InputError(f"{refusal}: their series have different values.")
