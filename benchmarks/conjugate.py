"""Speed of the conjugate library, as a Markdown table: `python benchmarks/conjugate.py`."""

import statistics
import subprocess
import sys
import timeit
from collections.abc import Callable
from functools import partial

import numpy as np

import course
from course.conjugate import Conjugate

QUARTER_FRAME_MS = 4.0
MILLION = 1_000_000


def import_ms(module: str) -> float:
    """The median time of an import in a fresh interpreter, less the interpreter's own start."""
    code = f"from time import perf_counter as t; s = t(); import {module}; print(t() - s)"
    runs = [subprocess.check_output([sys.executable, "-c", code]) for _ in range(5)]
    return 1000 * statistics.median(map(float, runs))


def call_ms(call: Callable[[], object]) -> float:
    """The median time of a call."""
    return 1000 * statistics.median(timeit.repeat(call, number=1, repeat=31))


def families() -> list[tuple[Conjugate, np.ndarray]]:
    """A prior of each family, and a million data for it."""
    rng = np.random.default_rng(1)
    normal = rng.normal(3, 2, MILLION)
    return [
        (course.BetaBinomial(1, 1), rng.binomial(1, 0.3, MILLION)),
        (course.NormalGamma(m=0, alpha=1, a=1, b=1), normal),
        (course.NormalMean(0, var=100, known_var=4), normal),
        (course.NormalVariance(2, scale=1, known_mean=3), normal),
        (course.GammaPoisson(2, rate=1), rng.poisson(3, MILLION)),
        (course.GammaExponential(2, rate=1), rng.exponential(2, MILLION)),
        (course.ParetoUniform(2, scale=1), rng.uniform(0, 5, MILLION)),
    ]


def one_frame(prior: Conjugate, data: np.ndarray) -> None:
    """What an explorer asks after a slider moves."""
    posterior = prior.update(data)
    low, _ = posterior.interval()
    posterior.interval(kind="hpd")
    posterior.prob(above=low)


def row(task: str, ms: float, peer: str, peer_ms: float) -> None:
    print(f"| {task} | {ms:.2f} | {peer} | {peer_ms:.2f} | {ms / peer_ms:.3f} |")


def main() -> None:
    print("| Task | ms | Against | ms | Ratio |\n|---|--:|---|--:|--:|")
    row("`import course`", import_ms("course"), "`import pandas`", import_ms("pandas"))
    cases = families()
    for prior, data in cases:
        ms = call_ms(partial(one_frame, prior, data[:50]))
        task = f"{prior.title}: update, both intervals, tail probability"
        row(task, ms, "a quarter of a frame", QUARTER_FRAME_MS)
    for prior, data in cases:
        ms, numpy_ms = call_ms(partial(prior.update, data)), call_ms(data.sum)
        row(f"{prior.title}: check and update, a million data", ms, "one `numpy.sum`", numpy_ms)


if __name__ == "__main__":
    main()
