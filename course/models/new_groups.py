"""Group effects for rows to predict. A group that the fit never saw gets one drawn from N(0, Σ)."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from course import machine
from course.models.family import Random
from course.models.grouping import Grouping


class RowEffects(NamedTuple):
    grouping: Grouping
    Z: np.ndarray
    codes: np.ndarray  # new groups are numbered on from the known ones
    new: int = 0  # how many

    @classmethod
    def of(cls, grouping: Grouping, table: pd.DataFrame) -> "RowEffects":
        """If the table lacks the groups' column, all its rows are in one new group."""
        keys = [
            _like(level, table[name]) if name in table else np.full(len(table), None)
            for name, level in zip(grouping.columns, grouping.labels.levels, strict=True)
        ]
        known = {label: code for code, label in enumerate(grouping.labels)}
        codes = np.array([known.setdefault(key, len(known)) for key in zip(*keys, strict=True)])
        return cls(grouping, grouping.design(table), codes, len(known) - len(grouping.labels))

    def draw(self, thetas: np.ndarray, rng: Random) -> np.ndarray:
        """The known groups' effects and then the new ones', as (draw, group, term)."""
        known = self.grouping.effects(thetas)
        if not self.new:
            return known
        machine.check_memory(
            f"{len(thetas):,} draws for {self.new:,} new groups",
            numbers=3 * len(thetas) * self.new * known.shape[2],
            remedy=f"Leave out the column {self.grouping.columns[-1]!r}, to predict for any new group.",
        )
        L = np.linalg.cholesky(self.grouping.covariance.of(thetas))
        new = rng.standard_normal((len(thetas), self.new, known.shape[2])) @ L.swapaxes(1, 2)
        return np.concatenate([known, new], axis=1)


def _like(fitted: pd.Index, column: pd.Series) -> list[object]:
    """So that 308 and "308 " are both the fitted group 308.0."""
    values = [value.strip() if isinstance(value, str) else value for value in column]
    if fitted.dtype != float:
        return values
    numbers = pd.to_numeric(pd.Series(values, dtype=object), errors="coerce")
    return [
        value if np.isnan(number) else number for value, number in zip(values, numbers, strict=True)
    ]
