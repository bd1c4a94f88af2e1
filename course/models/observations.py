"""The rows that a model uses: its outcome and design matrix, checked against its family."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from course import errors
from course.models import table as tables
from course.models.family import Family, Outcome
from course.models.formula import Equation, Formula

Trials = str | int | None


@dataclass(frozen=True, eq=False)
class Observations:
    table: pd.DataFrame  # our own copy of the columns and rows used
    dropped: int  # rows left out for a missing value, or for having no trials
    outcome: Outcome
    equation: Equation


def observe(formula: Formula, data: Any, family: Family, trials: Trials) -> Observations:
    if family.has_trials and trials is None:
        raise errors.InputError(
            f"The {family.name} family needs trials=: a column's name, or one number for all rows. "
            'For an outcome of 0 and 1, use family="logit".'
        )
    if trials is not None and not family.has_trials:
        raise errors.InputError(f'trials= is for family="binomial", and this is {family.name!r}.')
    if np.ndim(trials) > 0:  # type: ignore[arg-type]
        raise errors.InputError(
            "trials= takes a column's name, or one number. Put these values in the data, and name "
            "their column."
        )
    whole = tables.select(tables.as_table(data), formula.columns | trial_columns(trials))
    table = tables.complete_rows(whole)
    y, equation = formula.evaluate(table)
    outcome = Outcome(y, trial_counts(trials, table))
    impossible = ~family.allows(outcome)
    if impossible.any():
        raise errors.InputError(
            f"The {family.name} family takes {family.support}, but {equation.name} is outside "
            f"that in {tables.name_rows(table.index, impossible)}; the first such value is "
            f"{y[impossible][0]:g}. Recode the outcome, or choose another family."
        )
    if not outcome.trials.all():
        # Such rows say nothing, and would hide collinear or separating columns from the checks.
        informative = observe(formula, table[outcome.trials > 0], family, trials)
        return replace(informative, dropped=len(whole) - len(informative.table))
    return Observations(table, len(whole) - len(table), outcome, equation)


def trial_columns(trials: Trials) -> set[str]:
    return {trials} if isinstance(trials, str) else set()


def trial_counts(trials: Trials, table: pd.DataFrame) -> np.ndarray:
    if not isinstance(trials, str):
        return np.full(
            len(table), 1.0 if trials is None else errors.whole("trials", trials, 1), float
        )
    counts = errors.floats(f"The column {trials!r}", table[trials])
    if not counts.any():
        raise errors.InputError(f"No row has any trials: {trials!r} is 0 throughout.")
    wrong = (counts < 0) | (counts != np.floor(counts))
    if wrong.any():
        raise errors.InputError(
            f"Trials must be whole numbers from 0 up, but {trials!r} is not one in "
            f"{tables.name_rows(table.index, wrong)}."
        )
    return counts
