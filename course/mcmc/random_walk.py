"""A random-walk proposal, and how burn-in tunes it."""

import math
from statistics import NormalDist

import numpy as np

# Burn-in stops to tune after each window of this many iterations.
WINDOW = 100

quantile = NormalDist().inv_cdf


class RandomWalk:
    """Proposes θ* = θ + factor @ z, with z standard normal."""

    def __init__(self, factor: np.ndarray) -> None:
        self.factor = factor
        self.goal = 0.44 if len(factor) == 1 else 0.234
        self._crossings = 0
        self._was_too_high: bool | None = None

    @staticmethod
    def best_multiple(size: int) -> float:
        """The proposal's sd over the target's that is best for a normal target."""
        return 2.38 / math.sqrt(size)

    def tune_size(self, acceptance: float) -> None:
        """Take longer steps if too many were accepted, and shorter ones if too few."""
        # On a normal target, acceptance is about 2 Φ(-c × step), which we solve for the step.
        change = quantile(self.goal / 2) / quantile(min(max(acceptance, 1e-9), 0.97) / 2)
        # Each time that we overshoot, we are nearer, and trust one noisy window less.
        too_high = acceptance > self.goal
        self._crossings += self._was_too_high is (not too_high)
        self._was_too_high = too_high
        self.factor = self.factor * change ** (1 / (1 + self._crossings / 2))

    def tune_shape(self, recent: np.ndarray) -> None:
        """Lean towards the covariance of the `recent` draws, the more so the more they moved."""
        size = len(self.factor)
        moves = np.count_nonzero(recent[1:, 0] != recent[:-1, 0])
        weight = moves / (moves + 8 * size**2)
        # In the proposal's own coordinates its covariance is the identity, whatever the units.
        steps = np.linalg.solve(self.factor, (recent - recent.mean(axis=0)).T)
        seen = self.best_multiple(size) ** 2 * steps @ steps.T / len(recent)
        blend = (1 - weight) * np.eye(size) + weight * seen
        self.factor = self.factor @ np.linalg.cholesky(blend)
        if np.trace(blend) > 4 * size:
            self._crossings = 0
