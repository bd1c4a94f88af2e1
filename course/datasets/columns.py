"""Turn a grid of cells into columns of numbers, truth values, dates and text."""

import unicodedata
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from course.datasets import cells, dates, layout
from course.datasets.layout import CALLER
from course.errors import InputError, brief

MOSTLY = 0.6
TOTALS = {"total", "totals", "totales", "grand total", "total general", "suma", "合計", "総計"}
EXACT_FLOATS = 2**53


class Column:
    """The cells of one column, indexed by line. Each distinct cell is interpreted once."""

    def __init__(self, name: str, raw: pd.Series) -> None:
        self.name, self.lines = name, raw.index
        self.codes, distinct = pd.factorize(raw.to_numpy(object, na_value=""))
        self.cells = list(distinct)
        self.folded = [cells.fold(cell) for cell in self.cells]
        self.present = [i for i, text in enumerate(self.folded) if not cells.is_missing(text)]
        self.numbers = self._numbers()

    def _numbers(self) -> list[cells.Number]:
        """One number for each cell that is present, or none at all."""
        numbers = []
        for i in self.present:
            if (number := cells.number(self.cells[i])) is None:
                return []
            numbers.append(number)
        units = {number.unit for number in numbers}
        return numbers if len(units) == 1 else []

    def convert(self, decimal: str | None, likely: str | None) -> Any:
        """`decimal` is the user's choice of mark, and `likely` what the file suggests."""
        texts = [self.folded[i] for i in self.present]
        if self.numbers:
            values = self._read_numbers(decimal, likely)
            if not any(isinstance(x, int) and abs(x) > EXACT_FLOATS for x in values):
                return whole_if_possible(self._spread(values, float))
            return self._text()  # Identifiers so long that a float would merge some of them.
        if not texts and "none" not in self.folded:
            return self._spread([], float)
        if texts and all(text in cells.TRUTH for text in texts):
            truth = self._spread([cells.TRUTH[text] for text in texts], float)
            return truth if np.isnan(truth).any() else truth.astype(bool)
        if texts and all(dates.readings(text) for text in texts):
            readings = [reading for text in texts if (reading := dates.readings(text))]
            if moments := dates.in_one_order(readings):
                return self._spread(moments, "datetime64[us]")
            unsure = next(i for i, (a, b) in zip(self.present, readings, strict=True) if a != b)
            warnings.warn(
                f"{self._place(unsure)}, and the column does not show whether days or months "
                "come first, so it stays text. For dates, use pandas.to_datetime with dayfirst=.",
                stacklevel=CALLER,
            )
        elif (stray := self._stray_word()) is not None:
            warnings.warn(
                f"{self._place(stray)} among numbers, so the whole column is text. "
                "To use it as numbers, correct or empty that cell.",
                stacklevel=CALLER,
            )
        return self._text()

    def _read_numbers(self, decimal: str | None, likely: str | None) -> list[float]:
        own = cells.decimal_marks(self.numbers)
        mark = decimal or (only(own) if own else likely)
        values = []
        for i, (point, comma, _) in zip(self.present, self.numbers, strict=True):
            if mark is None and point is not None and comma is not None and point != comma:
                raise InputError(
                    f'{self._place(i)}, which is {point} with decimal="." and {comma} with '
                    'decimal=",". Give the one that you mean.'
                )
            value = comma if mark == "," or (mark is None and point is None) else point
            if value is None:
                raise InputError(
                    f'{self._place(i)}, which is no number with decimal="{mark}". '
                    "Correct the cell, or change decimal=."
                )
            values.append(value)
        return values

    def _stray_word(self) -> int | None:
        """The first cell that is no number, in a column where most are."""
        first_rows = self.codes[:1000].tolist()
        filled = [i for i in first_rows if not cells.is_missing(self.folded[i])]
        numbers = sum(cells.number(self.cells[i]) is not None for i in filled)
        if numbers < MOSTLY * len(filled):
            return None
        return next((i for i in self.present if cells.number(self.cells[i]) is None), None)

    def _text(self) -> np.ndarray:
        """Among words, "None" is an answer, and so is "NA" among codes such as "EU" and "SA"."""
        words = [str(self.cells[i]).strip() for i in self.present]
        are_codes = len(words) > 1 and all(len(word) <= 4 and word.isupper() for word in words)
        are_codes = are_codes and any(len(word) == 2 for word in words)
        missing = {"n/a", "nan", "<na>", "null"} | (set() if are_codes else {"na"})
        texts = [
            np.nan
            if cells.is_surely_missing(folded) or (folded in missing and cell not in ("Na", "Nan"))
            else unicodedata.normalize("NFC", str(cell).strip())
            for cell, folded in zip(self.cells, self.folded, strict=True)
        ]
        return np.array(texts, dtype=object)[self.codes]

    def _spread(self, values: list[Any], dtype: Any) -> np.ndarray:
        """From the values of the distinct cells to those of all rows."""
        distinct = np.full(len(self.cells), None).astype(dtype)
        distinct[self.present] = values
        return distinct[self.codes]

    def _place(self, i: int) -> str:
        line = self.lines[np.argmax(self.codes == i)]
        return f"Line {line} has {brief(self.cells[i])} in the column {self.name!r}"


def only(marks: set[str]) -> str | None:
    return next(iter(marks)) if len(marks) == 1 else None


def whole_if_possible(values: np.ndarray) -> np.ndarray:
    whole = (np.abs(values) <= EXACT_FLOATS).all() and (values == np.round(values)).all()
    return values.astype(np.int64) if whole else values


def grid_of(rows: Sequence[layout.Row], min_width: int = 0) -> pd.DataFrame:
    """Rows of any lengths, filled out with empty cells."""
    width = max([min_width, *map(len, rows)])
    return pd.DataFrame([[*row, *[""] * (width - len(row))] for row in rows], dtype=object)


def is_blank(column: pd.Series) -> np.ndarray:
    if column.dtype != object:
        return column.isna().to_numpy()
    codes, distinct = pd.factorize(column.to_numpy(object, na_value=""))
    return np.array([not str(cell).strip() for cell in distinct], dtype=bool)[codes]


def build_table(
    grid: pd.DataFrame,
    header: layout.Row,
    decimal: str | None,
    *,
    marks: frozenset[str] = frozenset(),
    usual: str | None = None,
) -> pd.DataFrame:
    """The table in a grid that has no empty rows and is indexed by line.

    `marks` are decimal marks already seen in the file; `usual` holds if it shows none,
    in the columns that have no commas.
    """
    if grid.empty:
        raise InputError("There are no rows of data below the column names.")
    given = {place: layout.tidy_name(cell) for place, cell in enumerate(header)}
    kept = [place for place in grid if given.get(place) or not is_blank(grid[place]).all()]
    names = layout.unique_names([given.get(place, "") for place in kept])
    raw = {name: grid[place] for name, place in zip(names, kept, strict=True)}
    unread = {name: Column(name, raw[name]) for name in names if raw[name].dtype == object}
    seen = set(marks).union(*(cells.decimal_marks(column.numbers) for column in unread.values()))
    table = {}
    for name in names:
        if name in unread:
            column = unread[name]
            has_commas = bool(column.numbers) and any("," in text for text in column.folded)
            likely = only(seen) if seen or has_commas else usual
            table[name] = column.convert(decimal, likely)
        else:
            table[name] = whole_if_possible(raw[name].to_numpy())
    _warn_of_total(grid)
    return pd.DataFrame(table)


def _warn_of_total(grid: pd.DataFrame) -> None:
    for place, cell in grid.iloc[-1].items():
        if cells.fold(cell).rstrip(":") in TOTALS and (grid[place] == cell).sum() == 1:
            warnings.warn(
                f"Line {grid.index[-1]}, the last, says {brief(cell)} and is kept as a row. "
                "If it is a sum, delete it from the file or use table.iloc[:-1].",
                stacklevel=CALLER,
            )
