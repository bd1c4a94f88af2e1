import os

import pytest


@pytest.fixture(autouse=True)
def away_from_any_hub(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("JUPYTERHUB_", "BINDER_", "NBGRADER_")):
            monkeypatch.delenv(name)
