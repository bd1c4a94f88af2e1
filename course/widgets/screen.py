"""The place in the page where frames appear."""

import ipywidgets
import traitlets


class Screen(ipywidgets.Image):
    """An image with a text alternative: its tooltip, which screen readers take as its name."""

    # The browser side fails on the tooltip of a widget that has no description.
    description = traitlets.Unicode("").tag(sync=True)

    def __init__(self) -> None:
        super().__init__(layout={"width": "100%", "margin": "0"})

    def show(self, frame: bytes, format: str, words: str) -> None:
        with self.hold_sync():  # one message
            self.format, self.value, self.tooltip = format, frame, words
        self.layout.display = None

    def clear(self) -> None:
        self.layout.display = "none"
        self.value = b""
