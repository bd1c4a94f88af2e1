"""How far some of a model's priors move its answer."""

from collections.abc import Collection

import numpy as np

from course import errors
from course.mcmc.frame import natural_factor
from course.models.model import Model
from course.models.starting import find_mode

VISIBLE = 0.2  # in posterior standard deviations


def moved_by_priors(model: Model, suspects: Collection[str]) -> dict[str, tuple[float, float]]:
    """The parameters whose posterior mode visibly moves if the `suspects` get vague priors instead.

    For each: its mode now, and its mode under priors that follow the data's scale.
    """
    kept = [entry for entry in model.priors if model.names[entry.members[0]] not in suspects]
    if len(kept) == len(model.priors):
        return {}
    try:
        vague = model.with_priors(kept)
    except errors.InputError:  # data that fit exactly have no scale to follow
        return {}
    (here, frame), (there, vague_frame) = find_mode(model), find_mode(vague)
    factors = natural_factor(model.target, frame), natural_factor(vague.target, vague_frame)
    shifts = (np.abs(here - there) / np.linalg.norm(factors, axis=2).min(axis=0))[: model.main]
    worst_first = [j for j in np.argsort(-shifts) if shifts[j] > VISIBLE]
    return {model.names[j]: (here[j], there[j]) for j in worst_first}
