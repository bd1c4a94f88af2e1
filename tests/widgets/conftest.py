import ipywidgets
import pytest

from course.widgets import explorer


@pytest.fixture(autouse=True)
def hand_never_stops(monkeypatch):
    """Tests call `settle` themselves, so that no timer draws behind their backs."""
    monkeypatch.setattr(explorer, "REST_SECONDS", 600)
    yield
    ipywidgets.Widget.close_all()
