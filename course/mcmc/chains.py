"""What a sampler returns."""

from dataclasses import dataclass

import numpy as np

from course import errors


@dataclass(frozen=True, eq=False, repr=False)
class Chains:
    names: list[str]
    draws: np.ndarray  # (chain, draw, parameter)
    burnin_draws: np.ndarray  # the same for burn-in; no summary uses them
    starts: np.ndarray  # (chain, parameter)
    thin: int
    seed: int  # the one that was given, or else the one that was drawn
    acceptance: np.ndarray  # (chain, block), after burn-in

    @property
    def acceptance_rate(self) -> float:
        """The share of proposals accepted after burn-in, averaged over chains and blocks."""
        return float(self.acceptance.mean())

    def __getitem__(self, name: str) -> np.ndarray:
        """One parameter's draws, as (chain, draw)."""
        return self.draws[:, :, self.names.index(errors.one_of("The parameter", name, self.names))]

    def __repr__(self) -> str:
        chains, draws, _ = self.draws.shape
        return (
            f"{chains} chains of {draws:,} draws of {', '.join(self.names)}; "
            f"acceptance rate {self.acceptance_rate:.2f}"
        )
