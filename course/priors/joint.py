"""Normal priors for several coefficients together."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from course import errors
from course.priors.base import JointPrior, refuse_unnamed


class MultivariateNormal(JointPrior):
    """Normal, with the covariance matrix `cov`. One number as `mean` serves every parameter."""

    positional = ("mean",)
    mean: float | tuple[float, ...]
    cov: tuple[tuple[float, ...], ...]

    def __init__(self, mean: ArrayLike = 0, *unnamed: Any, cov: ArrayLike | None = None) -> None:
        refuse_unnamed("MultivariateNormal", unnamed, "cov")
        matrix = errors.floats("cov", cov)
        if matrix.ndim != 2 or matrix.shape != matrix.T.shape:
            raise errors.InputError(f"cov must be a square matrix, but has shape {matrix.shape}.")
        try:
            np.linalg.cholesky(matrix)
        except np.linalg.LinAlgError:
            raise errors.InputError(
                "cov must be positive definite: variances above 0, and no perfect correlation."
            ) from None
        sds = np.sqrt(np.diag(matrix))
        if np.abs((matrix - matrix.T) / np.outer(sds, sds)).max() > 1e-8:
            raise errors.InputError("cov must be symmetric: cov[i][j] must equal cov[j][i].")
        self._keep(mean=_as_mean(mean), cov=tuple(map(tuple, matrix.tolist())))
        if np.size(self.mean) not in (1, len(matrix)):
            raise errors.InputError(
                f"mean has {np.size(self.mean)} values, but cov has {len(matrix)} rows."
            )


class ZellnerG(JointPrior):
    """β | σ² ~ N(mean, g σ² (XᵀX)⁻¹): the prior weighs as much as 1 / g of the data.

    X holds the columns of the coefficients that have this prior. If the model's intercept is not
    among them, those columns are centred.
    """

    positional = ("g",)
    g: float
    mean: float | tuple[float, ...]

    def __init__(self, g: float, *, mean: ArrayLike = 0) -> None:
        self._keep(g=errors.positive("g", g), mean=_as_mean(mean))


def _as_mean(mean: ArrayLike) -> float | tuple[float, ...]:
    values = errors.floats("mean", mean).ravel().tolist()
    return values[0] if len(values) == 1 else tuple(values)
