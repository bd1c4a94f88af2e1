"""The data in memory: find variables by name, and choose rows with `if` and `in`."""

import fnmatch
import re
import unicodedata
from typing import Any

import numpy as np
import pandas as pd

from course.models.table import as_table
from course.stata.expressions import Scope
from course.stata.functions import is_text
from course.stata.syntax import Span, Statement


def stata_name(label: Any) -> str:
    """How a column is typed in a command: "peso (kg)" is peso_kg."""
    text = unicodedata.normalize("NFKC", str(label))
    if text.isidentifier():
        return text
    name = re.sub(r"\W+", "_", text).strip("_")
    return name if name.isidentifier() else f"_{name}"


class Dataset:
    def __init__(self, data: Any = None) -> None:
        # `put` makes a new table, so the caller's is never changed.
        self.table = pd.DataFrame() if data is None else as_table(data)

    @property
    def names(self) -> list[str]:
        return [stata_name(label) for label in self.table.columns]

    def find(self, word: Span) -> int:
        """The position of the column that `word` names, or abbreviates."""
        names, typed = self.names, stata_name(word.text)
        if not names:
            raise word.error(
                "There are no data. Start with sysuse auto or use FILE, or pass data=."
            )
        found = [j for j, name in enumerate(names) if name == typed]
        found = found or [j for j, name in enumerate(names) if name.startswith(typed)]
        if len(found) > 1:
            listed = ", ".join(repr(str(self.table.columns[j])) for j in found[:8])
            raise word.error(f"{word.text} could be any of these variables: {listed}.")
        if not found:
            raise word.unknown("variable", names)
        return found[0]

    def find_all(self, line: Span, tree: Any) -> list[int]:
        """The columns of a name, a pattern such as x*, or a range such as mpg-weight."""
        first, *last = (line.at(token) for token in tree.children)
        if last:
            found = list(range(self.find(first), self.find(last[0]) + 1))
        elif set("*?") & set(first.text):
            found = [
                j for j, name in enumerate(self.names) if fnmatch.fnmatchcase(name, first.text)
            ]
        else:
            return [self.find(first)]
        if not found:
            raise line.at(tree).error("No variable matches this.")
        return found

    def values(self, position: int) -> np.ndarray:
        """A column as floats; or as text, where "" is missing."""
        column = self.table.iloc[:, position]
        if column.dtype.kind not in "biuf":
            column = column.astype(object).convert_dtypes()
        if column.dtype.kind in "biuf":
            return column.to_numpy(dtype=float, na_value=np.nan)
        return column.astype("string").str.strip().to_numpy(dtype=object, na_value="")

    def put(self, position: int, label: Any, values: np.ndarray) -> None:
        """Replace the column at `position`, or add one at the end."""
        column = pd.DataFrame({label: values}, index=self.table.index)
        before, after = self.table.iloc[:, :position], self.table.iloc[:, position + 1 :]
        self.table = pd.concat([before, column, after], axis=1)

    def scope(self, rng: np.random.Generator, notes: list[str]) -> Scope:
        rows = len(self.table)

        def variable(word: Span) -> np.ndarray:
            if word.text in ("_n", "_N"):
                return np.arange(1.0, rows + 1) if word.text == "_n" else np.array(float(rows))
            return self.values(self.find(word))

        return Scope(variable, rng=rng, rows=rows, notes=notes)

    def chosen_rows(self, statement: Statement, scope: Scope) -> np.ndarray:
        chosen = np.ones(len(self.table), bool)
        if condition := statement.condition:
            test, *extra = condition.parse("expressions").children
            truth = scope.evaluate(condition, test)
            if extra or is_text(truth):
                raise condition.error("if needs a condition, such as mpg > 20.")
            chosen &= truth != 0
        if statement.rows:
            first, last = self._range(statement.rows)
            chosen[: first - 1] = chosen[last:] = False
        return chosen

    def _range(self, rows: Span) -> tuple[int, int]:
        count = len(self.table)
        found = re.fullmatch(r"(f|l|-?[0-9]{1,15})(?:/(f|l|-?[0-9]{1,15}))?", rows.text, re.I)
        if not found:
            raise rows.error("in needs a row or a range of rows, such as 5, 1/10 or -5/l.")
        words = [(word or found[1]).lower() for word in found.groups()]
        numbers = [int({"f": "1", "l": "-1"}.get(word, word)) for word in words]
        first, last = (number + count + 1 if number < 0 else number for number in numbers)
        if not 1 <= first <= last <= count:
            raise rows.error(f"These rows are out of range: the data have {count:,}.")
        return first, last
