"""A model in words: its likelihood, its priors and its rows."""

from course.models.model import Model
from course.priors import JointPrior


def sections(model: Model) -> list[tuple[str, list[str]]]:
    return [
        ("Likelihood", _likelihood(model)),
        ("Priors", _priors(model)),
        ("Data", [_rows(model)]),
    ]


def _likelihood(model: Model) -> list[str]:
    lines = [model.family.statement.format(y=model.equation.name, theta=model.names[0])]
    if not model.family.plain_prior:
        lines.append(f"xb is the linear predictor of {model.formula.text.strip()}")
    ancillary = zip(model.roles, model.names, strict=True)
    for role, name in list(ancillary)[len(model.equation.terms) :]:
        if role != name:
            lines.append(f"{role} is named {name}")
    return lines if model.trials is None else [*lines, f"trials = {model.trials}"]


def _priors(model: Model) -> list[str]:
    groups: dict[tuple, list[str]] = {}
    for entry in model.priors:
        # Two equal joint priors are still two priors, so they never share a line.
        apart = entry.members if isinstance(entry.prior, JointPrior) else ()
        names = groups.setdefault((entry.prior, entry.is_default, apart), [])
        names += [model.names[j] for j in entry.members]
    lines = [
        f"{', '.join(names)} ~ {prior!r}{' (default)' if is_default else ''}"
        for (prior, is_default, _), names in groups.items()
    ]
    return lines + [f"{name} = {value:.15g} (fixed)" for name, value in model.fixed.items()]


def _rows(model: Model) -> str:
    rows = len(model.table)
    used = f"{rows:,} {'row' if rows == 1 else 'rows'} used"
    cause = "missing values or no trials" if model.family.has_trials else "missing values"
    return f"{used}; {model.dropped:,} dropped for {cause}" if model.dropped else used
