"""Panels for the draws of one parameter, given as (chain, draw).

A panel makes its artists once. `show` gives them new data, and `moving` lists them.
"""

import itertools
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon

from course import diagnostics
from course.figures import style
from course.figures.limits import Hold, frame

TRACE_COLUMNS = 600
LAGS = 50
BINS = 50


def _chain_lines(axes: Axes, chains: int, **look: Any) -> list[Line2D]:
    colours = itertools.islice(itertools.cycle(style.CHAINS), chains)
    return [axes.plot([], [], color=colour, **look)[0] for colour in colours]


def outline(chain: np.ndarray) -> np.ndarray:
    """The positions of the lowest and highest draw in each column of a trace.

    They paint the same picture as all the draws. Thinning would hide the rare excursions.
    """
    if len(chain) <= 2 * TRACE_COLUMNS:
        return np.arange(len(chain))
    size = -(-len(chain) // TRACE_COLUMNS)
    columns = np.pad(chain, (0, -len(chain) % size), mode="edge").reshape(-1, size)
    firsts = size * np.arange(len(columns))
    extremes = firsts + columns.argmin(axis=1), firsts + columns.argmax(axis=1)
    return np.unique(np.concatenate([[0, len(chain) - 1], *extremes]))


class TracePanel:
    """Each chain's draws in order."""

    def __init__(self, axes: Axes, name: str, chains: int) -> None:
        style.dress(axes, "draw", name)
        self.axes = axes
        self.lines = _chain_lines(axes, chains, linewidth=0.7, alpha=0.8, solid_joinstyle="bevel")
        self.moving: list[Artist] = [*self.lines]
        if 1 < chains <= len(style.CHAINS):
            keys = [Line2D([], [], color=line.get_color(), linewidth=2) for line in self.lines]
            style.legend(axes, {f"chain {i}": key for i, key in enumerate(keys, start=1)})

    def show(self, draws: np.ndarray, hold: Hold = Hold.NONE) -> None:
        for line, chain in zip(self.lines, draws, strict=True):
            positions = outline(chain)
            line.set_data(positions + 1, chain[positions])
        frame(self.axes.xaxis, (0, draws.shape[1]), Hold.NONE, margin=0)
        frame(self.axes.yaxis, (draws.min(), draws.max()), hold, margin=0.08)


class AutocorrelationPanel:
    """Each chain's autocorrelation against the lag."""

    def __init__(self, axes: Axes, chains: int) -> None:
        style.dress(axes, "lag", "autocorrelation")
        axes.axhline(0, color=style.INK, linewidth=0.6)
        self.axes = axes
        self.lines = _chain_lines(axes, chains, linewidth=1.5)
        self.moving: list[Artist] = [*self.lines]

    def show(self, draws: np.ndarray, hold: Hold = Hold.NONE) -> None:
        lags = min(LAGS, draws.shape[1] - 1)
        correlations = diagnostics.autocorrelation(draws, lags)
        for line, correlation in zip(self.lines, correlations, strict=True):
            line.set_data(np.arange(lags + 1), correlation)
        frame(self.axes.xaxis, (0, max(lags, 1)), Hold.NONE, margin=0)
        frame(self.axes.yaxis, (min(-0.2, correlations.min()), 1), hold, margin=0.04)


class HistogramPanel:
    """All chains' draws together, under the exact density if a scipy distribution gives it."""

    def __init__(self, axes: Axes, name: str, exact: Any = None) -> None:
        style.dress(axes, name, "density")
        self.axes = axes
        self.exact = exact
        self.bars = Polygon([(0, 0)], facecolor=style.SHADE, edgecolor=style.POSTERIOR["color"])
        axes.add_patch(self.bars)
        (self.curve,) = axes.plot([], [], color=style.INK, linewidth=1.6)
        self.moving: list[Artist] = [self.bars, self.curve]
        self._exact_span = [] if exact is None else exact.ppf([0.001, 0.999])
        if exact is not None:
            style.legend(axes, {"draws": self.bars, "exact": self.curve})

    def show(self, draws: np.ndarray, hold: Hold = Hold.NONE) -> None:
        ends = [draws.min(), draws.max(), *self._exact_span]
        low, high = min(ends), max(ends)
        if high - low <= 1e-11 * abs(high):  # too close together to divide into bins
            spare = 1e-3 * abs(high) or 1.0
            low, high = low - spare, high + spare
        left, right = frame(self.axes.xaxis, (low, high), hold, margin=0.05)
        # Bins span the data and not the axis, so that none straddles an edge of the support.
        heights, edges = np.histogram(draws, BINS, range=(low, high), density=True)
        self.bars.set_xy(np.column_stack([edges.repeat(2), np.pad(heights.repeat(2), 1)]))
        top = heights.max()
        if self.exact is not None:
            x = np.linspace(left, right, 400)
            density = self.exact.pdf(x)
            self.curve.set_data(x, density)
            top = max(top, density[(x > edges[0]) & (x < edges[-1])].max(initial=0))
        frame(self.axes.yaxis, (0, top), hold, margin=0.15, within=(0, np.inf))
