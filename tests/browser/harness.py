"""Real JupyterLab in real Chromium, for the browser tests and for benchmarks/explorers.py."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager

import nbformat

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
PATIENCE = 60  # seconds; a first run compiles the sampler
SETTINGS = {
    "@jupyterlab/apputils-extension:notification": {"fetchNews": "false", "checkForUpdates": False},
    "@jupyterlab/apputils-extension:themes": {"adaptive-theme": True},
    "@jupyterlab/notebook-extension:tracker": {"windowingMode": "none"},
}


def find_browser():
    return next(filter(None, map(shutil.which, BROWSERS)), None)


@contextmanager
def serve(home, program=("-m", "jupyterlab")):
    """A server on loopback that reads and writes none of the user's Jupyter folders."""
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
    root.mkdir(exist_ok=True)
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--expose-app-in-browser"]
    offline = ["--LabApp.extension_manager=readonly", "--LabApp.news_url=None"]
    with (home / "server.log").open("w") as log:
        server = subprocess.Popen(
            [sys.executable, *program, *options, *offline, str(root)],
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
    raise RuntimeError(f"JupyterLab did not start:\n{log.read_text(errors='replace')}")


def run_notebook(chromium, jupyterlab, cells, theme="light", density=1):
    """The page of a new notebook, whose cells have begun to run."""
    name = uuid.uuid4().hex[:8]
    notebook = nbformat.v4.new_notebook(
        cells=[nbformat.v4.new_code_cell(cell) for cell in cells],
        metadata={"kernelspec": {"name": "python3", "display_name": "Python 3"}},
    )
    nbformat.write(notebook, jupyterlab["root"] / f"{name}.ipynb")
    context = chromium.new_context(
        viewport={"width": 1280, "height": 720}, color_scheme=theme, device_scale_factor=density
    )
    context.set_default_timeout(PATIENCE * 1000)
    page = context.new_page()
    url, token = jupyterlab["url"], jupyterlab["token"]
    page.goto(f"{url}lab/workspaces/{name}/tree/{name}.ipynb?token={token}")
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus == 'idle'"
    )
    # Not awaited: a cell that never ends must fail its test, and not hang it.
    page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
    return page


def close_notebook(page):
    page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")
    page.context.close()
