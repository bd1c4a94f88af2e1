"""`bayesmh` and the `bayes:` prefix."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from course import models, priors
from course.models.sensitivity import moved_by_priors
from course.stata import catalogue, expressions, layout, parameters, report, sampling
from course.stata.estimates import Estimates
from course.stata.options import Options
from course.stata.sampling import Group
from course.stata.specification import Likelihood, Specification
from course.stata.syntax import Span, Statement, clause, pieces
from course.stata.wording import reworded

if TYPE_CHECKING:
    from course.stata.session import Session

SHARED = f"{report.OPTIONS} sav|ing()"
ESTIMATING = f"{SHARED} {sampling.OPTIONS} prior()*"
PREFIX = f"{ESTIMATING} normalpr|ior() igammapr|ior() nocons|tant coef gibbs"
LARGEST_DEFAULT_BLOCK = 50


def bayesmh(session: "Session", statement: Statement) -> None:
    if not statement.body.text:
        return _replay(session, statement)
    options = Options(statement.options, f"{ESTIMATING} likel|ihood() nocons|tant")
    if not (argument := options.get("likelihood")):
        raise statement.name.error("bayesmh needs a likelihood, such as likelihood(normal({var})).")
    rows, constant = session.rows(statement), "noconstant" not in options
    model = Specification.of(
        Likelihood.read(argument), statement, session.data, rows, constant=constant
    )
    model.add_priors(options.all("prior"))
    if missing := model.without_prior:
        raise statement.name.error(
            "bayesmh needs a prior for every parameter. "
            f"Add prior({parameters.written(missing)}, ...)."
        )
    _estimate(session, statement, model, options, default_blocks=[], defaulted=[], ratio=None)


def bayes(session: "Session", statement: Statement) -> None:
    inner = statement.inner
    if inner is None and not statement.body.text:
        return _replay(session, statement)
    if inner is None or statement.body.text or statement.condition or statement.rows or inner.inner:
        raise statement.name.error("Write bayes, then any options, a colon and one command.")
    entry = catalogue.command(inner.name)
    # Stata takes the reporting options on either side of the colon; we take all of them there.
    allowed = f"{PREFIX} {entry.options} {entry.ratio[0]}"
    options = Options([*statement.options, *inner.options], allowed)
    if "gibbs" in options and not entry.has_gibbs:
        raise options.place("gibbs").error(f"gibbs works with regress, but not with {entry.name}.")
    options.refuse_together("coef", entry.ratio[0])
    options.refuse_together("gibbs", "noblocking")
    rows, constant = session.rows(inner), "noconstant" not in options
    likelihood = Likelihood.of_command(entry, options)
    model = Specification.of(likelihood, inner, session.data, rows, constant=constant)
    model.add_priors(options.all("prior"))
    defaulted = _add_default_priors(model, options)
    if "gibbs" in options:
        likelihood.entry = replace(entry, likelihood="normal")  # as Stata prints it
    shows_ratio = entry.ratio[0] in options or (entry.shows_ratio and "coef" not in options)
    ratio = entry.ratio[1] if shows_ratio else None
    blocks = _default_blocks(model, gibbs="gibbs" in options)
    _estimate(session, inner, model, options, blocks, defaulted, ratio)


def _default_blocks(model: Specification, *, gibbs: bool) -> list[Group]:
    """The coefficients together, and each other parameter alone."""
    coefficients, size = model.coefficients, LARGEST_DEFAULT_BLOCK
    parts = [coefficients[at : at + size] for at in range(0, len(coefficients), size)]
    parts += [[name] for name in model.likelihood.named.values()]
    return [Group(part, gibbs) for part in parts]


def _add_default_priors(model: Specification, options: Options) -> list[str]:
    """Returns the parameters whose prior the user had no hand in."""
    sd = options.positive("normalprior") or 100.0  # a standard deviation, unlike normal()'s
    shape = scale = 0.01
    if argument := options.get("igammaprior"):
        numbers = [expressions.constants(piece, 1)[0] for piece in pieces(argument)]
        if len(numbers) != 2 or min(numbers) <= 0:
            raise argument.error("Give a shape and a scale above 0, as in igammaprior(0.1 0.1).")
        shape, scale = numbers
    left = model.without_prior
    coefficients = [name for name in left if name in model.coefficients]
    variances = [name for name in left if name not in model.coefficients]
    normal = f"normal(0,{layout.general(sd * sd, 12)})"
    igamma = f"igamma({layout.general(shape)},{layout.general(scale)})"
    defaulted = []
    for name, members, prior, text in [
        ("normalprior", coefficients, priors.Normal(0, sd=sd), normal),
        ("igammaprior", variances, priors.InverseGamma(shape, scale=scale), igamma),
    ]:
        if members:
            model.priors.append((members, prior, text))
            defaulted += [] if name in options else members
        elif name in options:
            raise options.place(name).error(f"No parameter is left for {name}() to apply to.")
    return defaulted


def _estimate(
    session: "Session",
    statement: Statement,
    model: Specification,
    options: Options,
    default_blocks: list[Group],
    defaulted: list[str],
    ratio: str | None,
) -> None:
    display, file = report.Display.of(options), _file(options)
    run = sampling.keywords(options, model.names, default_blocks, model.likelihood.starts)
    if "rseed" in options:
        session.set_seed(options.whole("rseed", 0, minimum=0))
    with reworded(Span(statement.name.line, statement.name.start, statement.body.end)):
        design = model.design
        fit = models.fit(
            design.formula, design.table, **model.keywords(), **run, seed=session.take_seed()
        )
        notes = [*dict.fromkeys(session.notes), *design.notes, *fit.notes]
        if not fit.notes:  # under separation or collinearity, a note already blames the prior
            notes += _prior_notes(fit, defaulted)
    session.notes.clear()  # they are the fit's now, and stand with its other notes
    session.last = Estimates(replace(fit, notes=notes), model, defaulted, ratio)
    session.say(report.results(session.last, display))
    _save(session, file, options)


def _prior_notes(fit: models.Fit, defaulted: list[str]) -> list[str]:
    moved = list(moved_by_priors(fit.model, defaulted).items())
    if not moved:
        return []
    listed = "; ".join(
        f"{parameters.braced(name)} peaks at {here:.4g} in place of {there:.4g}"
        for name, (here, there) in moved[:3]
    )
    return [
        f"Stata's default priors are not vague for these data, and move the answer: {listed}. "
        "Widen them with normalprior() or prior(), or change the data's units."
    ]


def _replay(session: "Session", statement: Statement) -> None:
    """With no model, the command shows the last one again."""
    session.refuse_rows(statement)
    options = Options(statement.options, SHARED)
    display, file = report.Display.of(options), _file(options)
    session.say(report.results(session.estimates(statement), display))
    _save(session, file, options)


def _file(options: Options) -> Path | None:
    """Checked before sampling, so that a long run is not wasted on a file that exists."""
    if not (argument := options.get("saving")):
        return None
    name, given = clause(argument)
    may_replace = "replace" in Options(given, "replace")
    path = Path(name.text.strip('"').removesuffix(".dta").removesuffix(".fit") + ".fit")
    if path.exists() and not may_replace:
        raise name.error(f"{path} exists. To overwrite it, write saving({name.text}, replace).")
    return path


def _save(session: "Session", file: Path | None, options: Options) -> None:
    if file and session.last:
        with options.place("saving").blamed():
            session.last.fit.save(file)
        session.say(f"file {file} saved; course.load() opens it.")
