"""Check that a model has a posterior, before sampling from something that is not one."""

from collections.abc import Callable

import numpy as np

from course import errors
from course.models import identification
from course.models.model import Model
from course.models.prior_choice import Assigned
from course.priors import Jeffreys, ZellnerG


def check_before_search(model: Model) -> list[str]:
    """Raise if the priors and columns alone rule a posterior out. Returns notes for the output."""
    _check_priors_suit(model)
    if "sigma2" in model.roles:
        _check_variance(model)
    chosen = _coefficients(model, lambda entry: entry.prior.is_proper and not entry.is_default)
    note = identification.collinearity(model.equation, model.geometry, chosen)
    return [note] if note else []


def check_near_mode(model: Model, theta: np.ndarray) -> list[str]:
    beta, ancillaries = model.split(theta)
    eta = model.equation.X @ beta + model.equation.offset
    residuals = model.outcome.y - model.family.mean(eta, model.outcome.trials, *ancillaries)
    pull = model.family.pull(model.outcome)
    note = identification.separation(model.equation, pull, residuals, _improper(model))
    return ([note] if note else []) + _check_ties(model, ancillaries)


def _check_ties(model: Model, ancillaries: list[np.ndarray]) -> list[str]:
    """With s rows on one line, a t likelihood goes as σ^((n − s) df − s) when σ nears 0."""
    if not model.family.heavy_tailed or "sigma2" in model.fixed:
        return []
    values, counts = np.unique(model.outcome.y - model.equation.offset, return_counts=True)
    tied, rows, df = counts.max(), counts.sum(), ancillaries[-1].item()
    if tied <= len(model.equation.terms) or tied < (rows - tied) * df:
        return []
    cause = (
        f"{model.equation.name} is {values[counts.argmax()]:g} in {tied:,} of {rows:,} rows. A t "
        "likelihood fits those exactly, calls the rest outliers, and lets sigma2 fall to 0."
    )
    entry = _variance_prior(model)
    if entry.prior.is_proper and not entry.is_default:
        return [f"{cause} Only your prior holds it up."]
    raise errors.ImproperError(
        f"{cause} Choose another family, or fix df well above {tied / max(rows - tied, 1):.2g} "
        'with fixed={"df": ...}.'
    )


def _variance_prior(model: Model) -> Assigned:
    return next(entry for entry in model.priors if model.roles[entry.members[0]] == "sigma2")


def _coefficients(model: Model, test: Callable[[Assigned], bool]) -> np.ndarray:
    which = np.zeros(len(model.names), bool)
    for entry in model.priors:
        which[list(entry.members)] = test(entry)
    return which[: len(model.equation.terms)]


def _improper(model: Model) -> np.ndarray:
    return _coefficients(model, lambda entry: not entry.prior.is_proper)


def _check_priors_suit(model: Model) -> None:
    needs_proper = {a.name for a in model.ancillaries if a.needs_proper_prior}
    has_variance = any(a.name == "sigma2" for a in model.family.ancillaries)
    for entry in model.priors:
        name = model.roles[entry.members[0]]
        if name in needs_proper and not entry.prior.is_proper:
            raise errors.ImproperError(
                f"Under {entry.prior!r}, {name} has no posterior: the likelihood does not fall as "
                f"it grows. Give it a proper prior, or fix it with fixed={{{name!r}: ...}}."
            )
        if (
            model.family.name == "waiting_time"
            and not entry.prior.is_proper
            and len(model.table) < 2
        ):
            raise errors.ImproperError("One waiting time is too few for an improper prior.")
        if isinstance(entry.prior, Jeffreys) and name != "sigma2":
            raise errors.InputError(
                f"Jeffreys() is 1 / sigma2, a prior for a variance. For {name}, use Flat()."
            )
        if isinstance(entry.prior, ZellnerG) and not has_variance:
            raise errors.InputError(
                f"Zellner's prior is scaled by sigma2, which the {model.family.name} family does "
                "not have. Use MultivariateNormal."
            )


def _check_variance(model: Model) -> None:
    """Under a prior (σ²)^a, the posterior's tail is (σ²)^(a − (n − k)/2), with k flat priors."""
    prior = _variance_prior(model).prior
    at = model.roles.index("sigma2")
    form, a, _, c = model.prior_table.kernels[at]
    keeps_from_zero = (c > 0 and form == "power") or form == "lognormal"
    can_collapse = model.fits_exactly and not (keeps_from_zero or model.prior_table.lower[at] > 0)
    if can_collapse and (len(model.table) > model.geometry.known.sum() or not prior.is_proper):
        raise model.nothing_left()
    needed = int(_improper(model).sum() + 2 * (a + 1)) + 1
    if not prior.is_proper and len(model.table) < needed:
        raise errors.ImproperError(
            f"Under these improper priors a posterior needs {needed} rows, and there are "
            f"{len(model.table)}. Give sigma2 a proper prior."
        )
