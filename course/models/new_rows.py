"""The rows to predict for, put through the formula just as the fitted rows were."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from course import errors
from course.models import table as tables
from course.models.model import Model
from course.models.observations import trial_columns, trial_counts


class Rows(NamedTuple):
    """`complete` marks the `labels` with nothing missing. The rest is for those alone."""

    labels: pd.Index
    complete: np.ndarray
    X: np.ndarray
    offset: np.ndarray
    trials: np.ndarray


def rows_for(model: Model, data: Any) -> Rows:
    """The rows of `data`, or the fitted ones if that is None."""
    if data is None:
        everything = np.ones(len(model.table), bool)
        equation = model.equation
        return Rows(
            model.table.index, everything, equation.X, equation.offset, model.outcome.trials
        )
    fitted = model.table[sorted(model.formula.predictor_columns | trial_columns(model.trials))]
    table = _like(fitted, _as_table(data))
    complete = table.notna().to_numpy().all(axis=1)
    if not complete.any():
        return Rows(table.index, complete, model.equation.X[:0], np.zeros(0), np.zeros(0))
    equation = model.formula.evaluate_new(table[complete])
    trials = trial_counts(model.trials, table[complete])
    return Rows(table.index, complete, equation.X, equation.offset, trials)


def _as_table(data: Any) -> pd.DataFrame:
    """One row may also come as a Series, or as a dict of single values."""
    if isinstance(data, pd.Series):
        return data.to_frame().T
    if isinstance(data, Mapping) and not any(map(pd.api.types.is_list_like, data.values())):
        return pd.DataFrame([data])
    return tables.as_table(data)


def _like(fitted: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """The columns of `table` that `fitted` has, with the same types and categories."""
    table = table.rename(columns=str)
    if absent := [name for name in fitted if name not in table]:
        raise errors.InputError(
            f"The new data have no column {absent[0]!r}.{errors.suggestion(absent[0], table)} "
            f"To predict, this model needs {', '.join(fitted)}."
        )
    for name, dtype in fitted.dtypes.items():
        if isinstance(table[name], pd.DataFrame):
            raise errors.InputError(f"The new data have more than one column named {name!r}.")
        if isinstance(dtype, pd.CategoricalDtype):
            table[name] = _as_categories(table[name], dtype)
        else:
            table[name] = _as_numbers(table[name])
    return table[fitted.columns]


def _as_numbers(column: pd.Series) -> np.ndarray:
    values = pd.to_numeric(column.astype(object), errors="coerce")
    numbers = values.to_numpy(dtype=float, na_value=np.nan)
    wrong = np.isnan(numbers) & column.notna().to_numpy()
    if wrong.any():
        raise errors.InputError(
            f"{column.name!r} was fitted as numbers, but the new data have "
            f"{errors.brief(column[wrong].iloc[0])} in {tables.name_rows(column.index, wrong)}."
        )
    return numbers


def _as_categories(column: pd.Series, dtype: pd.CategoricalDtype) -> pd.Categorical:
    known = {category: code for code, category in enumerate(dtype.categories)}
    positions, values = pd.factorize(column)
    codes = []
    for position, value in enumerate(values.tolist()):
        if isinstance(value, str) and value not in known:
            value = value.strip()
        if value not in known and value != "":
            rows = tables.name_rows(column.index, positions == position)
            raise errors.InputError(
                f"{column.name!r} is {errors.brief(value)} in {rows}, a category that the fit "
                f"never saw.{errors.suggestion(value, map(str, known))} It knows "
                f"{errors.brief(list(known))}."
            )
        codes.append(known.get(value, -1))
    missing = -1  # both a position and a code
    return pd.Categorical.from_codes(np.array([*codes, missing])[positions], dtype=dtype)
