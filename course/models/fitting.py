"""`course.fit`: a Bayesian regression from a formula."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from numpy.typing import ArrayLike

from course.mcmc import runner
from course.mcmc.blocks import Block, Names, Scheme
from course.mcmc.choice import choose
from course.mcmc.plan import make_plan
from course.mcmc.random_walk import Tuning
from course.models import call_text, propriety, starting
from course.models.model import Model
from course.models.observations import Trials
from course.models.prior_choice import matches
from course.models.result import Fit
from course.priors import Prior


def fit(
    formula: str,
    data: Any,
    family: str = "normal",
    priors: Mapping[Any, Prior] | None = None,
    *,
    trials: Trials = None,
    fixed: Mapping[str, float] | None = None,
    names: Sequence[str] | None = None,
    sampler: str = "auto",
    chains: int = 4,
    draws: int | None = None,
    burnin: int | None = None,
    thin: int = 1,
    seed: int | None = None,
    start: starting.Start | None = None,
    blocks: Sequence[Block | Names] | None = None,
    scale: ArrayLike | None = None,
    adapt: bool | Tuning | None = None,
    target_accept: float | None = None,
    record: bool = False,
    progress: bool = True,
    threads: int | None = None,
) -> Fit:
    """Sample the posterior of a regression, such as `fit("mpg ~ weight", auto)`.

    family  "normal", "student_t", "logit", "probit", "binomial" or "poisson"; or, with no
            predictors and no link, "proportion", "rate" or "waiting_time".
    priors  {name: prior}. A name is "mpg:weight", "weight", "mpg:" for a whole equation, or a tuple
            of names. The rest get vague priors on the data's own scale.
    trials  For the binomial: a column's name, or one number.
    fixed   Ancillary parameters that are known, such as {"df": 4}.
    names   Your own names for all the parameters, in order.
    start   {name: value} for the first chain, or a list with one for each. The default is the mode.

    The other options are those of `course.sample`.
    """
    arguments = dict(locals())
    model = Model(formula, data, family, priors, trials=trials, fixed=fixed, names=names)
    notes = propriety.check_before_search(model)
    scheme = Scheme(_by_position(blocks, model.names), scale=scale, adapt=adapt)
    choice = choose(model.target, sampler, scheme, target_accept)
    plan = make_plan(
        choice,
        chains=chains,
        draws=draws,
        burnin=burnin,
        thin=thin,
        seed=seed,
        record=record,
        progress=progress,
        threads=threads,
    )
    peak, frame = starting.find_mode(model)
    notes += propriety.check_near_mode(model, peak)
    given = starting.given_starts(model, start, peak, plan.chains)
    sampled = runner.run(choice.sampler(frame), plan, given)
    usual = {"draws": choice.usual_draws, "burnin": choice.usual_burnin}
    code = call_text.write(fit, arguments | {"seed": plan.seed}, usual)
    return Fit(**vars(sampled), model=model, notes=notes, code=code)


def _by_position(blocks: Any, names: list[str]) -> Any:
    """Let blocks name parameters in all the ways that priors can."""
    if not isinstance(blocks, list | tuple):
        return blocks
    return [
        replace(block, names=matches(names, block.names))
        if isinstance(block, Block)
        else matches(names, block)
        for block in blocks
    ]
