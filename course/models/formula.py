"""A formula such as "y ~ x + C(group)", and the matrices that it makes from a table."""

import contextlib
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from formulae.categorical import ENCODINGS
from formulae.environment import Environment
from formulae.matrices import DesignMatrices
from formulae.parser import Parser
from formulae.resolver import Resolver
from formulae.scanner import Scanner
from formulae.terms import Model as Terms

from course import errors, machine
from course.models.table import name_rows

INTERCEPT = "_cons"
MOST_COLUMNS = 1000

# All that a formula can call, besides formulae's own C(), I(), offset(), scale(), poly() and bs().
# The caller's variables are left out on purpose: a misspelt column must never find one.
FUNCTIONS = {"np": np, "log": np.log, "exp": np.exp, "sqrt": np.sqrt, "abs": np.abs}


@dataclass(frozen=True, eq=False)
class Equation:
    """One linear predictor, η = X β + offset. The intercept, if there is one, comes last."""

    name: str
    terms: list[str]
    X: np.ndarray
    offset: np.ndarray

    @property
    def names(self) -> list[str]:
        return [f"{self.name}:{term}" for term in self.terms]


class Formula:
    def __init__(self, text: str) -> None:
        if not isinstance(text, str) or text.count("~") < 1:
            raise errors.InputError(
                f'The formula must be text such as "y ~ x + z", but it is {errors.brief(text)}.'
            )
        self.text = text
        with self._explained():
            parser = Parser(Scanner(text).scan())
            tree = parser.parse()
            if not parser.at_end():
                raise errors.InputError(
                    f"The formula {text!r} stops making sense at {parser.peek().lexeme!r}. Join "
                    "terms with +, and put a name with spaces in backticks: `my column`."
                )
            _refuse_bare_powers(parser.tokens)
            self._terms: Terms = Resolver(tree).resolve()
            if self._terms.group_terms:
                raise errors.InputError("Group effects, such as (1 | subject), are not supported.")
            self.columns: set[str] = set(self._terms.var_names) - set(ENCODINGS) - {""}

    def evaluate(self, table: pd.DataFrame) -> tuple[np.ndarray, Equation]:
        """The outcome and its equation. Later tables get the same categories and centring."""
        self._check_size(table)
        with self._explained():
            matrices = DesignMatrices(self._terms, table, Environment([FUNCTIONS]))
        self._common, response = matrices.common, matrices.response
        if self._common is None:
            raise errors.InputError(f'{self.text!r} has no terms. For a mean alone, use "y ~ 1".')
        self._name = response.name
        y = np.asarray(response.design_matrix, dtype=float)
        if y.ndim > 1 or response.kind == "proportion":
            levels = response.levels or ["yes"]
            raise errors.InputError(
                f"The outcome {response.name!r} must be one column of numbers. To count one "
                f"category as 1 and the rest as 0, write {response.name}['{levels[-1]}'] ~ ..."
            )
        _refuse_infinite(response.name, y, table.index)
        return y, self._equation(self._common.design_matrix, table.index)

    def evaluate_new(self, table: pd.DataFrame) -> Equation:
        with self._explained():
            matrix = self._common.evaluate_new_data(table).design_matrix
        return self._equation(matrix, table.index)

    @property
    def predictor_columns(self) -> set[str]:
        used = (term.var_names for term in self._terms.common_terms)
        return set().union(*used) & self.columns

    def _equation(self, matrix: np.ndarray, index: pd.Index) -> Equation:
        labels, columns, offsets, intercept = [], [], [], []
        for term in self._common.terms.values():
            place = range(matrix.shape[1])[self._common.slices[term.name]]
            if term.kind == "offset":
                offsets += place
            elif term.kind == "intercept":
                intercept += place
            elif not place:
                raise errors.InputError(f"{term.name} has only one category here. Leave it out.")
            else:
                labels += [re.sub(r"\.0(?=\])", "", label) for label in term.labels]
                columns += place
        labels += [INTERCEPT] * len(intercept)
        if not labels:
            raise errors.InputError(f"{self.text!r} has no coefficient to estimate.")
        X = np.asarray(matrix[:, columns + intercept], dtype=float)
        offset = matrix[:, offsets].sum(axis=1, dtype=float)
        for label, column in zip([*labels, "The offset"], [*X.T, offset], strict=True):
            _refuse_infinite(label, column, index)
        return Equation(self._name, labels, X, offset)

    def _check_size(self, table: pd.DataFrame) -> None:
        """Before any matrix is made: a column of ids, taken as categories, would be enormous."""
        total = 0
        for term in self._terms.common_terms:
            width = 1
            for part in getattr(term, "components", []):
                for name in part.var_names & self.columns:
                    if part.name.startswith(("C(", "S(", "T(")) or table[name].dtype != float:
                        width *= table[name].nunique()
            total += width
            if total > MOST_COLUMNS:
                raise errors.InputError(
                    f"With {term.name}, the formula has about {total:,} coefficients, and the "
                    f"limit is {MOST_COLUMNS:,}. Does a column of ids count as categories?"
                )
        machine.check_memory(
            f"{len(table):,} rows of {total:,} terms",
            numbers=2 * len(table) * total,
            remedy="Use fewer rows or terms.",
        )

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        """formulae raises many kinds of exception, and prints besides."""
        try:
            with np.errstate(all="ignore"), contextlib.redirect_stdout(io.StringIO()):
                yield
        except errors.InputError:
            raise
        except Exception as error:
            reason = f"{error} is not known" if isinstance(error, KeyError) else str(error)
            if "^" in self.text:
                reason += ". For a square, write I(x ** 2)"
            raise errors.InputError(
                f"The formula {self.text!r} cannot be used: {reason.rstrip('.')}."
            ) from error


def _refuse_bare_powers(tokens: list[Any]) -> None:
    """In a formula x ** 2 crosses x with itself, which gives x: never what its writer meant."""
    calls: list[bool] = []  # for each open bracket, whether arithmetic applies inside it
    for before, token in pairwise(tokens):
        if token.kind in ("LEFT_PAREN", "LEFT_BRACE"):
            calls.append(token.kind == "LEFT_BRACE" or before.kind == "IDENTIFIER")
        elif token.kind in ("RIGHT_PAREN", "RIGHT_BRACE"):
            calls.pop()
        elif token.kind == "STAR_STAR" and not any(calls) and before.kind != "RIGHT_PAREN":
            raise errors.InputError(f"For a power in a formula, write I({before.lexeme} ** 2).")


def _refuse_infinite(label: str, values: np.ndarray, index: pd.Index) -> None:
    if not np.isfinite(values).all():
        raise errors.InputError(
            f"{label} is infinite or undefined in {name_rows(index, ~np.isfinite(values))}, as the "
            "log of 0 or of a negative number would be. Mend those rows, or leave them out."
        )
