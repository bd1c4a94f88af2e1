"""One chain of Metropolis–Hastings: tune during burn-in, then draw."""

from dataclasses import dataclass

import numpy as np

from course.mcmc.frame import Frame, survey
from course.mcmc.metropolis import metropolis
from course.mcmc.random_walk import WINDOW, RandomWalk
from course.mcmc.runner import Job, Outcome
from course.mcmc.target import Target


@dataclass
class MetropolisHastings:
    target: Target
    frame: Frame
    scale: np.ndarray | None
    adapt: bool

    def __post_init__(self) -> None:
        size = len(self.target.names)
        if self.scale is None:
            x = survey(self.target, self.frame, 0.5 * np.vstack([np.eye(size), -np.eye(size)])).x
            self.factor = RandomWalk.best_multiple(size) * (x[:size] - x[size:]).T.copy()
        else:
            self.factor = np.diag(self.scale)

    def run_chain(self, job: Job) -> Outcome:
        walk, theta, plan = RandomWalk(self.factor), job.start, job.plan
        for begin in range(0, plan.burnin, WINDOW):
            window = job.burnin[begin : begin + WINDOW]
            accepted = metropolis(job.density, walk.factor, job.rng, theta, window, 1, job.done)
            if self.adapt:
                walk.tune_size(accepted / len(window))
        accepted = metropolis(
            job.density, walk.factor, job.rng, theta, job.draws, plan.thin, job.done
        )
        return Outcome(np.array([accepted / (plan.iterations - plan.burnin)]), None)
