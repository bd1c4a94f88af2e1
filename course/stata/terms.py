"""A variable list with factor terms becomes a formula, and Stata's names for its coefficients."""

from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from course.models.formula_terms import INTERCEPT, MOST_COLUMNS
from course.stata.dataset import Dataset
from course.stata.functions import is_text
from course.stata.syntax import Span


class Factor(NamedTuple):
    column: int
    prefix: str | None  # "c", "i", or "i" with a base such as "ib2"; None if it had no prefix
    place: Span

    @property
    def is_categorical(self) -> bool:
        return self.prefix not in (None, "c")


Term = tuple[Factor, ...]


@dataclass(frozen=True)
class Design:
    outcome: str
    formula: str
    table: pd.DataFrame  # the chosen rows, under their Stata names
    coefficients: list[str]  # such as "mpg:weight" and "mpg:1.foreign#c.weight"
    notes: list[str]


def read_terms(body: Span, data: Dataset) -> list[Term]:
    try:
        terms = [t for tree in body.parse("varlist").children for t in _term(body, tree, data)]
    except RecursionError:
        raise body.error("These brackets are nested too deeply.") from None
    distinct: dict[Any, Term] = {}
    for term in terms:
        distinct.setdefault(_key(term), term)
    if terms and _key(terms[0]) in map(_key, terms[1:]):
        raise terms[0][0].place.error("This variable is named twice.")
    return list(distinct.values())


def _term(line: Span, tree: Any, data: Dataset, prefix: str | None = None) -> list[Term]:
    first, *rest = tree.children
    terms = _factor(line, first, data, prefix)
    for cross, factor in zip(rest[::2], rest[1::2], strict=True):
        # Inside an interaction, a variable with no prefix is categorical.
        left, right = (
            [tuple(f._replace(prefix=f.prefix or "i") for f in term) for term in side]
            for side in (terms, _factor(line, factor, data, prefix))
        )
        if len(left) * len(right) > MOST_COLUMNS or len(rest) > 16:
            raise line.at(tree).error("This interaction has too many terms.")
        crossed = [a + b for a in left for b in right]
        terms = left + right + crossed if cross == "##" else crossed
    return terms


def _factor(line: Span, tree: Any, data: Dataset, prefix: str | None) -> list[Term]:
    parts = list(tree.children)
    if getattr(parts[0], "type", None) == "PREFIX":
        word = parts.pop(0)
        prefix = "i" + word[:-1].lower() if word.startswith("b") else word[:-1].lower()
        if prefix not in ("c", "i", "ibn") and not (prefix[:2] == "ib" and prefix[2:].isdecimal()):
            raise line.at(word).error("The prefixes that work here are c., i., ib#. and ibn.")
    if parts[0].data == "variables":
        return [(Factor(j, prefix, line.at(tree)),) for j in data.find_all(line, parts[0])]
    return [term for part in parts for term in _term(line, part, data, prefix)]


def _key(term: Term) -> tuple[tuple[int, bool], ...]:
    return tuple(sorted((factor.column, factor.is_categorical) for factor in term))


def design(
    body: Span, data: Dataset, rows: np.ndarray, *, constant: bool, extra: dict[str, int]
) -> Design:
    """`extra` has other columns that the model needs, under templates for their formula terms."""
    terms = read_terms(body, data)
    if not terms or len(terms[0]) > 1 or terms[0][0].is_categorical:
        raise body.error("Name the outcome first, and then the predictors.")
    if not rows.any():
        raise body.error("No observations: the data are empty, or no row meets the condition.")
    names = data.names
    used = [factor.column for term in terms for factor in term] + list(extra.values())
    table = pd.DataFrame(index=data.table.index[rows])
    for column in dict.fromkeys(used):
        values = data.values(column)[rows]
        table[names[column]] = np.where(values == "", None, values) if is_text(values) else values
    coder = _Coder(table.dropna(), names, terms[1:], constant)
    outcome = coder.continuous(terms[0][0])
    columns = dict(column for term in terms[1:] for column in coder.columns(term))
    parts = ["0"] * (not constant) + list(columns.values())
    parts += [template.format(_quoted(names[j])) for template, j in extra.items() if template]
    coefficients = [f"{outcome}:{label}" for label in [*columns, *[INTERCEPT] * constant]]
    formula = f"{_quoted(outcome)} ~ {' + '.join(parts) or '1'}"
    return Design(outcome, formula, table, coefficients, coder.notes)


def _quoted(name: str) -> str:
    return f"`{name}`" if name in ("True", "False", "None") or not name.isalnum() else name


class _Coder:
    """Gives a term one column for each cell that adds something to the terms before it."""

    def __init__(
        self, complete: pd.DataFrame, names: list[str], terms: list[Term], constant: bool
    ) -> None:
        self.complete, self.names = complete, names
        self.notes: list[str] = []
        self._present = {_key(term) for term in terms} | ({()} if constant else set())
        self._bases = {f.column: f.prefix for t in terms for f in t if len(f.prefix or "") > 1}
        self._room = MOST_COLUMNS

    def continuous(self, factor: Factor) -> str:
        name = self.names[factor.column]
        if self.complete[name].dtype != float:
            raise factor.place.error(f"{name} holds text. As a predictor, write i.{name}.")
        return name

    def columns(self, term: Term) -> list[tuple[str, str]]:
        """Stata's label, and the formula's term, for each column."""
        if len(term) == 1 and not term[0].is_categorical:
            name = self.continuous(term[0])
            return [(name, _quoted(name))]
        found = []
        for cell in self._cells(term):
            labels, parts, seen = [], [], np.ones(len(self.complete), bool)
            for factor, level in zip(term, cell, strict=True):
                name = self.names[factor.column]
                if level is None:
                    labels.append(f"c.{self.continuous(factor)}")
                    parts.append(_quoted(name))
                else:
                    labels.append(f"{level}.{name}")
                    parts.append(f"({_quoted(name)} == {level!r})")
                    seen &= (self.complete[name] == level).to_numpy()
            inside = " * ".join(parts) if len(parts) > 1 else parts[0][1:-1]
            if seen.any():
                found.append(("#".join(labels), f"I({inside})"))
            else:
                self.notes.append(f"{'#'.join(labels)} has no observations, and is left out.")
        return found

    def _cells(self, term: Term) -> list[tuple[Any, ...]]:
        choices: list[list[Any]] = []
        base_cell, has_every_margin = [], True
        for factor in term:
            levels, base = self._levels(factor) if factor.is_categorical else ([None], None)
            # Where the term without this factor is in the model, that term carries its base level.
            rest = _key(tuple(other for other in term if other is not factor))
            if factor.is_categorical and (rest in self._present or len(term) == 1):
                levels = [level for level in levels if level != base]
            elif factor.is_categorical:
                has_every_margin = False
            choices.append(levels)
            base_cell.append(base)
        self._room -= int(np.prod([float(len(levels)) for levels in choices]))
        if self._room < 0:
            raise term[0].place.error(
                f"This makes more than {MOST_COLUMNS:,} coefficients. For a number, write c.NAME."
            )
        slopes = _key(tuple(factor for factor in term if not factor.is_categorical))
        left_out = tuple(base_cell) if slopes in self._present and not has_every_margin else None
        return [cell for cell in product(*choices) if cell != left_out]

    def _levels(self, factor: Factor) -> tuple[list[Any], Any]:
        name = self.names[factor.column]
        levels = sorted(self.complete[name].unique())
        if self.complete[name].dtype == float:
            if any(level < 0 or not level.is_integer() for level in levels):
                raise factor.place.error(
                    f"A factor variable holds whole numbers from 0 up, and {name} does not. "
                    f"For a continuous variable, write c.{name}."
                )
            levels = [int(level) for level in levels]
        elif any(
            not level.isprintable() or {"'", '"'} <= set(level) or "\\" in level for level in levels
        ):
            raise factor.place.error(f"Some of {name}'s categories hold quotes or backslashes.")
        wanted = (self._bases.get(factor.column) or "i")[2:]
        if wanted == "n":
            return levels, None
        if wanted and int(wanted[:15]) not in levels:
            raise factor.place.error(f"{name} is never {wanted} in these rows, so that is no base.")
        return levels, int(wanted) if wanted else next(iter(levels), None)
