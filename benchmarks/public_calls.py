"""CPU time of the public calls that no other benchmark covers, on a small and a large table."""

import contextlib
import io
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

import course

ROWS = (300, 30_000)
FORMULA = "y ~ a + b + group"


def simulated(rows: int) -> pd.DataFrame:
    rng = np.random.default_rng(rows)
    a, b, noise = rng.normal(size=(3, rows))
    table = pd.DataFrame({"a": a, "b": 50 + 9 * b, "group": rng.choice(list("pqrs"), rows)})
    return table.assign(y=a + noise, event=a + 2 * noise > 1, count=rng.poisson(np.exp(a / 2)))


def calls(table: pd.DataFrame, folder: Path) -> dict[str, Callable[[], Any]]:
    fit = course.fit(FORMULA, table, seed=1)
    smaller = course.fit("y ~ a", table, seed=1)
    table.to_csv(folder / "table.csv", index=False)
    fit.save(folder / "saved.fit")
    rows, centre = len(table), table.y.mean()
    wide = stats.t(5, centre, rows**-0.5)

    def log_density(x: np.ndarray) -> float:
        return -rows * (x[0] - centre) ** 2 / 2

    def fitted(outcome: str, family: str) -> Callable[[], Any]:
        return lambda: course.fit(outcome + FORMULA[1:], table, family, seed=1)

    def stata(command: str) -> Callable[[], Any]:
        return lambda: course.stata.run(command, table)

    # `replace` gives a fit that has not yet worked anything out.
    return {
        "fit, normal": fitted("y", "normal"),
        "fit, logit": fitted("event", "logit"),
        "fit, Poisson": fitted("count", "poisson"),
        "fit, probit": fitted("event", "probit"),
        "fit, Student t": fitted("y", "student_t"),
        "print": lambda: repr(replace(fit)),
        "log_marginal_likelihood": lambda: replace(fit).log_marginal_likelihood(),
        "waic": lambda: replace(fit).waic(),
        "compare": lambda: course.compare({"a": replace(fit), "b": replace(smaller)}),
        "predict": fit.predict,
        "predictive_check": fit.predictive_check,
        "plot, drawn": lambda: course.plot(fit, "sigma2").savefig(io.BytesIO()),
        "plot, matrix": lambda: course.plot(fit, kind="matrix").savefig(io.BytesIO()),
        "plot, check": lambda: course.plot(fit, kind="check").savefig(io.BytesIO()),
        "save": lambda: fit.save(folder / "saved.fit"),
        "load": lambda: course.load(folder / "saved.fit"),
        "datasets.read": lambda: course.datasets.read(folder / "table.csv"),
        "sample, plain Python": lambda: course.sample(log_density, centre, seed=1),
        "laplace": lambda: course.laplace(log_density, [centre]),
        "importance_sample": lambda: course.importance_sample(log_density, wide, seed=1),
        "rejection_sample": lambda: course.rejection_sample(log_density, wide, seed=1),
        "Stata regress": stata("regress y a b i.group"),
        "Stata generate, summarize": stata("generate z = a * b if y > 0\nsummarize"),
    }


def milliseconds(call: Callable[[], Any]) -> float:
    with contextlib.redirect_stdout(io.StringIO()):
        start = time.process_time()
        call()
        return 1000 * (time.process_time() - start)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        columns = []
        for rows in (ROWS[0], *ROWS):  # the first round only imports and compiles
            found = calls(simulated(rows), Path(folder))
            columns.append({name: milliseconds(call) for name, call in found.items()})
    print(f"| Call | {ROWS[0]:,} rows, ms | {ROWS[1]:,} rows, ms |\n|---|--:|--:|")
    for name in columns[0]:
        print(f"| {name} | {columns[1][name]:,.0f} | {columns[2][name]:,.0f} |")
