"""Likelihoods can be compared only when they measure the same observations in the same way."""

import numpy as np

from course import errors
from course.models.family import Family, Outcome
from course.models.model import Model
from course.models.table import name_rows


def check_comparable(a: Model, b: Model, name_a: str, name_b: str) -> None:
    refusal = f"{name_a} and {name_b} cannot be compared"
    order = _matching_rows(a, b, refusal)
    if not np.allclose(a.outcome.y, b.outcome.y[order], rtol=1e-12, atol=0):
        raise errors.InputError(
            f"{refusal}: their outcomes, {a.equation.name} and {b.equation.name}, have different "
            "values. Fit both to the same outcome, in the same units."
        )
    both_have_trials = a.family.has_trials and b.family.has_trials
    if both_have_trials and not np.array_equal(a.outcome.trials, b.outcome.trials[order]):
        raise errors.InputError(f"{refusal}: their numbers of trials differ.")
    if _measure(a.family) != _measure(b.family):
        raise errors.InputError(
            f"{refusal}: the {a.family.name} family gives {_measure(a.family)} and the "
            f"{b.family.name} family {_measure(b.family)}. Use predictive_check() on each."
        )


def _matching_rows(a: Model, b: Model, refusal: str) -> np.ndarray:
    """Where each row of `a` stands in `b`."""
    rows_a, rows_b = a.table.index.to_flat_index(), b.table.index.to_flat_index()
    if rows_a.equals(rows_b):
        return np.arange(len(rows_a))
    only_a, only_b = ~rows_a.isin(rows_b), ~rows_b.isin(rows_a)
    if rows_a.is_unique and rows_b.is_unique and not (only_a.any() or only_b.any()):
        return rows_b.get_indexer(rows_a)
    unshared = [(rows, only) for rows, only in [(rows_a, only_a), (rows_b, only_b)] if only.any()]
    example = f"; only one has {name_rows(*unshared[0])}" if unshared else ""
    remedy = "Fit both to the same table."
    if a.dropped or b.dropped:
        columns = sorted({*a.table.columns, *b.table.columns})
        remedy = (
            f"Rows with missing values were dropped. Fit both to data.dropna(subset={columns})."
        )
    raise errors.InputError(
        f"{refusal}: they use different rows ({len(rows_a):,} and {len(rows_b):,}{example}). "
        + remedy
    )


def _measure(family: Family) -> str:
    allows_a_half = family.allows(Outcome(np.array([0.5]), np.ones(1))).all()
    return "a density" if allows_a_half else "a probability"
