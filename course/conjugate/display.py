"""A model as text and as a notebook table, from its family's declaration."""

from html import escape
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from course.conjugate.base import Conjugate


def formulas(model: "Conjugate") -> list[str]:
    """Each update rule in symbols and, once there are data, in numbers."""
    symbols = {q.name: q.symbol for q in model.hyperparameters + model.known}
    data_symbols = {q.name: q.symbol for q in model.statistics}
    numbers = {name: _term(value) for name, value in model.prior.hyper.items()}
    data_numbers = {name: _term(getattr(model.data, name)) for name in data_symbols}
    lines = []
    for name, rule in model.update_rules.items():
        steps = [f"{symbols[name]}*", _fill(rule, symbols, data_symbols)]
        if model.data:
            steps += [_fill(rule, numbers, data_numbers), _number(model.hyper[name])]
        lines.append(" = ".join(steps))
    return lines


def html(model: "Conjugate") -> str:
    """The model, its update, and a table that sets the prior beside the posterior."""
    stages = {"prior": model.prior, "posterior": model} if model.data else {"prior": model}
    rows = [_row("th", ["", "", "distribution", "mean", "sd", "95% interval"])]
    for parameter in model.parameters:
        for stage, belief in stages.items():
            rows.append(_row("td", [parameter.symbol, stage, *_cells(belief, parameter.name)]))
    notes = [model.story, *(f"{q.symbol} = {_number(model.hyper[q.name])}" for q in model.known)]
    if model.data:
        notes += formulas(model)
    if not model.is_proper:
        notes.append(f"{model!r} is improper. It is proper when {model.proper_when}.")
    text = "<br>".join(escape(note) for note in notes)
    return f"<div><p><b>{model.title}</b><br>{text}</p><table>{''.join(rows)}</table></div>"


def _cells(model: "Conjugate", name: str) -> list[str]:
    if not model.is_proper:
        return [model.label(name), "", "", ""]
    row = model._summary_row(0.95, name)
    # Show enough digits to tell the ends apart, however far from zero they are.
    digits = next(
        (d + 1 for d in range(3, 16) if _number(row["lower"], d) != _number(row["upper"], d)), 16
    )
    mean, lower, upper = (_number(row[key], digits) for key in ("mean", "lower", "upper"))
    return [model.label(name), mean, _number(row["sd"], 4), f"{lower} to {upper}"]


def _row(tag: str, cells: list[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"


def _fill(rule: str, prior: dict[str, str], data: dict[str, str]) -> str:
    return rule.format(prior=SimpleNamespace(**prior), data=SimpleNamespace(**data))


def _number(value: Any, digits: int = 6) -> str:
    if isinstance(value, int | str | None):
        return str(value)
    return f"{value:.{digits}g}".replace("inf", "∞")


def _term(value: Any) -> str:
    text = _number(value)
    return f"({text})" if text.startswith("-") else text
