"""Check that a model has a posterior, before sampling from something that is not one."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from course import errors
from course.models import chunk, default_priors, density, identification
from course.models.equations import Part
from course.models.formula import Equation
from course.models.model import Model
from course.models.prior_choice import Assigned
from course.priors import Jeffreys, ZellnerG


def check_before_search(model: Model) -> list[str]:
    """Raise if the priors and columns alone rule a posterior out. Returns notes for the output."""
    _check_priors_suit(model)
    if "sigma2" in model.roles:
        _check_variance(model)
    if model.covariances:
        _check_errors_vary(model)
    chosen = _which(model, lambda entry: entry.prior.is_proper and not entry.is_default)
    notes = [
        identification.collinearity(
            part.judged, part.geometry, _in_equation(part, chosen), model.family.by_stratum
        )
        for part in model.parts
    ]
    return list(dict.fromkeys(filter(None, notes)))


def check_near_mode(model: Model, theta: np.ndarray) -> list[str]:
    improper, notes = _which(model, lambda entry: not entry.prior.is_proper), []
    for part in model.parts:
        pull = part.predictor.pull(model.outcome)[part.rows]
        if not pull.any():
            continue
        slopes = model.likelihood.by_row(theta[None], chunk.line_of(part.slot) + 1)[0, part.rows]
        equation, among = part.judged, _in_equation(part, improper)
        if model.family.by_stratum and not model.family.has_intercept:
            equation, slopes = _cases_against_controls(model, part, slopes)
            pull = np.ones(len(slopes))
        elif model.cuts and not part.slot:
            among[-1] = improper[model.cuts].all()
        notes.append(identification.separation(equation, pull, slopes, among))
    return [*dict.fromkeys(filter(None, notes)), *_check_ties(model, theta)]


def _cases_against_controls(
    model: Model, part: Part, slopes: np.ndarray
) -> tuple[Equation, np.ndarray]:
    """Within strata, β separates if it puts no control above a case. Each such pair is a row."""
    rows = pd.DataFrame({"stratum": model.outcome.strata, "row": range(len(slopes))})
    is_case = model.outcome.y == 1
    both = rows[is_case].merge(rows[~is_case], on="stratum")
    cases, controls = both["row_x"].to_numpy(), both["row_y"].to_numpy()
    totals = np.bincount(rows["stratum"], slopes * is_case)[both["stratum"]]
    weights = -slopes[cases] * slopes[controls] / np.maximum(totals, 1e-300)
    X = part.equation.X[cases] - part.equation.X[controls]
    return replace(part.equation, X=X, name=""), weights


def _in_equation(part: Part, which: np.ndarray) -> np.ndarray:
    """`which`, for the judged columns. An intercept that something stands in for is not marked."""
    return np.append(
        which[part.members], [False] * (part.judged.terms != part.equation.terms)
    ).astype(bool)


def _check_errors_vary(model: Model) -> None:
    ((_, prior),) = model.prior_table.matrices
    errors_ = density.residuals(model)
    sizes = np.linalg.norm(model.outcome.y, axis=0)
    is_flat = np.linalg.matrix_rank(errors_ / np.maximum(sizes, 1e-300), tol=1e-10) < len(sizes)
    if is_flat and (model.priors[-1].is_default or not prior.is_proper):
        raise errors.InputError(
            f"Once the predictors are taken out, one of {', '.join(model.outcome.names)} is 0 or a "
            "linear combination of the others, so Sigma cannot be estimated. Drop an outcome, add "
            "rows, or give Sigma an inverse Wishart prior of your own."
        )


def _check_ties(model: Model, theta: np.ndarray) -> list[str]:
    """With s rows on one line, a t likelihood goes as σ^((n − s) df − s) when σ nears 0."""
    if not model.family.heavy_tailed or "sigma2" not in model.roles:
        return []
    values, counts = np.unique(model.outcome.y - model.equation.offset, return_counts=True)
    tied, rows, df = counts.max(), counts.sum(), model.scalars_at(theta)["df"].item()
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


def _which(model: Model, test: Callable[[Assigned], bool]) -> np.ndarray:
    which = np.zeros(len(model.names), bool)
    for entry in model.priors:
        which[list(entry.members)] = test(entry)
    return which


def _check_priors_suit(model: Model) -> None:
    needs_proper = {a.name for a in model.ancillaries if a.needs_proper_prior}
    for part in model.parts:
        needs_proper.update(part.equation.names * part.predictor.needs_proper_prior)
    if model.options.is_inflated:  # the extra zeros can explain all of the lowest category
        needs_proper.update(model.roles[j] for j in model.cuts[:1])
    has_variance = any(a.name == "sigma2" for a in model.scalars)
    for entry in model.priors:
        name = model.roles[entry.members[0]]
        if name in needs_proper and not entry.prior.is_proper:
            can_fix = entry.members[0] >= model.coefficients and entry.members[0] not in model.cuts
            raise errors.ImproperError(
                f"Under {entry.prior!r}, {model.names[entry.members[0]]} has no posterior: the likelihood does not fall as "
                "it goes to an extreme. Give it a proper prior"
                + (f", or fix it with fixed={{{name!r}: ...}}." if can_fix else ".")
            )
        if (
            model.family.name == "waiting_time"
            and not entry.prior.is_proper
            and len(model.table) < 2
        ):
            raise errors.ImproperError("One waiting time is too few for an improper prior.")
        if isinstance(entry.prior, Jeffreys) and name != "sigma2" and not entry.is_joint:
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
        raise default_priors.nothing_left(model)
    flat = _which(model, lambda entry: not entry.prior.is_proper)[model.parts[0].members].sum()
    needed = int(flat + 2 * (a + 1)) + 1
    if (
        not prior.is_proper
        and (rows := np.sum(model.outcome.is_exact & model.outcome.seen)) < needed
    ):
        raise errors.ImproperError(
            f"Under these improper priors a posterior needs {needed} rows, and there are "
            f"{rows}. Give sigma2 a proper prior."
        )
