"""Predictive checks: do data sets that the fitted model makes up look like the real one?"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from course import errors
from course.models import batches
from course.models.model import Model
from course.models.new_rows import rows_for
from course.models.prediction import given_theta

Statistic = str | Callable[[np.ndarray], float]
Statistics = Statistic | Sequence[Statistic] | Mapping[str, Statistic]

NAMED: dict[str, Callable[[np.ndarray], Any]] = {
    "mean": np.mean,
    "sd": lambda y: np.std(y, ddof=min(len(y) - 1, 1)),
    "min": np.min,
    "max": np.max,
    "median": np.median,
}


@dataclass(frozen=True, eq=False, repr=False)
class PredictiveCheck:
    observed: pd.Series  # T(y), by statistic
    replicates: pd.DataFrame  # T(replicate): a row for each replicate, a column for each statistic

    @property
    def p_value(self) -> pd.Series:
        """P(T(replicate) ≥ T(y)). Near 0 or 1, the model misses that feature of the data."""
        # Counts often tie, and rounding must not decide those ties.
        tied = np.isclose(self.replicates, self.observed, rtol=1e-13, atol=0)
        return ((self.replicates >= self.observed) | tied).mean()

    def summary(self) -> pd.DataFrame:
        """Each observed value, the replicates' mean and 95% interval, and the p-value."""
        return pd.DataFrame(
            {
                "observed": self.observed,
                "mean": self.replicates.mean(),
                "lower": self.replicates.quantile(0.025),
                "upper": self.replicates.quantile(0.975),
                "p_value": self.p_value,
            }
        )

    def __repr__(self) -> str:
        return repr(self.summary())

    def _repr_html_(self) -> str | None:
        return self.summary()._repr_html_()


def predictive_check(
    model: Model, thetas: np.ndarray, statistic: Statistics, rng: np.random.Generator
) -> PredictiveCheck:
    functions = _by_name(statistic)

    def measure(y: np.ndarray) -> list[float]:
        # Each function gets a copy, since it may sort or change what it is given.
        return [
            errors.number(f"The statistic {name!r}", function(y.astype(float)))
            for name, function in functions.items()
        ]

    observed = pd.Series(measure(model.outcome.y), index=list(functions))
    rows = rows_for(model, None)
    replicates = [
        measure(y)
        for batch in batches.slices(len(thetas), len(rows.X))
        for y in model.family.simulate(rng, *given_theta(model, thetas[batch], rows))
    ]
    return PredictiveCheck(observed, pd.DataFrame(replicates, columns=observed.index))


def _by_name(given: Any) -> dict[str, Callable[[np.ndarray], Any]]:
    if not isinstance(given, Mapping):
        listed = given if isinstance(given, list | tuple) else [given]
        given = {}
        for number, entry in enumerate(listed, 1):
            name = getattr(entry, "__name__", str(entry))
            given[f"T{number}" if name == "<lambda>" or name in given else name] = entry
    if not given:
        raise errors.InputError('Give at least one statistic, such as "mean" or a function of y.')
    return {
        name: entry if callable(entry) else NAMED[errors.one_of("statistic", entry, NAMED)]
        for name, entry in given.items()
    }
