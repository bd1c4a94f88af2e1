"""A regression before it is sampled: its data, parameters and priors, and their log density."""

from collections.abc import Mapping, Sequence
from copy import copy
from functools import cached_property
from typing import Any

import numpy as np

from course import errors
from course.mcmc.arguments import as_names
from course.mcmc.bundle import Bundle
from course.mcmc.target import Target
from course.models import chunk, families, likelihood, posterior, prior_choice, prior_table, scales
from course.models.families import normal
from course.models.formula import Formula
from course.models.formula_terms import INTERCEPT
from course.models.gibbs import Conditionals
from course.models.normal_shortcut import Squares
from course.models.normal_shortcut import log_likelihood as shortcut_likelihood
from course.models.observations import Trials, observe
from course.models.prior_choice import Assigned
from course.priors import Prior


class Model:
    def __init__(
        self,
        formula: str,
        data: Any,
        family: str = "normal",
        priors: Mapping[Any, Prior] | None = None,
        *,
        trials: Trials = None,
        fixed: Mapping[str, float] | None = None,
        names: Sequence[str] | None = None,
    ) -> None:
        self.formula, self.family, self.trials = Formula(formula), families.find(family), trials
        observed = observe(self.formula, data, self.family, trials)
        self.table, self.dropped = observed.table, observed.dropped
        self.outcome, self.equation = observed.outcome, observed.equation
        if self.family.plain_prior and (
            self.equation.terms != [INTERCEPT] or self.equation.offset.any()
        ):
            raise errors.InputError(
                f'The {self.family.name} family has no predictors: use "y ~ 1".'
            )
        self.geometry = scales.Geometry.of(self.equation.X)
        self.rough = scales.rough_fit(self.family, self.outcome, self.equation, self.geometry)

        self.fixed = self._checked_fixed({} if fixed is None else fixed)
        self.ancillaries = [a for a in self.family.ancillaries if a.name not in self.fixed]
        # What each parameter is, such as "sigma2", whatever the user calls it.
        self.roles = self.equation.names + [ancillary.name for ancillary in self.ancillaries]
        self.names = self.roles if names is None else list(as_names(names, len(self.roles)))
        self.bounds = np.array(
            [self.family.eta_bounds] * len(self.equation.terms)
            + [(ancillary.lower, ancillary.upper) for ancillary in self.ancillaries]
        )
        self._take_priors(prior_choice.assign(self.names, priors))

    def with_priors(self, priors: list[Assigned]) -> "Model":
        """The same likelihood under other priors, and the defaults where they leave a gap."""
        model = copy(self)
        vars(model).pop("target", None)
        model._take_priors(priors)
        return model

    def _take_priors(self, given: list[Assigned]) -> None:
        self.priors = self._with_defaults(given)
        self.prior_table = prior_table.tabulate(self.priors, self.names, self.bounds, self.equation)

    @property
    def fits_exactly(self) -> bool:
        """Whether the residuals are no more than rounding error."""
        size = np.abs(self.family.linked(self.outcome)).max()
        return bool(np.sqrt(self.rough.variance) <= 1e-14 * size)

    def split(self, theta: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
        """θ's coefficients, and every ancillary parameter (fixed ones too) as a last axis of 1."""
        ancillaries = [
            np.full((*theta.shape[:-1], 1), self.fixed[a.name]) if at < 0 else theta[..., [at]]
            for a, at in zip(self.family.ancillaries, self._ancillary_at, strict=True)
        ]
        return theta[..., : len(self.equation.terms)], ancillaries

    def row_log_likelihood(self, thetas: np.ndarray) -> np.ndarray:
        """log f(y_i | θ), as (draw, row), for `thetas` of shape (draw, parameter)."""
        rows = len(self.table)
        by_row = np.empty((len(thetas), chunk.count(rows), chunk.WIDTH))
        thetas = np.array(thetas, dtype=float, order="C")
        likelihood.by_row(self._rows.table.ravel(), thetas, by_row)
        return by_row.reshape(len(thetas), -1)[:, :rows] + self._constants

    def log_likelihood(self, thetas: np.ndarray) -> np.ndarray:
        """log f(y | θ), for θ along the last axis."""
        function, data = self._likelihood
        lower, upper = self.bounds.T.copy()
        alone = Target(function, tuple(self.names), lower, upper, data=data)
        return alone.log_density(thetas) + self._constants.sum()

    @cached_property
    def target(self) -> Target:
        """The log posterior, up to a constant."""
        variance_at = self.roles.index("sigma2") if "sigma2" in self.roles else -1
        known_variance = self.fixed.get("sigma2", np.nan)
        table, size = self.prior_table, len(self.equation.terms)
        data = posterior.bundle(*self._likelihood, table, variance_at, known_variance)
        gibbs: dict[str, Any] = {}
        if self.family is normal.FAMILY:
            gibbs["conditional"] = Conditionals(self._squares, table, self.typical_variance)
            gibbs["gibbs_blocks"] = (tuple(range(size)), (size,))
        names = tuple(self.names)
        return Target(posterior.log_posterior, names, table.lower, table.upper, True, data, **gibbs)

    @property
    def typical_variance(self) -> float:
        """A value for σ² that suits the data, and is never zero."""
        from_data = self.rough.spread**2 if self.fits_exactly else self.rough.variance
        return self.fixed.get("sigma2", from_data)

    @cached_property
    def _likelihood(self) -> tuple[Any, Bundle]:
        if self.family is normal.FAMILY:
            return shortcut_likelihood, self._squares.bundle(self.fixed.get("sigma2", np.nan))
        return likelihood.log_likelihood, self._rows

    @cached_property
    def _squares(self) -> Squares:
        beta = self.rough.coefficients
        residuals = self.outcome.y - self.equation.offset - self.equation.X @ beta
        return Squares(self.geometry.root, beta, 0 * beta, residuals @ residuals, len(residuals))

    @cached_property
    def _rows(self) -> Bundle:
        fixed = [self.fixed.get(ancillary.name, np.nan) for ancillary in self.family.ancillaries]
        return likelihood.bundle(
            self.family, self.outcome, [self.equation], self._ancillary_at, fixed
        )

    @cached_property
    def _constants(self) -> np.ndarray:
        return self.family.constant(self.outcome)

    @property
    def _ancillary_at(self) -> list[int]:
        names = [ancillary.name for ancillary in self.family.ancillaries]
        return [-1 if name in self.fixed else self.roles.index(name) for name in names]

    def _checked_fixed(self, fixed: Mapping[str, float]) -> dict[str, float]:
        if not isinstance(fixed, Mapping):
            raise errors.InputError(
                f'fixed must be a dict, such as {{"sigma2": 1}}, but it is {errors.brief(fixed)}.'
            )
        ancillaries = {ancillary.name: ancillary for ancillary in self.family.ancillaries}
        for name, value in fixed.items():
            if name not in ancillaries:
                raise errors.InputError(
                    f"{name!r} cannot be fixed. The {self.family.name} family can fix "
                    f"{', '.join(ancillaries) or 'nothing'}; to fix a coefficient, use offset()."
                )
            lower, upper = ancillaries[name].lower, ancillaries[name].upper
            if not lower < errors.number(name, value) < upper:
                raise errors.InputError(f"{name} must be between {lower:g} and {upper:g}: {value}.")
        return {name: float(value) for name, value in fixed.items()}

    def _with_defaults(self, given: list[Assigned]) -> list[Assigned]:
        defaults = scales.default_priors(self.equation, self.geometry, self.rough)
        if self.family.plain_prior:
            defaults = [self.family.plain_prior(self.rough)]
        covered = {j for entry in given for j in entry.members}
        assigned = list(given)
        for j, name in enumerate(self.roles):
            if j in covered:
                continue
            if name == "sigma2" and self.fits_exactly:
                raise self.nothing_left()
            if j < len(defaults):
                prior = defaults[j]
            else:
                prior = self.ancillaries[j - len(defaults)].default_prior(self.rough)
            assigned.append(Assigned((j,), prior, is_default=True))
        return sorted(assigned, key=lambda entry: min(entry.members))

    def nothing_left(self) -> errors.InputError:
        rows, columns = self.equation.X.shape
        if rows <= columns:
            return errors.InputError(
                f"There are {columns} coefficients but only {rows} complete rows, so nothing is "
                "left to estimate sigma2 from. Drop terms, add rows, or give priors of your own."
            )
        return errors.InputError(
            f"The formula fits {self.equation.name} exactly, in all {rows} rows, so "
            "nothing is left to estimate sigma2 from. Is the outcome constant, or computed from a "
            "predictor? Otherwise add rows, or give sigma2 an inverse-gamma prior of your own."
        )
