"""How much to sample, checked before any work is done."""

import secrets
from dataclasses import dataclass

import numpy as np

from course import errors, machine

MOST_CHAINS = 1000


@dataclass(frozen=True)
class Plan:
    chains: int
    draws: int
    burnin: int
    thin: int
    seed: int
    record: bool
    progress: bool
    threads: int

    @property
    def iterations(self) -> int:
        """For each chain. As in Stata, the first draw after burn-in is kept."""
        return self.burnin + (self.draws - 1) * self.thin + 1

    def generators(self) -> list[np.random.Generator]:
        """A stream for each chain, so that it does not matter which thread runs which."""
        return np.random.default_rng(self.seed).spawn(self.chains)

    def check_memory(self, parameters: int, recorded_points: int) -> None:
        """Refuse a run that would not fit. `recorded_points` is for one iteration."""
        points = self.draws + self.burnin + self.record * self.iterations * recorded_points
        machine.check_memory(
            f"{self.chains:,} chains of {self.draws:,} draws and {self.burnin:,} of burn-in",
            numbers=self.chains * points * (parameters + 1),
            remedy="Ask for fewer draws; thin= runs a long chain and keeps a part of it.",
        )


def make_plan(
    *,
    chains: int,
    draws: int,
    burnin: int,
    thin: int,
    seed: int | None,
    record: bool,
    progress: bool,
    threads: int | None,
) -> Plan:
    chains = errors.whole("chains", chains, 1)
    if chains > MOST_CHAINS:
        raise errors.InputError(f"chains can be at most {MOST_CHAINS}, but it is {chains}.")
    return Plan(
        chains=chains,
        draws=errors.whole("draws", draws, 1),
        burnin=errors.whole("burnin", burnin),
        thin=errors.whole("thin", thin, 1),
        seed=secrets.randbits(32) if seed is None else errors.whole("seed", seed),
        record=bool(record),
        progress=bool(progress),
        threads=machine.cpus() if threads is None else errors.whole("threads", threads, 1),
    )
