"""The priors that a user leaves out. Each is proper, and follows the data's own scale."""

import math
from typing import TYPE_CHECKING

import numpy as np

from course import errors, priors
from course.models.equations import Part
from course.models.family import MILD, VAGUE, Ancillary
from course.models.formula_terms import INTERCEPT
from course.models.grouping import Grouping
from course.models.prior_choice import Assigned
from course.models.scales import LINK_SPREAD, Geometry, round_off

if TYPE_CHECKING:
    from course.models.model import Model


def fill_in(model: "Model", given: list[Assigned]) -> list[Assigned]:
    covered = {j for entry in given for j in entry.members}
    assigned = list(given)
    for grouping in model.groupings:
        if grouping.first_variance not in covered:
            assigned.append(Assigned(grouping.covariance.members, _for_groups(grouping), True))
            covered.update(grouping.covariance.members)
    for matrix in model.covariances:
        if matrix.first not in covered:
            assigned.append(Assigned(matrix.members, _for_errors(model), is_default=True))
            covered.update(matrix.members)
    for_coefficients = [prior for part in model.parts for prior in _for_equation(part)]
    if model.family.plain_prior:
        for_coefficients = [model.family.plain_prior(model.rough)]
    for j in sorted(set(range(model.main)) - covered):
        if j < model.coefficients:
            prior = for_coefficients[j]
        elif j in model.cuts:
            prior = _for_cuts(model)
        else:
            prior = _for_ancillary(model, model.ancillaries[j - model.coefficients])
        assigned.append(Assigned((j,), prior, is_default=True))
    return sorted(assigned, key=lambda entry: min(entry.members))


def _sds(part: Part) -> np.ndarray:
    """For each column, far more than any effect that it could have.

    The unit is what is left of the column once the others are taken out. So neither the columns'
    units, nor their distance from zero, nor their correlation makes the prior bite.
    """
    column_units = np.sqrt(len(part.judged.X)) * np.linalg.norm(part.geometry.inverse_root, axis=1)
    return part.predictor.vagueness * part.rough.spread * column_units


def _for_equation(part: Part) -> list[priors.Prior]:
    rough, defaults = part.rough, list[priors.Prior]()
    for term, sd in zip(part.equation.terms, _sds(part), strict=False):
        if term == INTERCEPT:
            digits = 2 - int(np.floor(np.log10(sd)))
            defaults.append(priors.Normal(round(rough.centre, digits) + 0.0, sd=round_off(sd)))
        else:
            # Without an intercept, the other columns must also carry the predictor's level.
            level = (
                1.0 if INTERCEPT in part.judged.terms else np.hypot(1, rough.centre / rough.spread)
            )
            defaults.append(priors.Normal(0, sd=round_off(sd * level)))
    return defaults


def _for_cuts(model: "Model") -> priors.Prior:
    """They stand in for the intercept. With extra zeros, the data cannot stop the first falling."""
    share = MILD / 2 / VAGUE if model.options.is_inflated else 1.0
    return priors.Normal(0, sd=round_off(share * _sds(model.parts[0])[-1]))


def _for_ancillary(model: "Model", ancillary: Ancillary) -> priors.Prior:
    if ancillary.name == "sigma2" and model.fits_exactly:
        raise nothing_left(model)
    if ancillary.default_prior:
        return ancillary.default_prior(model.rough)
    start, sd = model.start_of(ancillary), round_off(LINK_SPREAD * ancillary.unit(model.outcome))
    if ancillary.link == "log":
        return priors.LogNormal(round(math.log(start), 1) + 0.0, sd=sd)
    return priors.Normal(round_off(start), sd=sd)


def group_scales(grouping: Grouping) -> np.ndarray:
    """For each term, an sd at which it alone would move the predictor by its whole spread."""
    column_units = np.linalg.norm(Geometry.of(grouping.Z).inverse_root, axis=1)
    return grouping.part.rough.spread * np.sqrt(len(grouping.Z)) * column_units


def _for_groups(grouping: Grouping) -> priors.Prior:
    scales = [round_off(scale) for scale in group_scales(grouping)]
    return (
        priors.HalfTCovariance(3, scale=scales) if scales[1:] else priors.HalfT(3, scale=scales[0])
    )


def _for_errors(model: "Model") -> priors.Prior:
    """Like the prior for σ², it is worth a fiftieth of one observation more than is needed."""
    variances = [round_off(0.02 * (part.rough.variance or 1.0)) for part in model.parts]
    return priors.InverseWishart(len(variances) - 0.98, scale=np.diag(variances))


def nothing_left(model: "Model") -> errors.InputError:
    rows, columns = model.equation.X.shape
    if rows <= columns:
        return errors.InputError(
            f"There are {columns} coefficients but only {rows} complete rows, so nothing is "
            "left to estimate sigma2 from. Drop terms, add rows, or give priors of your own."
        )
    return errors.InputError(
        f"The formula fits {model.equation.name} exactly, in all {rows} rows, so "
        "nothing is left to estimate sigma2 from. Is the outcome constant, or computed from a "
        "predictor? Otherwise add rows, or give sigma2 an inverse-gamma prior of your own."
    )
