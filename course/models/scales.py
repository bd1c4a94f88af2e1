"""The data's own scales: default priors follow them, and the search for the mode starts there."""

from typing import NamedTuple

import numpy as np

from course import priors
from course.models.family import Family, Outcome, Rough
from course.models.formula import INTERCEPT, Equation

# A default prior's sd, in units of "this column alone moves the outcome by its whole spread".
VAGUENESS = 10.0

# A large change in a log or a logit: it multiplies the mean or the odds by 20.
LINK_SPREAD = 3.0

# A column is collinear if the others match it to this share of its length.
COLLINEAR = 1e-10


class Geometry(NamedTuple):
    """X = U diag(singular) Vᵀ diag(lengths): all that least squares needs to know of X."""

    lengths: np.ndarray
    singular: np.ndarray
    V: np.ndarray

    @classmethod
    def of(cls, X: np.ndarray) -> "Geometry":
        triangle = np.linalg.qr(X, mode="r")
        lengths = np.linalg.norm(triangle, axis=0)
        lengths[lengths == 0] = 1.0
        _, singular, Vt = np.linalg.svd(triangle / lengths)
        return cls(lengths, np.pad(singular, (0, len(lengths) - len(singular))), Vt.T)

    @property
    def known(self) -> np.ndarray:
        """Which directions of V the data say something about."""
        return self.singular > COLLINEAR

    @property
    def root(self) -> np.ndarray:
        """R, with RᵀR = XᵀX."""
        return self.singular[:, None] * self.V.T * self.lengths

    @property
    def inverse_root(self) -> np.ndarray:
        """F, with FFᵀ = (XᵀX)⁻¹; a direction that X leaves open gets an ordinary width."""
        return self.V / np.where(self.known, self.singular, 1.0) / self.lengths[:, None]

    def least_squares(self, X: np.ndarray, z: np.ndarray) -> np.ndarray:
        F, beta = self.inverse_root[:, self.known], np.zeros(len(self.lengths))
        for _ in range(3):  # each pass fits what rounding left in the residuals of the last
            beta += F @ (F.T @ (X.T @ (z - X @ beta)))
        return beta


def rough_fit(family: Family, outcome: Outcome, equation: Equation, geometry: Geometry) -> Rough:
    X, z = equation.X, family.linked(outcome) - equation.offset
    beta = geometry.least_squares(X, z)
    residuals = z - X @ beta
    variance = residuals @ residuals / max(len(z) - geometry.known.sum(), 1)
    if family.heavy_tailed and variance > 0:
        beta, variance = _resist_outliers(X, z, beta, variance)
    if not family.in_units:
        return Rough(beta, variance, z.mean(), spread=LINK_SPREAD)
    centre = z.mean() if INTERCEPT in equation.terms else 0.0
    spread = np.sqrt(np.mean((z - centre) ** 2))
    return Rough(beta, variance, centre, spread or abs(centre) or 1.0)


def _resist_outliers(
    X: np.ndarray, z: np.ndarray, beta: np.ndarray, variance: float
) -> tuple[np.ndarray, float]:
    """Reweight the rows as a t with 4 degrees of freedom would, until the variance settles."""
    for _ in range(50):
        root_weights = np.sqrt(5 / (4 + (z - X @ beta) ** 2 / variance))
        weighted = X * root_weights[:, None]
        beta = Geometry.of(weighted).least_squares(weighted, z * root_weights)
        variance, before = np.mean((root_weights * (z - X @ beta)) ** 2), variance
        if variance > 0.9 * before:
            break
    return beta, variance


def default_priors(equation: Equation, geometry: Geometry, rough: Rough) -> list[priors.Prior]:
    """A normal for each coefficient, far wider than any effect that its column could have.

    The unit is what is left of the column once the others are taken out. So neither the columns'
    units, nor their distance from zero, nor their correlation makes the prior bite.
    """
    column_units = np.sqrt(len(equation.X)) * np.linalg.norm(geometry.inverse_root, axis=1)
    sds = VAGUENESS * rough.spread * column_units
    defaults: list[priors.Prior] = []
    for term, sd in zip(equation.terms, sds, strict=True):
        if term == INTERCEPT:
            digits = 2 - int(np.floor(np.log10(sd)))
            defaults.append(priors.Normal(round(rough.centre, digits) + 0.0, sd=round_off(sd)))
        else:
            # Without an intercept, the other columns must also carry the predictor's level.
            level = 1.0 if INTERCEPT in equation.terms else np.hypot(1, rough.centre / rough.spread)
            defaults.append(priors.Normal(0, sd=round_off(sd * level)))
    return defaults


def round_off(value: float) -> float:
    """To two significant digits, so that a printed prior is exactly the one that was used."""
    return float(f"{value:.2g}")
