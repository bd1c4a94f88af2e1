"""Ordered categories, cut from a latent value with a normal error."""

from course.models.parts import curves, cutpoints

FAMILY = cutpoints.ordered("ordered_probit", curves.NORMAL, "Phi", takes=("selection",))
