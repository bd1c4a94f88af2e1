"""Compare independent runs of a sampler with an exact posterior.

Each run starts from a draw of the posterior, so a right sampler's averages have no bias at all,
however slowly it mixes. The scatter between runs is then the Monte Carlo error itself.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats

# The nominal chance that a right sampler is called biased. It is set far below 1 in 1,000
# because the averages of a run are only roughly normal.
FALSE_ALARM = 1e-6

# Draws are sorted into bins of equal posterior probability, and scored by where their bin lies
# and how far out. Such scores are bounded, so heavy tails cannot upset the t statistic.
BINS = 20
_PLACE = np.arange(BINS) - (BINS - 1) / 2
SCORES = stats.zscore(np.column_stack([_PLACE, _PLACE**2]))  # mean 0 and variance 1, if right


def average_scores(draws: np.ndarray, exact: Any) -> np.ndarray:
    """A row for each run (a row of `draws`): its average scores for location and for spread."""
    edges = exact.ppf(np.arange(1, BINS) / BINS)
    below = np.array([np.searchsorted(run, edges) for run in np.sort(draws)]) / draws.shape[1]
    return np.diff(below, prepend=0, append=1) @ SCORES


@dataclass(frozen=True)
class Runs:
    """The average scores of a sampler: a row for each run, and two columns for each quantity."""

    scores: np.ndarray

    def t(self) -> np.ndarray:
        """Each score's distance from its exact value, 0, in Monte Carlo standard errors."""
        error = self.scores.std(axis=0, ddof=1) / np.sqrt(len(self.scores))
        return self.scores.mean(axis=0) / np.maximum(error, 1e-12)

    def limit(self) -> float:
        """The largest |t| that chance explains, allowing for the number of scores."""
        runs, scores = self.scores.shape
        return float(stats.t.isf(FALSE_ALARM / (2 * scores), runs - 1))

    def is_biased(self) -> bool:
        return bool(np.abs(self.t()).max() > self.limit())

    def effective_draws(self) -> float:
        """How many independent draws a run is worth, for the score that it estimates worst."""
        return float(1 / max(self.scores.var(axis=0, ddof=1).max(), 1e-12))

    def distance(self, other: "Runs") -> float:
        """The largest |t| for a difference between two samplers, paired run by run."""
        return float(np.abs(Runs(self.scores - other.scores).t()).max())

    def worst(self) -> tuple[int, str]:
        """Which quantity is furthest out, and in what way."""
        t = self.t()
        column = int(np.abs(t).argmax())
        quantity, score = divmod(column, 2)
        ways = [("too low", "too high"), ("too close together", "too spread out")]
        return quantity, ways[score][int(t[column] > 0)]
