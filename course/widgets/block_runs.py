"""The regressions that the blocking lab samples, each with the code that repeats a run."""

from typing import Any

from course import datasets, mcmc, models, priors
from course.mcmc.blocks import Block


class OwnRegression:
    """Samples a student's posterior again. A fit does not keep the call that made it."""

    # For the snippet: the code that gives `fit`, and the opening of the call that `run` makes.
    setup = "import course\n\n# fit is your own"
    call = "course.sample(fit.model.target, fit.draws[0, -1]"

    def __init__(self, fit: models.Fit) -> None:
        self.fit = fit

    def run(self, blocks: list[Block], seed: int) -> mcmc.Chains:
        target, start = self.fit.model.target, self.fit.draws[0, -1]
        return mcmc.sample(target, start, sampler="mh", blocks=blocks, seed=seed, progress=False)


class MpgRegression(OwnRegression):
    """Deck 2's example, with its priors."""

    def __init__(self) -> None:
        self._auto = datasets.load("auto")[["mpg", "weight"]].eval("weight = weight / 100")
        super().__init__(self._fit(seed=16))

    def run(self, blocks: list[Block], seed: int) -> mcmc.Chains:
        return self._fit(sampler="mh", blocks=blocks, seed=seed)

    def _fit(self, **options: Any) -> models.Fit:
        chosen = {"mpg:": priors.Normal(0, var=100), "sigma2": priors.InverseGamma(10, scale=10)}
        return models.fit("mpg ~ weight", self._auto, priors=chosen, progress=False, **options)

    setup = (
        "import course\n"
        "from course import datasets, priors\n\n"
        'auto = datasets.load("auto").eval("weight = weight / 100")\n'
        'chosen = {"mpg:": priors.Normal(0, var=100), '
        '"sigma2": priors.InverseGamma(10, scale=10)}\n'
        'fit = course.fit("mpg ~ weight", auto, priors=chosen, seed=16)'
    )
    call = 'course.fit("mpg ~ weight", auto, priors=chosen'
