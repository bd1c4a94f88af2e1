"""The posterior predictive distribution: for each draw of θ, a draw of y given θ."""

from typing import Any

import numpy as np
import pandas as pd

from course import errors, machine
from course.models import batches
from course.models.model import Model
from course.models.new_rows import Rows, rows_for
from course.models.noted import NotedTable
from course.models.table import name_rows

KINDS = ("outcome", "mean")


def given_theta(
    model: Model, thetas: np.ndarray, rows: Rows, part: slice = slice(None)
) -> tuple[np.ndarray, ...]:
    """The arguments of a family's `mean` and `simulate`, which then give (draw, row)."""
    beta, ancillaries = model.split(thetas)
    eta = beta @ rows.X[part].T + rows.offset[part]
    return eta, rows.trials[part], *ancillaries


def predictive_draws(
    model: Model, thetas: np.ndarray, data: Any, kind: str, rng: np.random.Generator
) -> np.ndarray:
    errors.one_of("kind", kind, KINDS)
    rows = rows_for(model, data)
    machine.check_memory(
        f"{len(thetas):,} draws for each of {len(rows.labels):,} rows",
        numbers=len(thetas) * len(rows.labels),
        remedy="Ask for fewer with draws=, or use predict(), which keeps only their summary.",
    )
    values = np.full((len(thetas), len(rows.labels)), np.nan)
    for batch in batches.slices(len(thetas), len(rows.X)):
        given = given_theta(model, thetas[batch], rows)
        values[batch, rows.complete] = _draw(model, kind, given, rng)
    return values


def predict(
    model: Model, draws: np.ndarray, data: Any, level: float, kind: str, rng: np.random.Generator
) -> NotedTable:
    errors.one_of("kind", kind, KINDS)
    tail = (1 - errors.level(level)) / 2
    rows = rows_for(model, data)
    thetas = batches.pooled(batches.thinned(draws, len(rows.X)))
    cells = np.full((len(rows.labels), 4), np.nan)
    places = np.flatnonzero(rows.complete)
    for part in batches.slices(len(places), len(thetas)):
        given = given_theta(model, thetas, rows, part)
        by_row = np.ascontiguousarray(_draw(model, kind, given, rng).T)
        by_row.sort(axis=1)
        # Values that were drawn, so that the limits for a count are counts.
        lower, upper = by_row[
            :, np.ceil(np.array([tail, 1 - tail]) * len(thetas)).astype(int) - 1
        ].T
        # E(y) is the mean of E(y | θ), which spares it the noise of simulating y.
        mean = _draw(model, "mean", given, rng).mean(axis=0)
        with np.errstate(over="ignore", invalid="ignore"):
            cells[places[part]] = np.column_stack([mean, by_row.std(axis=1), lower, upper])

    table = pd.DataFrame(cells, index=rows.labels, columns=["mean", "sd", "lower", "upper"])
    notes = batches.thinning_notes(len(thetas), draws)
    if kind == "outcome" and _lacks_variance(model, thetas):
        table.loc[rows.complete, "sd"] = np.inf
        notes.append("With df at 2 or less, a new outcome has no finite sd. Use the interval.")
    if not rows.complete.all():
        notes.append(f"A value is missing in {name_rows(rows.labels, ~rows.complete)}.")
    return NotedTable.of(table, notes)


def _draw(
    model: Model, kind: str, given: tuple[np.ndarray, ...], rng: np.random.Generator
) -> np.ndarray:
    with np.errstate(over="ignore"):
        return model.family.mean(*given) if kind == "mean" else model.family.simulate(rng, *given)


def _lacks_variance(model: Model, thetas: np.ndarray) -> bool:
    smallest = dict(zip(model.roles, thetas.min(axis=0), strict=True)) | model.fixed
    return smallest.get("df", np.inf) <= 2
