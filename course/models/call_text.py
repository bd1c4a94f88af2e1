"""A call of `course.fit`, written back as Python."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from course.priors import Prior

NO_EFFECT_ON_DRAWS = ("progress", "threads")


def write(fit: Callable[..., Any], arguments: dict[str, Any]) -> str:
    """Arguments that are at their defaults are left out."""
    lines = [_literal(arguments["formula"]), "data"]
    for name, parameter in inspect.signature(fit).parameters.items():
        if parameter.default is parameter.empty or name in NO_EFFECT_ON_DRAWS:
            continue
        if (text := _literal(arguments[name], indent=4)) != _literal(parameter.default):
            lines.append(f"{name}={text}")
    listed = "".join(f"    {line},\n" for line in lines)
    return f"import course\nfrom course import priors\n\nfit = course.fit(\n{listed})"


def _literal(value: Any, indent: int = 0) -> str:
    """With an `indent`, a long collection has a line for each entry."""
    if isinstance(value, Prior):
        return f"priors.{value!r}"
    if is_dataclass(value):
        given = {f.name: getattr(value, f.name) for f in fields(value)}
        changed = [f.name for f in fields(value) if _literal(given[f.name]) != _literal(f.default)]
        keywords = ", ".join(f"{name}={_literal(given[name])}" for name in changed)
        return f"course.{type(value).__name__}({keywords})"
    if isinstance(value, Mapping):
        return _collection(
            "{}", [f"{_literal(k)}: {_literal(v)}" for k, v in value.items()], indent
        )
    if isinstance(value, tuple):
        return f"({', '.join(map(_literal, value))}{',' * (len(value) == 1)})"
    if isinstance(value, list | range):
        return _collection("[]", [_literal(entry) for entry in value], indent)
    return _literal(value.tolist()) if isinstance(value, np.ndarray | np.generic) else repr(value)


def _collection(brackets: str, entries: list[str], indent: int) -> str:
    inside = ", ".join(entries)
    if indent and len(inside) > 75:
        margin = "\n" + " " * indent
        inside = "".join(f"{margin}    {entry}," for entry in entries) + margin
    return brackets[0] + inside + brackets[1]
