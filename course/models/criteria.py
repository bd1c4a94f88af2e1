"""DIC and WAIC: how well a model should predict new rows, as a deviance. Smaller is better."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from course import errors
from course.models import batches
from course.models.model import Model
from course.models.prediction import require_distribution
from course.models.table import name_rows

# Vehtari, Gelman and Gabry (2017) found WAIC unreliable once a row's penalty passes this.
LARGEST_PENALTY = 0.4


@dataclass(frozen=True, repr=False)
class Criterion:
    name: str
    value: float
    effective_parameters: float
    standard_error: float  # over samples of rows like these; it is not a Monte Carlo error
    notes: list[str]

    def __float__(self) -> float:
        return self.value

    def __repr__(self) -> str:
        line = (
            f"{self.name} {self.value:.2f} (standard error {self.standard_error:.2f}), "
            f"with {self.effective_parameters:.2f} effective parameters"
        )
        return "\n".join([line, *self.notes])


class Criteria(NamedTuple):
    dic: Criterion
    waic: Criterion


def criteria(model: Model, draws: np.ndarray) -> Criteria:
    """Both come from one pass over log f(y_i | θ), for every row i and draw θ."""
    require_distribution(model, "DIC or WAIC")
    rows = len(model.units)
    thetas = batches.pooled(batches.thinned(draws, len(model.table)))
    count = len(thetas)
    if count < 2:
        raise errors.UndefinedError("DIC and WAIC need more than 1 draw. Fit again with more.")
    (at_mean,) = model.row_log_likelihood(thetas.mean(axis=0, keepdims=True))

    total, squares, log_total = np.zeros(rows), np.zeros(rows), np.full(rows, -np.inf)
    for batch in batches.slices(count, len(model.table)):
        gain = model.row_log_likelihood(thetas[batch])
        gain -= at_mean  # small numbers, so that the variance below loses no digits
        total += gain.sum(axis=0)
        squares += np.einsum("ij,ij->j", gain, gain)
        top = gain.max(axis=0)
        gain -= top
        log_total = np.logaddexp(log_total, top + np.log(np.exp(gain, out=gain).sum(axis=0)))

    p_dic = -2 * total / count
    p_waic = (squares - total**2 / count) / (count - 1)
    log_predictive = at_mean + log_total - np.log(count)
    notes = batches.thinning_notes(count, draws)
    if model.groupings:
        notes.append("DIC and WAIC judge predictions for new rows in the groups already seen.")
    return Criteria(
        criterion_from("DIC", at_mean, p_dic, notes + _dic_doubts(p_dic)),
        criterion_from("WAIC", log_predictive, p_waic, notes + _waic_doubts(model, p_waic)),
    )


def criterion_from(
    name: str, log_fit: np.ndarray, penalty: np.ndarray, notes: list[str]
) -> Criterion:
    by_row = -2 * (log_fit - penalty)
    standard_error = np.sqrt(len(by_row) * by_row.var())
    return Criterion(name, float(by_row.sum()), float(penalty.sum()), float(standard_error), notes)


def _dic_doubts(penalty: np.ndarray) -> list[str]:
    if penalty.sum() >= 0:
        return []
    return ["DIC is unreliable: its effective parameters are negative. Use WAIC."]


def _waic_doubts(model: Model, penalty: np.ndarray) -> list[str]:
    heavy = penalty > LARGEST_PENALTY
    if not heavy.any():
        return []
    rows = name_rows(model.units, heavy)
    return [f"WAIC may be too low, because the fit leans heavily on {rows}."]
