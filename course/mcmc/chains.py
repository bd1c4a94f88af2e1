"""What a sampler returns."""

from dataclasses import dataclass

import numpy as np

from course import errors
from course.mcmc.records import Record


@dataclass(frozen=True)
class BlockSummary:
    """Parameters that are updated together, and how."""

    names: list[str]
    method: str  # "random walk", "proposal", "gibbs" or "nuts"


@dataclass(frozen=True, eq=False, repr=False)
class Chains:
    names: list[str]
    draws: np.ndarray  # (chain, draw, parameter)
    burnin_draws: np.ndarray  # the same for burn-in; no summary uses them
    starts: np.ndarray  # (chain, parameter)
    thin: int
    seed: int  # the one that was given, or else the one that was drawn
    acceptance: np.ndarray  # (chain, block), after burn-in; for NUTS, its mean acceptance statistic
    blocks: list[BlockSummary]
    divergences: int  # NUTS paths after burn-in that lost track of the density
    records: list[Record]  # one a chain if the run had record=True, and otherwise none

    @property
    def sampler(self) -> str:
        """Which sampler ran: "mh", "gibbs", "mh+gibbs" or "nuts"."""
        kinds = {"random walk": "mh", "proposal": "mh"}
        used = {kinds.get(block.method, block.method) for block in self.blocks}
        return "+".join(sorted(used, reverse=True))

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
