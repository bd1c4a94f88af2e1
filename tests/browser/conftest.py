"""Real JupyterLab in real Chromium. `open_notebook` runs some cells and returns the page."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
import uuid

import nbformat
import pytest
from playwright.sync_api import sync_playwright

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
PATIENCE = 60  # seconds; a first run compiles the sampler
SETTINGS = {
    "@jupyterlab/apputils-extension:notification": {"fetchNews": "false", "checkForUpdates": False},
    "@jupyterlab/apputils-extension:themes": {"adaptive-theme": True},
    "@jupyterlab/notebook-extension:tracker": {"windowingMode": "none"},
}


@pytest.fixture(scope="session")
def chromium():
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        reason = f"No browser: none of {', '.join(BROWSERS)} is on PATH."
        if os.environ.get("CI"):
            pytest.fail(f"{reason} In CI the browser tests must run.")
        pytest.skip(reason)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        yield browser
        browser.close()


@pytest.fixture(scope="session")
def jupyterlab(chromium, tmp_path_factory):
    """A server on loopback that reads and writes none of the user's Jupyter folders."""
    home = tmp_path_factory.mktemp("jupyter")
    folders = {
        name: home / name.lower()
        for name in (
            "JUPYTER_CONFIG_DIR",
            "JUPYTER_DATA_DIR",
            "JUPYTER_RUNTIME_DIR",
            "JUPYTERLAB_SETTINGS_DIR",
            "JUPYTERLAB_WORKSPACES_DIR",
            "IPYTHONDIR",
        )
    }
    for plugin, values in SETTINGS.items():
        file = (
            folders["JUPYTERLAB_SETTINGS_DIR"] / f"{plugin.replace(':', '/')}.jupyterlab-settings"
        )
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(values))
    root = home / "notebooks"
    root.mkdir()
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--expose-app-in-browser"]
    offline = ["--LabApp.extension_manager=readonly", "--LabApp.news_url=None"]
    with (home / "server.log").open("w") as log:
        server = subprocess.Popen(
            [sys.executable, "-m", "jupyterlab", *options, *offline, str(root)],
            env=os.environ
            | {name: str(folder) for name, folder in folders.items()}
            | {"JUPYTER_TOKEN": secrets.token_hex(16)},
            stdout=log,
            stderr=log,
        )
    try:
        yield wait_for(server, folders["JUPYTER_RUNTIME_DIR"], home / "server.log") | {"root": root}
    finally:
        server.terminate()
        server.wait(PATIENCE)


def wait_for(server, runtime, log):
    """The address and token that the server records as it starts."""
    deadline = time.monotonic() + PATIENCE
    while server.poll() is None and time.monotonic() < deadline:
        if "is running at" in log.read_text(errors="replace"):
            time.sleep(0.2)
            return json.loads(next(runtime.glob("jpserver-*.json")).read_text())
        time.sleep(0.1)
    pytest.fail(f"JupyterLab did not start:\n{log.read_text(errors='replace')}")


@pytest.fixture
def open_notebook(chromium, jupyterlab):
    contexts = []

    def open_and_run(*cells, theme="light", density=1):
        name = uuid.uuid4().hex[:8]
        notebook = nbformat.v4.new_notebook(
            cells=[nbformat.v4.new_code_cell(cell) for cell in cells],
            metadata={"kernelspec": {"name": "python3", "display_name": "Python 3"}},
        )
        nbformat.write(notebook, jupyterlab["root"] / f"{name}.ipynb")
        context = chromium.new_context(
            viewport={"width": 1280, "height": 720}, color_scheme=theme, device_scale_factor=density
        )
        contexts.append(context)
        context.set_default_timeout(PATIENCE * 1000)
        page = context.new_page()
        url, token = jupyterlab["url"], jupyterlab["token"]
        page.goto(f"{url}lab/workspaces/{name}/tree/{name}.ipynb?token={token}")
        page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus == 'idle'"
        )
        page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells').then(() => null)")
        return page

    yield open_and_run
    for context in contexts:
        context.pages[0].evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")
        context.close()
