"""Ways in which the data can fail to pin a parameter down, each with its own message."""

import numpy as np

from course import errors
from course.models.formula import Equation
from course.models.scales import Geometry


def collinearity(equation: Equation, geometry: Geometry, chosen: np.ndarray) -> str | None:
    """Refuse collinear columns, unless proper priors that the user `chosen` settle them."""
    if geometry.known.all():
        return None
    involved = np.abs(geometry.V[:, ~geometry.known]).max(axis=1) > 1e-6
    terms = _listed(equation, involved)
    rows, columns = equation.X.shape
    if rows < columns:
        cause = f"There are {columns} coefficients but only {rows} complete rows."
    elif involved.sum() == 1:
        cause = f"The column {terms} is zero in every row used."
    else:
        cause = (
            f"The columns {terms} are collinear: one is a linear combination of the others (_cons "
            "is the column of ones), so the data cannot tell their coefficients apart."
        )
    if chosen.all() or Geometry.of(equation.X[:, ~chosen]).known.all():
        return f"{cause} Only your priors settle them."
    raise errors.InputError(f"{cause} Drop a term, or give them proper priors of your own.")


def separation(
    equation: Equation, pull: np.ndarray, residuals: np.ndarray, improper: np.ndarray
) -> str | None:
    """Look for a direction of β that fits some rows ever better, and none worse.

    `pull` is the family's. `residuals` are y less its fitted mean, somewhere near the mode.
    """
    if not pull.any() or _is_balanced(equation.X, pull, residuals):
        return None
    for among in (improper, np.ones_like(improper)):
        involved = _separating(equation.X, pull, among)
        if not involved.any():
            continue
        cause = (
            f"Perfect separation: {_listed(equation, involved)} can predict the outcome exactly in "
            "some rows, so the likelihood keeps rising as the coefficients grow."
        )
        if among is improper:
            raise errors.ImproperError(
                f"{cause} Under flat priors there is then no posterior. Give them proper priors, "
                "such as priors.Normal(0, sd=2.5), or drop the term."
            )
        return f"{cause} Their size comes from the prior, so choose one that you believe."
    return None


def _is_balanced(X: np.ndarray, pull: np.ndarray, residuals: np.ndarray) -> bool:
    """A quick proof that nothing separates, which spares most fits the search.

    The proof is a weight for each row, with the sign of its pull, such that Xᵀ weights = 0. Near a
    finite mode the residuals are nearly that already, and a small correction finishes the job.
    """
    size = np.maximum(np.abs(residuals), 1e-8)
    size[pull == 0] = max(size.max(), 1.0)
    weights = np.where(pull == 0, residuals, pull * size)
    scaled = X * np.sqrt(size)[:, None]
    correction = X @ Geometry.of(scaled).least_squares(scaled, weights / np.sqrt(size))
    return bool((pull * correction).max() < 0.5)


def _separating(X: np.ndarray, pull: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Which columns, of those `among`, take part in a smallest separating direction."""
    from scipy.optimize import linprog

    involved = np.zeros(len(among), bool)
    if not among.any():
        return involved
    columns = X[:, among] / np.maximum(np.abs(X[:, among]).max(axis=0), 1e-300)
    both_signs = np.hstack([columns, -columns])
    gains = (pull[:, None] * both_signs)[pull != 0]
    level = both_signs[pull == 0]
    found = linprog(
        np.ones(both_signs.shape[1]),
        A_ub=-np.vstack([gains, gains.sum(axis=0)]),
        b_ub=np.append(np.zeros(len(gains)), -1.0),
        A_eq=level,
        b_eq=np.zeros(len(level)),
    )
    if found.success:
        involved[among] = found.x.reshape(2, -1).sum(axis=0) > 1e-7 * found.x.max()
    return involved


def _listed(equation: Equation, which: np.ndarray) -> str:
    terms = [term for term, wanted in zip(equation.terms, which, strict=True) if wanted]
    return ", ".join(terms[:12]) + (", ..." if len(terms) > 12 else "")
