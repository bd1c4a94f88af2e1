"""A class starts the regression lesson at the same moment, one kernel a seat. Linux only.

Each kernel runs the lesson as far as its first `course.fit`. Its draws must equal those of a kernel
that ran alone, whose slope must agree with least squares. For a read-only install, run this with
that install's Python from an ordinary account. The seats share one cache, so cold ones race for it.
"""

import argparse
import asyncio
import json
import os
import statistics
import tempfile
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from course.classroom import materials

ONE_CPU = dict.fromkeys(["LOKY_MAX_CPU_COUNT", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
REPORT = """
import hashlib, json, psutil
slope = draws["wage:age"]
assert abs(slope.mean() - beta_hat[0]) < 0.25 * slope.std()  # the priors are nearly flat
me = psutil.Process()
print(json.dumps({
    "draws": hashlib.sha256(mh.draws.tobytes()).hexdigest(),
    "resident": me.memory_info().rss / 1e6,
    "private": me.memory_full_info().uss / 1e6,
    "cpu": sum(me.cpu_times()[:4]),
}))
"""


async def seat(folder: Path, bell: asyncio.Barrier) -> dict:
    notebook = nbformat.read(materials.ROOT / "lessons/08-regression.ipynb", as_version=4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    last = next(i for i, cell in enumerate(cells) if "mh = course.fit(" in cell.source)
    notebook.cells = [*cells[: last + 1], nbformat.v4.new_code_cell(REPORT)]
    client = NotebookClient(notebook, startup_timeout=600)
    client.km = client.create_kernel_manager()
    # As on the hub. With TCP, kernels that start together can pick the same port.
    client.km.transport, client.km.ip = "ipc", str(folder / f"kernel{id(client)}")
    async with client.async_setup_kernel(cwd=str(folder), cleanup_kc=True):
        await bell.wait()
        start = time.perf_counter()
        for index, cell in enumerate(notebook.cells):
            await client.async_execute_cell(cell, index)
        seconds = time.perf_counter() - start
        await bell.wait()  # everybody stays in memory to the end
    return json.loads(notebook.cells[-1].outputs[0].text) | {"seconds": seconds}


async def room(seats: int, folder: Path, cache: str) -> list[dict]:
    os.environ.update(ONE_CPU, NUMBA_CACHE_DIR=str(folder / cache))
    bell = asyncio.Barrier(seats)
    return await asyncio.gather(*(seat(folder, bell) for _ in range(seats)))


def main(warm: int, cold: int, folder: Path) -> None:
    print(f"CPUs: {len(os.sched_getaffinity(0))}.", end=" ")
    print(f"The install is {'writable' if os.access(materials.ROOT, os.W_OK) else 'read-only'}.\n")
    print("| Cache | Seats right | Slowest, s | CPU s a seat | Resident MB | Private MB |")
    print("|---|--:|--:|--:|--:|--:|")
    expected = None
    for label, seats, cache in [("empty", 1, "a"), ("warm", warm, "a"), ("empty", cold, "b")]:
        if not seats:
            continue
        results = asyncio.run(room(seats, folder, cache))
        expected = expected or results[0]["draws"]
        right = sum(result["draws"] == expected for result in results)
        slowest = max(result["seconds"] for result in results)
        cpu, resident, private = (
            statistics.median(result[key] for result in results)
            for key in ("cpu", "resident", "private")
        )
        figures = f"{slowest:.0f} | {cpu:.1f} | {resident:.0f} | {private:.0f}"
        print(f"| {label} | {right} of {seats} | {figures} |", flush=True)
        if right < seats:
            raise SystemExit("Some seats drew other numbers.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--warm", type=int, default=30, help="seats with a warm cache")
    parser.add_argument("--cold", type=int, default=30, help="seats with an empty cache")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(options.warm, options.cold, Path(scratch))
