"""The beta-binomial explorer."""

from contextlib import suppress
from typing import Any

import numpy as np

from course import errors
from course.conjugate import BetaBinomial
from course.figures.conjugate import axis_label, describe_update, percent, read_update, span_text
from course.figures.limits import Hold, Span
from course.figures.style import Picture
from course.figures.updating import UpdatePanel
from course.widgets import markup
from course.widgets.controls import Slider, choice, log_stops
from course.widgets.explorer import PICTURE_WIDTH, Explorer

PRIOR_STOPS = [0, *log_stops(0.1, 1000)]
TRIAL_STOPS = [*range(30), *range(30, 100, 5), *log_stops(100, 10_000)]
LEVEL_STOPS = [0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.98, 0.99, 0.999]


def success_stops(trials: float) -> np.ndarray:
    return np.linspace(0, trials, 201).round()


class BetaBinomialExplorer(Explorer[BetaBinomial]):
    """Move the prior and the data, and watch the posterior follow."""

    def __init__(self, model: BetaBinomial) -> None:
        picture = Picture(PICTURE_WIDTH, 270)
        axes = picture.add_axes((0.125, 0.165, 0.83, 0.74))
        self._panel = UpdatePanel(axes, axis_label(model))
        trials = Slider("trials n", model.data.trials, TRIAL_STOPS)
        successes = Slider("successes k", model.data.successes, success_stops(trials.value))
        trials.observe(self._fit_successes, "value")
        groups = {
            "Prior": {
                "alpha": Slider("α", model.prior.alpha, PRIOR_STOPS),
                "beta": Slider("β", model.prior.beta, PRIOR_STOPS),
            },
            "Data": {"trials": trials, "successes": successes},
            "Questions": {
                "threshold": Slider("threshold", 0.5, np.arange(101) / 100),
                "level": Slider("level", 0.95, LEVEL_STOPS),
                "kind": choice(
                    "interval", {"equal-tailed": "equal-tailed", "highest density": "hpd"}
                ),
            },
        }
        super().__init__(picture, self._panel.moving, groups)

    @property
    def model(self) -> BetaBinomial:
        """The posterior on show."""
        return self.result

    def _fit_successes(self, change: Any) -> None:
        """Fewer trials take the successes down with them."""
        successes, trials = self.controls["successes"], change.new
        if trials >= 0 and trials.is_integer():
            successes.value = min(successes.value, trials)
            successes.set_stops(success_stops(trials))

    def compute(self, **settings: Any) -> BetaBinomial:
        prior = BetaBinomial(settings["alpha"], settings["beta"])
        return prior.update(successes=settings["successes"], trials=settings["trials"])

    def draw(self, result: BetaBinomial, hold: Hold) -> None:
        threshold = result.parameter().check(self.settings["threshold"], "threshold")
        self._panel.show(read_update(result, self._interval(result)), hold, threshold)

    def describe(self, result: BetaBinomial) -> str:
        return describe_update(result, self.settings["level"], self._interval(result))

    def report(self, result: BetaBinomial) -> str:
        level, threshold = self.settings["level"], self.settings["threshold"]
        header = ["", "estimate", f"{percent(level)} interval", f"θ > {threshold:.10g}?"]
        rows = [self._belief_row("prior", result.prior)]
        if not result.data:
            return markup.table(header, rows) + markup.paragraph("There are no data yet.")
        classical = result.frequentist(level, null=threshold, alternative="greater")
        rows += [
            self._belief_row("posterior", result),
            [
                "frequentist",
                f"k/n = {classical.estimate:.4g}",
                f"{span_text(classical.interval)} (exact)",
                f"p-value {classical.p_value:.4g}",
            ],
        ]
        notes = [";  ".join(result.formulas()), _weights_in_words(result)]
        return markup.table(header, rows) + "".join(map(markup.paragraph, notes))

    def snippet(self, **settings: Any) -> str:
        def given(*names: str) -> str:
            return markup.arguments({name: settings[name] for name in names})

        return (
            "import course\n\n"
            f"prior = course.BetaBinomial({given('alpha', 'beta')})\n"
            f"model = prior.update({given('successes', 'trials')})\n"
            f"print(model.interval({given('level', 'kind')}), "
            f"model.prob(above={settings['threshold']!r}))\n"
            f"course.plot(model, {given('level', 'kind')})"
        )

    def _interval(self, model: BetaBinomial) -> Span:
        return model.interval(self.settings["level"], self.settings["kind"])

    def _belief_row(self, name: str, model: BetaBinomial) -> list[str]:
        if not model.is_proper:
            return [name, "improper", "", ""]
        interval = "none (two peaks)"
        with suppress(errors.UndefinedError):
            interval = span_text(self._interval(model))
        tail = model.prob(above=self.settings["threshold"])
        return [name, f"mean {model.mean():.4g}", interval, f"probability {tail:.4g}"]


def _weights_in_words(model: BetaBinomial) -> str:
    weights = model.weights()
    return (
        f"The posterior mean gives weight {weights.prior_weight:.3g} to the prior mean "
        f"and {weights.data_weight:.3g} to k/n."
    )


def conjugate(model: BetaBinomial | None = None) -> BetaBinomialExplorer:
    """Explore a model's prior and data; by default, a uniform prior and 9 heads in 12 tosses."""
    if model is None:
        model = BetaBinomial(1, 1).update(successes=9, trials=12)
    if not isinstance(model, BetaBinomial):
        raise errors.InputError(
            f"The explorer takes a BetaBinomial model, not {errors.brief(model)}. "
            "course.plot draws the other families, and chains."
        )
    return BetaBinomialExplorer(model)
