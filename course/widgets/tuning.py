"""The MCMC lab: tune a random walk on a posterior that is known exactly."""

from typing import Any

from scipy import stats

from course import errors, mcmc
from course.figures.chains import ChainPanels, Extras, describe_chains
from course.figures.limits import Hold
from course.figures.style import Picture
from course.widgets import markup
from course.widgets.controls import Slider, log_stops
from course.widgets.explorer import PICTURE_WIDTH, Explorer

ALPHA, BETA = 2, 40
EXACT = stats.beta(ALPHA, BETA)
THRESHOLD = 0.1
RUN: dict[str, Any] = {
    "start": [[0.01], [0.05], [0.1], [0.2]],
    "sampler": "mh",
    "chains": 4,
    "draws": 2500,
    "burnin": 500,
    "adapt": False,
}


def verdict(acceptance_rate: float) -> str:
    """In one dimension, a random walk does best when it accepts about 44% of its proposals."""
    if acceptance_rate > 0.7:
        return "The steps are too small: most are accepted, but they go nowhere. Raise the sd."
    if acceptance_rate < 0.2:
        return "The steps are too large: most are rejected, so the chains stick. Lower the sd."
    return "The step size suits this posterior: the best rate in one dimension is about 44%."


class Lab(Explorer[mcmc.Chains]):
    """Every move of a control reruns the real sampler."""

    def __init__(self, scale: float, seed: int) -> None:
        picture = Picture(PICTURE_WIDTH, 360)
        grid = picture.add_gridspec(
            2, 2, left=0.115, right=0.965, bottom=0.125, top=0.93, hspace=0.62, wspace=0.32
        )
        axes = [
            picture.add_subplot(cell) for cell in (grid[0, 0], grid[0, 1], grid[1, 0], grid[1, 1])
        ]
        self._panels = ChainPanels(axes, "theta", RUN["chains"])
        controls = {
            "scale": Slider("proposal sd", scale, log_stops(1e-4, 10)),
            "seed": Slider("seed", seed, range(1, 51)),
        }
        super().__init__(picture, self._panels.moving, {"Random-walk Metropolis": controls})

    @property
    def chains(self) -> mcmc.Chains:
        """The chains on show."""
        return self.result

    def compute(self, **settings: Any) -> mcmc.Chains:
        return mcmc.sample(
            mcmc.targets.prevalence,
            **RUN,
            scale=errors.positive("The proposal sd", settings["scale"]),
            seed=errors.whole("The seed", settings["seed"]),
            progress=False,
        )

    def draw(self, result: mcmc.Chains, hold: Hold) -> None:
        self._panels.show(result["theta"], hold, Extras(EXACT))

    def report(self, result: mcmc.Chains) -> str:
        theta, rate = result["theta"], result.acceptance_rate
        rows = {
            "draws": (theta.mean(), theta.std(ddof=1), (theta < THRESHOLD).mean()),
            "exact": (EXACT.mean(), EXACT.std(), EXACT.cdf(THRESHOLD)),
        }
        table = markup.table(
            [f"Beta({ALPHA}, {BETA})", "mean", "sd", f"P(theta < {THRESHOLD})"],
            [[name, *(f"{value:.4f}" for value in values)] for name, values in rows.items()],
        )
        return table + markup.paragraph(f"Acceptance rate {rate:.1%}. {verdict(rate)}")

    def describe(self, result: mcmc.Chains) -> str:
        return describe_chains("theta", result["theta"])

    def snippet(self, **settings: Any) -> str:
        return (
            "from scipy import stats\n"
            "import course\n"
            "from course.mcmc import targets\n\n"
            "chains = course.sample(\n"
            f"    targets.prevalence, {markup.arguments(settings)},\n"
            f"    {markup.arguments(RUN)},\n"
            ")\n"
            f"course.plot(chains, exact=stats.beta({ALPHA}, {BETA}))"
        )


def mcmc_lab(*, scale: float = 0.07, seed: int = 1) -> Lab:
    """Sample the prevalence posterior, Beta(2, 40), with proposals whose sd is `scale`."""
    return Lab(errors.positive("scale", scale), errors.whole("seed", seed))
