"""`python -m course.warm_up`: compile all that the lessons use, so that no cell has to wait.

It goes in the order in which a student would need things.
"""

from typing import Any

from course import datasets, mcmc, models
from course.mcmc import targets
from course.models import families

BRIEF: dict[str, Any] = {"chains": 2, "draws": 20, "burnin": 20, "seed": 1, "progress": False}


def compile_everything() -> None:
    for target in vars(targets).values():
        if isinstance(target, mcmc.Target):
            start = [0.5] * len(target.names)
            for sampler in ["mh", "nuts"] + ["gibbs"] * bool(target.gibbs_blocks):
                mcmc.sample(target, start, sampler=sampler, **BRIEF)
    auto = datasets.load("auto")
    for name in families.names():
        family = families.find(name)
        outcome = "mpg" if family.in_units else "foreign"
        formula = f"{outcome} ~ {'1' if family.plain_prior else 'weight'}"
        fit = models.fit(formula, auto, name, trials=1 if family.has_trials else None, **BRIEF)
        fit.model.row_log_likelihood(fit.draws[0])


if __name__ == "__main__":
    compile_everything()
