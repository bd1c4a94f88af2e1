"""The scatter matrix: which parameters move together, and so belong in one block."""

import itertools
from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from course.figures import style
from course.figures.lettering import folded
from course.figures.limits import Hold, frame
from course.figures.shape_panels import bar_corners, with_room
from course.figures.smoothing import bulk
from course.figures.style import Picture

MOST_DOTS = 3000
STRONG = 0.5


def correlation(x: np.ndarray, y: np.ndarray) -> float:
    """Over all chains' draws. NaN if either never moves."""
    if np.ptp(x) == 0 or np.ptp(y) == 0:
        return np.nan
    scaled = [values.ravel() / np.ptp(values) for values in (x, y)]  # so squares cannot vanish
    return float(np.corrcoef(scaled)[0, 1])


def matrix_figure(draws: Mapping[str, np.ndarray]) -> Picture:
    """Scatter plots below the diagonal, histograms on it, and correlations above it."""
    names, size = list(draws), len(draws)
    side = int(np.clip(190 * size, 460, max(860, 120 * size)))
    picture = Picture(side, side, layout="constrained")
    grid = picture.subplots(size, size, squeeze=False)
    spans = [with_room(bulk(values)) for values in draws.values()]
    labels = [folded(name, side // size // 12) for name in names]
    pairs = []
    for row, column in itertools.product(range(size), repeat=2):
        axes, x, y = grid[row, column], draws[names[column]], draws[names[row]]
        if row < column:
            r = correlation(x, y)
            pairs.append(f"{names[row]} and {names[column]}: r = {_write_correlation(axes, r)}.")
            continue
        _dress_cell(axes, labels[column], labels[row], row == size - 1, column == 0 and row > 0)
        frame(axes.xaxis, spans[column], Hold.NONE, margin=0.05)
        if row == column:
            corners = bar_corners(x, spans[column])
            axes.fill(*corners.T, facecolor=style.SHADE, edgecolor=style.POSTERIOR["color"])
            axes.set(ylim=(0, 1.1 * corners[:, 1].max()), yticks=[])
        else:
            _scatter(axes, x, y)
            frame(axes.yaxis, spans[row], Hold.NONE, margin=0.05)
    style.label(grid[0, 0].yaxis, labels[0])
    if keys := style.chain_keys(len(draws[names[0]])):
        look = {"ncols": len(keys), "frameon": False, "labelcolor": style.INK}
        picture.legend(keys.values(), keys.keys(), loc="outside lower right", **look)
    picture.description = f"Scatter matrix of {', '.join(names)}. "
    picture.description += " ".join(pairs)
    return picture


def _dress_cell(axes: Axes, xlabel: str, ylabel: str, bottom: bool, left: bool) -> None:
    style.dress(axes, xlabel if bottom else "", ylabel if left else "")
    axes.xaxis.set_major_locator(MaxNLocator(3))
    axes.tick_params(labelbottom=bottom, labelleft=left)
    axes.tick_params("x", labelrotation=45)
    axes.xaxis.get_offset_text().set_visible(bottom)
    axes.yaxis.get_offset_text().set_visible(left)
    if bottom:
        axes.xaxis.labelpad = 12  # room for a shared power of ten


def _scatter(axes: Axes, x: np.ndarray, y: np.ndarray) -> None:
    """Evenly spaced draws, with the chains in turn so that none is painted over the others."""
    chains, length = x.shape
    step = min(-(-x.size // MOST_DOTS), length)
    x, y = x[:, ::step].T, y[:, ::step].T
    colours = [style.chain_colour(i) for i in range(chains)] * len(x)
    axes.scatter(x.ravel(), y.ravel(), s=4, c=colours, alpha=0.5, linewidths=0)


def _write_correlation(axes: Axes, r: float) -> str:
    text = "undefined" if np.isnan(r) else f"{r:z.{3 if abs(r) > 0.99 else 2}f}".replace("-", "−")
    weight = "bold" if abs(r) >= STRONG else "normal"
    axes.set_axis_off()
    axes.text(0.5, 0.5, f"r = {text}", ha="center", va="center", color=style.INK, weight=weight)
    return text
