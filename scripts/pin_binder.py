"""Pin the newest versions that pyproject.toml allows, for Binder. Needs `pip install uv`."""

import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[1]
HEADER = "# Written by `python scripts/pin_binder.py`. Run it again after changing a dependency.\n"


def main() -> None:
    python = (ROOT / "binder/runtime.txt").read_text().strip().removeprefix("python-")
    command = ["uv", "pip", "compile", "pyproject.toml", "--quiet", "--no-header", "--no-annotate"]
    target = ["--python-version", python, "--python-platform", "x86_64-manylinux_2_39"]
    pins = subprocess.check_output(command + target, cwd=ROOT, text=True)
    (ROOT / "binder/requirements.txt").write_text(HEADER + pins, newline="\n")


if __name__ == "__main__":
    main()
