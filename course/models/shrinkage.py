"""What each group's rows say alone, beside what the fit says of that group."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from course import errors
from course.figures.shrinkage import Shrinkage
from course.models import chunk
from course.models.formula_terms import INTERCEPT
from course.models.grouping import Grouping

if TYPE_CHECKING:
    from course.models.model import Model
    from course.models.result import Fit

DOUBLINGS, HALVINGS = 60, 45
LEVEL_GROUND = 1e-10  # a change in log likelihood that counts as none


class GroupEstimates(NamedTuple):
    shrinkage: Shrinkage
    rows: np.ndarray  # how many of each group's bear on the term
    group: str
    quantity: str
    remark: str


def estimates(fit: "Fit", parameter: str | None = None, level: float = 0.95) -> GroupEstimates:
    """A group's value is the term's coefficient, if it has one, plus the group's effect."""
    model, level = fit.model, errors.level(level)
    grouping, k = _chosen(model, parameter)
    term, part = grouping.terms[k], grouping.part
    members = slice(grouping.first + k, grouping.members.stop, len(grouping.terms))
    theta, values = fit.draws.mean(axis=(0, 1)), fit.draws[..., members].copy()
    population, quantity = 0.0, "group effect" if term == INTERCEPT else f"group effect on {term}"
    if term in part.equation.terms:
        at = part.first + part.equation.terms.index(term)
        values += fit.draws[..., [at]]
        population, quantity = float(theta[at]), f"{model.names[at]} + group effect"
    tails = [(1 - level) / 2, (1 + level) / 2]
    lower, upper = np.quantile(values, tails, axis=(0, 1), overwrite_input=True)

    z, count = grouping.Z[:, k], len(grouping.labels)

    def slopes(effects: np.ndarray) -> np.ndarray:
        """Of each group's log likelihood. A row has one group, so all can move at once."""
        point = theta.copy()
        point[members] = effects
        by_row = model.likelihood.by_row(point[None], chunk.line_of(part.slot) + 1)[0, part.rows]
        is_possible = np.isfinite(model.likelihood.by_row(point[None])[0, part.rows])
        return np.bincount(grouping.codes, np.where(is_possible, by_row, np.nan) * z, count)

    step = part.rough.spread / np.abs(z).max()
    rows = np.bincount(grouping.codes[z != 0], minlength=count)
    with np.errstate(all="ignore"):  # the search may overshoot what the family allows
        own = np.where(rows > 0, _peaks(slopes, theta[members], step), np.nan)
        (common,) = _peaks(lambda effect: slopes(effect).sum(keepdims=True), np.zeros(1), step)
    by_group = population + own, population + theta[members], lower, upper
    found = Shrinkage(grouping.group_names, *by_group, level, population, population + common)
    remark = "" if z.all() else "Rows where the term is 0 are not counted."
    return GroupEstimates(found, rows, grouping.name, quantity, remark)


def _chosen(model: "Model", parameter: str | None) -> tuple[Grouping, int]:
    """By "group:term", by a grouping's name for its first term, or by a term that one has."""
    if not model.groupings:
        raise errors.InputError(
            'kind="shrinkage" needs group effects, as in "y ~ x + (1 | group)". This fit has none.'
        )
    every = [(one, k) for one in model.groupings for k in range(len(one.terms))]
    if parameter is None:
        return every[0]
    choices: dict[str, tuple[Grouping, int]] = {}
    terms = [one.terms[k] for one, k in every]
    for (one, k), term in zip(every, terms, strict=True):
        choices.setdefault(one.name, (one, k))
        choices[f"{one.name}:{term}"] = one, k
    for found, term in zip(every, terms, strict=True):
        if terms.count(term) == 1:
            choices.setdefault(term, found)
    return choices[errors.one_of("The grouping or term", parameter, choices)]


def _peaks(
    slopes: Callable[[np.ndarray], np.ndarray], start: np.ndarray, step: float
) -> np.ndarray:
    """Climb several curves at once, by doubling and then halving. ±inf where one never turns."""
    direction = np.where(slopes(start) < 0, -1.0, 1.0)
    near, far = np.zeros(len(start)), np.full(len(start), np.inf)
    is_climbing, last_gain = np.ones(len(start), bool), np.zeros(len(start))
    for distance in step * 2.0 ** np.arange(DOUBLINGS):
        gain = direction * distance * slopes(start + direction * is_climbing * distance)
        is_level = np.abs(gain) < LEVEL_GROUND
        is_past = is_climbing & ~is_level & ~(gain > 0)  # NaN is outside the support
        far[is_past] = distance
        near[is_climbing & (gain >= LEVEL_GROUND)] = distance
        is_climbing &= ~is_past & ~(is_level & (np.abs(gain) <= last_gain))
        last_gain = np.abs(gain)
        if not is_climbing.any():
            break
    has_peak = np.isfinite(far)
    far = np.where(has_peak, far, near)
    for _ in range(HALVINGS):
        middle = (near + far) / 2
        rises = direction * slopes(start + direction * middle) > 0
        near, far = np.where(rises, middle, near), np.where(rises, far, middle)
    return start + direction * np.where(has_peak, near, np.inf)
