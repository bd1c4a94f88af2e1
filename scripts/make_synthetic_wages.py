"""Write the bundled table `wage_synthetic`: invented wages and ages of 488 invented workers.

The data behind deck 2's `bayes: regress wage age` are not available. A normal regression sees
data only through a few statistics, so any table that shares them gives the deck's results.
"""

from pathlib import Path

import numpy as np
import pandas as pd

TARGET = Path(__file__).parents[1] / "course" / "datasets" / "tables" / "wage_synthetic.csv"
SEED = 2
# Solved back from the deck's table for the Gibbs run.
N, MEAN_AGE, SXX, SSE = 488, 28.657, 24307.4, 43969.4
INTERCEPT, SLOPE = 6.013, 0.4
YOUNGEST, OLDEST = 18, 55


def whole_ages(random: np.random.RandomState) -> np.ndarray:
    """Draw ages, then move single ones by a year while that brings the statistics nearer."""

    def miss(ages: np.ndarray) -> float:
        return 20 * abs(ages.sum() - N * MEAN_AGE) + abs(N * ages.var() - SXX)

    ages = np.round(YOUNGEST + (OLDEST - YOUNGEST) * random.beta(1.35, 3.3, N))
    for _ in range(20_000):
        moved = ages.copy()
        moved[random.randint(N, size=2)] += random.randint(-1, 2, size=2)
        if moved.min() >= YOUNGEST and moved.max() <= OLDEST and miss(moved) < miss(ages):
            ages = moved
    return ages.astype(int)


def synthetic_wages() -> pd.DataFrame:
    random = np.random.RandomState(SEED)  # its stream is the same in every release of NumPy
    age = whole_ages(random)
    noise = random.gamma(1.3, size=N)  # skewed, as wages are, which keeps them above 0
    residual = noise - np.polyval(np.polyfit(age, noise, 1), age)
    residual *= np.sqrt(SSE / (residual @ residual))
    return pd.DataFrame({"wage": np.round(INTERCEPT + SLOPE * age + residual, 2), "age": age})


if __name__ == "__main__":
    synthetic_wages().to_csv(TARGET, index=False, lineterminator="\n")
