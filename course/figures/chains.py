"""The diagnostic picture of MCMC draws: trace, autocorrelation and histogram."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from course import errors
from course.figures.chain_panels import AutocorrelationPanel, HistogramPanel, TracePanel
from course.figures.limits import Hold
from course.figures.style import Picture

MOST_ROWS = 12


class ChainPanels:
    """The three panels of one parameter."""

    def __init__(self, axes: Sequence[Axes], name: str, chains: int, exact: Any = None) -> None:
        self.trace = TracePanel(axes[0], name, chains)
        self.autocorrelation = AutocorrelationPanel(axes[1], chains)
        self.histogram = HistogramPanel(axes[2], name, exact)
        self.moving = self.trace.moving + self.autocorrelation.moving + self.histogram.moving

    def show(self, draws: np.ndarray, hold: Hold = Hold.NONE) -> None:
        self.trace.show(draws, hold)
        self.autocorrelation.show(draws, hold)
        self.histogram.show(draws, hold)


def describe_chains(name: str, draws: np.ndarray) -> str:
    """The picture in words."""
    chains, length = draws.shape
    return (
        f"Trace, autocorrelation and histogram of {name}, from {chains} × {length:,} draws "
        f"between {draws.min():.3g} and {draws.max():.3g} with mean {draws.mean():.3g}."
    )


def chains_figure(draws: Mapping[str, np.ndarray], exact: Mapping[str, Any]) -> Picture:
    """A row for each name in `draws`. `exact` gives scipy distributions for some of the names."""
    if not 1 <= len(draws) <= MOST_ROWS:
        raise errors.InputError(
            f"A figure holds 1 to {MOST_ROWS} parameters, but there are {len(draws)}. "
            "Choose some with parameter=[...]."
        )
    picture = Picture(860, 30 + 200 * len(draws), layout="constrained")
    rows = picture.subplots(len(draws), 3, squeeze=False, width_ratios=[2, 1, 1.2])
    for axes, (name, values) in zip(rows, draws.items(), strict=True):
        ChainPanels(axes, name, len(values), exact.get(name)).show(values)
    picture.description = " ".join(describe_chains(*item) for item in draws.items())
    return picture
