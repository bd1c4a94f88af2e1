"""Write files so that nothing is ever lost or left half-written."""

import os
from pathlib import Path


def write_new(path: Path, content: bytes) -> None:
    """Never overwrites."""
    path.parent.mkdir(parents=True, exist_ok=True)
    file = path.open("xb")
    try:
        with file:
            file.write(content)
    except BaseException:
        path.unlink()  # half a notebook would pass for somebody's work from now on
        raise


def replace(path: Path, content: bytes) -> None:
    """Leaves the old file or the new one, whenever it is interrupted."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        partial.write_bytes(content)
        if path.exists():
            path.chmod(0o644)  # nbgrader leaves its files read-only, which Windows cannot replace
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
