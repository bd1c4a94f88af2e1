"""A Poisson regression with an intercept for each group: a race, and how its cost grows.

    python benchmarks/groups.py [PEER_PYTHON]

The race is that of samplers.py, and its worst parameter may be a group's effect.
"""

import resource
import sys
import tempfile
import time
from pathlib import Path

import samplers
import workloads

import course


def growth() -> None:
    print(
        "| Groups of 4 | CPU s | ms a draw | µs a draw and group | Peak MB |\n|--:|--:|--:|--:|--:|"
    )
    formula = "y ~ x1 + x2 + x3 + x4 + x5 + (1 | x6)"
    course.fit(formula, workloads.simulated_groups(9, seed=1), "poisson", draws=9)
    for groups in (50, 500, 5000):
        table, start = workloads.simulated_groups(groups, seed=groups), time.process_time()
        fit = course.fit(formula, table, "poisson", draws=1000, seed=1, threads=1)
        seconds, megabytes = time.process_time() - start, resource.getrusage(0).ru_maxrss / 1024
        each = seconds / (fit.draws[..., 0].size + fit.burnin_draws[..., 0].size)
        cells = f"{seconds:.2f} | {1e3 * each:.3f} | {1e6 * each / groups:.2f} | {megabytes:.0f}"
        print(f"| {groups:,} | {cells} |")


if __name__ == "__main__":
    if len(sys.argv) == 1:
        growth()
    else:
        tables = {"epilepsy": workloads.seizures(), "simulated": workloads.simulated_groups(60, 8)}
        with tempfile.TemporaryDirectory() as folder:
            races = {
                name: (table, "groups", samplers.LOGIT_PEERS) for name, table in tables.items()
            }
            samplers.race(races, Path(folder))
