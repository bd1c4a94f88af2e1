"""The output of an estimation command: model summary, header, table and notes."""

import re
from dataclasses import dataclass

import numpy as np

from course import errors
from course.mcmc import Chains
from course.models import Fit, evidence
from course.stata import layout, parameters
from course.stata.estimates import Estimates
from course.stata.layout import general
from course.stata.options import Options
from course.stata.quantities import Quantity

OPTIONS = "hpd clev|el() blocksumm|ary nomodelsumm|ary nohead|er notab|le"
RULE = "-" * layout.LINE
SAMPLERS = {
    "mh": "Random-walk Metropolis-Hastings sampling",
    "gibbs": "Gibbs sampling",
    "mh+gibbs": "Metropolis-Hastings and Gibbs sampling",
}

# The library's remedies name its own options. These are Stata's for the same.
IN_STATA = {
    r"draws=(\d+)": r"mcmcsize(\1)",
    r"Raise burnin and draws": "Raise burnin() and mcmcsize()",
    r', or try sampler="nuts"': "",
    r"scale, or let it adapt \(adapt=True\) over a longer burnin": "scale(), or a longer burnin()",
}


@dataclass(frozen=True)
class Display:
    options: Options
    level: float

    @classmethod
    def of(cls, options: Options) -> "Display":
        return cls(options, options.level("clevel"))


def results(estimates: Estimates, display: Display) -> str:
    fit, options = estimates.fit, display.options
    parts = []
    if "nomodelsummary" not in options:
        parts.append(_model_summary(estimates))
    if "blocksummary" in options:
        parts.append(_block_summary(fit))
    if "noheader" not in options:
        parts.append(_header(estimates))
    closing = _notes(estimates)
    if "notable" not in options:
        ratios = estimates.model.coefficients if estimates.ratio else []
        closing.insert(0, summary_table(_exponentiated(fit, ratios), display, estimates.ratio))
    return "\n\n".join([*parts, "\n".join(closing)]).strip("\n")


def summary_table(chains: Chains, display: Display, first_heading: str | None = None) -> str:
    is_hpd = "hpd" in display.options
    summary = chains.summary(display.level, "hpd" if is_hpd else "equal-tailed")
    columns = summary[["mean", "sd", "mcse", "median", "lower", "upper"]].to_numpy(copy=True)
    columns[:, 2] = chains.diagnose()["deck", "mcse"]
    rows = [
        (name, [general(value, 8 if place == 2 else 9) for place, value in enumerate(row)])
        for name, row in zip(chains.names, columns, strict=True)
    ]
    interval = [f"[{100 * display.level:g}% cred.", "interval]"]
    headings = [first_heading or "Mean", "Std. dev.", "MCSE", "Median", *interval]
    over = "HPD" + " " * 9 if is_hpd else "Equal-tailed" + " " * 5
    return layout.table("", headings, layout.by_equation(rows), over)


def _exponentiated(fit: Fit, ratios: list[str]) -> Chains:
    if not ratios:
        return fit

    def column(name: str) -> Quantity:
        return lambda p: np.exp(np.minimum(p[name], 300)) if name in ratios else p[name]

    return fit.derive({name: column(name) for name in fit.names})


def _model_summary(estimates: Estimates) -> str:
    model = estimates.model
    entry, outcome = model.likelihood.entry, model.design.outcome
    arguments = [f"xb_{outcome}"] * bool(model.coefficients) + model.likelihood.shown
    name = entry.likelihood or (entry.name if model.coefficients else entry.name.removeprefix("d"))
    lines = ["Model summary", RULE, "Likelihood:", f"  {outcome} ~ {name}({','.join(arguments)})"]
    lines += ["", "Priors:" if len(model.priors) > 1 else "Prior:"]
    listed = [parameters.written(members) for members, _, _ in model.priors]
    widest = min(max(map(layout.width, listed)), 50)
    for names, (members, _, prior) in zip(listed, model.priors, strict=True):
        line = f"  {layout.right(names, widest)} ~ {prior}"
        if set(members) & set(model.coefficients):
            line += layout.right(" (1)", layout.LINE - layout.width(line))
        lines.append(line)
    lines.append(RULE)
    if model.coefficients:
        lines.append(f"(1) Parameters are elements of the linear form xb_{outcome}.")
    return "\n".join(lines)


def _block_summary(fit: Fit) -> str:
    lines = [
        f"{number:4}:  {parameters.written(block.names)}{'  (Gibbs)' * (block.method == 'gibbs')}"
        for number, block in enumerate(fit.blocks, start=1)
    ]
    return "\n".join(["Block summary", RULE, *lines, RULE])


def _header(estimates: Estimates) -> str:
    fit = estimates.fit
    chains, draws, _ = fit.draws.shape
    burnin = fit.burnin_draws.shape[1]
    counts = [f"{count:,}" for count in (burnin + (draws - 1) * fit.thin + 1, burnin, draws)]
    rows = ("Number of obs", f"{len(fit.model.table):,}")
    rate = general(fit.acceptance_rate, 6)
    figures: list[tuple[str, str | None]]
    if chains == 1:
        labels = ["MCMC iterations", "Burn-in", "MCMC sample size"]
        figures = [*zip(labels, counts, strict=True), rows, ("Acceptance rate", rate)]
        figures += efficiencies(fit, "Efficiency: ")
        evidence_label = "Log marginal-likelihood"
    else:
        labels = ["    Iterations", "    Burn-in", "    Sample size"]
        figures = [("Number of chains", str(chains)), ("Per MCMC chain:", None)]
        figures += [*zip(labels, counts, strict=True), rows, ("Avg acceptance rate", rate)]
        figures += efficiencies(fit, "Avg efficiency:")
        figures.append(("Max Gelman-Rubin Rc", general(fit.diagnose()["deck", "rc"].max(), 6)))
        evidence_label = "Avg log marginal-likelihood"
    titles = [f"Bayesian {estimates.model.likelihood.entry.title}", SAMPLERS[fit.sampler]]
    titles += [""] * (len(figures) - 3)
    titles.append(f"{evidence_label} = {general(_log_marginal_likelihood(fit), 10):>10}")
    return layout.side_by_side(titles, figures)


def efficiencies(chains: Chains, label: str) -> list[tuple[str, str | None]]:
    values = chains.efficiency.to_numpy()
    if len(values) == 1:
        return [(label.rstrip(": "), general(values[0], 7 if values[0] < 0.1 else 6))]
    figures = {"min": values.min(), "avg": values.mean(), "max": values.max()}
    return [
        (
            f"{label if word == 'min' else '':{len(label)}} {word}",
            general(value, 7 if value < 0.1 else 6),
        )
        for word, value in figures.items()
    ]


def _log_marginal_likelihood(fit: Fit) -> float:
    """The deck's estimate, averaged over the chains. It does not exist under improper priors."""
    try:
        return float(np.mean([evidence.laplace_metropolis(fit.model, c[None]) for c in fit.draws]))
    except (errors.UndefinedError, errors.InputError):
        return np.nan


def _notes(estimates: Estimates) -> list[str]:
    fit, notes = estimates.fit, []
    if estimates.defaulted:
        some = "some " * (len(estimates.defaulted) < len(fit.names))
        notes.append(f"Default priors are used for {some}model parameters.")
    if fit.model.dropped:
        notes.append(f"{fit.model.dropped:,} observation(s) dropped for missing values.")
    if not all(entry.prior.is_proper for entry in fit.model.priors):
        notes.append("Under an improper prior there is no marginal likelihood.")
    warnings = [layout.note(in_stata_words(problem), "Warning") for problem in fit.problems()]
    return [layout.note(note) for note in notes + fit.notes] + warnings


def in_stata_words(message: str) -> str:
    for ours, theirs in IN_STATA.items():
        message = re.sub(ours, theirs, message)
    return message
