"""Controls. Anything with a `value` trait will do; these share one width and look."""

from collections.abc import Iterable, Mapping
from typing import Any

import ipywidgets
import numpy as np
import traitlets

WIDTH = 300
LABEL = {"description_width": "82px"}
ROUND_NUMBERS = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 9)


def log_stops(low: float, high: float) -> list[float]:
    """Round numbers from `low` to `high`, about evenly spaced on a log scale."""
    powers = range(int(np.floor(np.log10(low))), int(np.log10(high)) + 1)
    stops = [float(f"{digits}e{power}") for power in powers for digits in ROUND_NUMBERS]
    return [stop for stop in stops if low <= stop <= high]


class Slider(ipywidgets.HBox):
    """A number, chosen by sliding along some stops or typed exactly into a box.

    The stock sliders round or clip what is typed, and their log scale cannot reach 0. Here the
    box holds the value, whatever it is, and the handle only points at the nearest stop.
    """

    value = traitlets.Float()

    def __init__(self, label: str, value: float, stops: Iterable[float]) -> None:
        self.box = ipywidgets.FloatText(
            value, description=label, style=LABEL, layout={"width": "164px", "flex": "none"}
        )
        self.handle = ipywidgets.IntSlider(
            readout=False, tooltip=label, layout={"width": "auto", "flex": "1"}
        )
        super().__init__([self.box, self.handle], value=value, layout={"width": f"{WIDTH}px"})
        self._pointing = False
        self.set_stops(stops)
        self.handle.observe(self._slid, "value")
        self.box.observe(lambda change: setattr(self, "value", change.new), "value")
        self.observe(self._changed, "value")

    def set_stops(self, stops: Iterable[float]) -> None:
        """Change the values that the handle can reach. The value itself stays."""
        self.stops = np.unique(np.array(list(stops), dtype=float))
        self._point()

    def _slid(self, change: Any) -> None:
        if not self._pointing:
            self.value = float(self.stops[min(change.new, len(self.stops) - 1)])

    def _changed(self, change: Any) -> None:
        if not np.array_equal(self.box.value, self.value, equal_nan=True):
            self.box.value = self.value
        self._point()

    def _point(self) -> None:
        reachable = np.clip(self.value, self.stops[0], self.stops[-1])
        self._pointing = True
        with self.handle.hold_sync():
            self.handle.max = max(len(self.stops) - 1, 1)
            self.handle.value = int(np.abs(self.stops - reachable).argmin())
        self._pointing = False


def choice(label: str, options: Mapping[str, Any]) -> ipywidgets.Dropdown:
    """A menu of labelled values, at its first."""
    return ipywidgets.Dropdown(
        options=list(options.items()),
        description=label,
        style=LABEL,
        layout={"width": f"{WIDTH - 4}px"},
    )
