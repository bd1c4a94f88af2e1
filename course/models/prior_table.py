"""A model's priors, as arrays for the compiled log posterior and for Gibbs sampling."""

from typing import NamedTuple

import numpy as np

from course import errors
from course.models.formula import INTERCEPT, Equation
from course.models.prior_choice import Assigned
from course.models.scales import Geometry
from course.priors import MultivariateNormal, ScalarPrior, ZellnerG
from course.priors.base import Kernel


class Quadratic(NamedTuple):
    """The sum of squares ‖root @ θ − target‖²."""

    root: np.ndarray
    target: np.ndarray

    @classmethod
    def stack(cls, parts: list["Quadratic"], size: int) -> "Quadratic":
        roots = [np.zeros((0, size)), *(part.root for part in parts)]
        return cls(np.vstack(roots), np.concatenate([[], *(part.target for part in parts)]))


class PriorTable(NamedTuple):
    """log π(θ) = Σ kernels − joint / 2 − zellner / (2σ²) − (zellner's rows / 2) log σ² + const."""

    kernels: list[Kernel]
    joint: Quadratic
    zellner: Quadratic
    lower: np.ndarray
    upper: np.ndarray


def tabulate(
    assigned: list[Assigned], names: list[str], bounds: np.ndarray, equation: Equation
) -> PriorTable:
    """`bounds` has each parameter's own (lower, upper), which its prior may narrow."""
    size = len(names)
    kernels = [Kernel("flat")] * size
    joint: list[Quadratic] = []
    zellner: list[Quadratic] = []
    lower, upper = bounds.T.copy()
    for entry in assigned:
        members, prior = list(entry.members), entry.prior
        if isinstance(prior, ScalarPrior):
            (j,) = members
            kernels[j] = prior.kernel
            lower[j], upper[j] = max(lower[j], prior.support[0]), min(upper[j], prior.support[1])
            if lower[j] >= upper[j]:
                raise errors.InputError(
                    f"{names[j]} lies between {bounds[j, 0]:g} and {bounds[j, 1]:g}, where its "
                    f"prior {prior!r} has no mass."
                )
            continue
        if max(members) >= len(equation.terms):
            raise errors.InputError(
                f"A {type(prior).__name__} prior is for coefficients, and {names[max(members)]} "
                "is not one."
            )
        assert isinstance(prior, MultivariateNormal | ZellnerG)
        root = np.zeros((len(members), size))
        root[:, members] = precision_root(prior, members, equation)
        quadratic = Quadratic(root, root[:, members] @ (prior.mean * np.ones(len(members))))
        (zellner if isinstance(prior, ZellnerG) else joint).append(quadratic)
    return PriorTable(
        kernels, Quadratic.stack(joint, size), Quadratic.stack(zellner, size), lower, upper
    )


def precision_root(
    prior: MultivariateNormal | ZellnerG, members: list[int], equation: Equation
) -> np.ndarray:
    """R, with RᵀR the prior's precision matrix (times σ², for Zellner's prior)."""
    if isinstance(prior, MultivariateNormal):
        return np.linalg.inv(np.linalg.cholesky(prior.cov))
    X = equation.X[:, members]
    if INTERCEPT in equation.terms and equation.terms.index(INTERCEPT) not in members:
        X = X - X.mean(axis=0)
    geometry = Geometry.of(X)
    if not geometry.known.all():
        raise errors.InputError("Zellner's prior needs (XᵀX)⁻¹, but its columns are collinear.")
    return geometry.root / np.sqrt(prior.g)
