"""Ordered categories, cut from a latent value with a logistic error."""

from course.models.parts import curves, cutpoints

FAMILY = cutpoints.ordered("ordered_logit", curves.LOGISTIC, "logistic")
