"""`course.sample`: draw from any log density."""

from collections.abc import Sequence

from numpy.typing import ArrayLike

from course import errors
from course.mcmc import arguments, mode, runner, starts
from course.mcmc.chains import Chains
from course.mcmc.mh import MetropolisHastings
from course.mcmc.plan import make_plan
from course.mcmc.student_code import LogDensity
from course.mcmc.target import Target


def sample(
    log_density: LogDensity | Target,
    start: ArrayLike,
    *,
    sampler: str = "mh",
    chains: int = 4,
    draws: int = 10_000,
    burnin: int = 2_500,
    thin: int = 1,
    seed: int | None = None,
    names: Sequence[str] | None = None,
    bounds: arguments.Bounds | None = None,
    scale: ArrayLike | None = None,
    adapt: bool | None = None,
    progress: bool = True,
    threads: int | None = None,
) -> Chains:
    """Draw from the density whose log, up to a constant, is `log_density(x)`."""
    errors.one_of("sampler", sampler, ["mh"])
    plan = make_plan(
        chains=chains,
        draws=draws,
        burnin=burnin,
        thin=thin,
        seed=seed,
        record=False,
        progress=progress,
        threads=threads,
    )
    given = arguments.as_starts(start, plan.chains)
    target = arguments.as_target(log_density, given[0], names, bounds)
    plan.check_memory(len(target.names), 0)
    starts.check(target, given)
    scales = None if scale is None else arguments.as_scale(scale, len(target.names))
    frame = mode.locate(target, given[0])
    adapt = scale is None if adapt is None else adapt
    return runner.run(MetropolisHastings(target, frame, scales, adapt), plan, given)
