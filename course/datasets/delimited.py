"""Read .csv, .tsv and .txt files.

The first lines show the layout. pandas then parses the body, and itself converts the columns
that start with plain numbers, which is what keeps a large file quick.
"""

import csv
import io
import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import pandas as pd

from course.datasets import cells, columns, fences, layout, limits, separators
from course.datasets.decoding import TEXT_OFFER, decode
from course.errors import InputError, brief

HEAD_LINES = 1000
SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t ]*(?=\n)', re.IGNORECASE)
COMMON_MISSING = ["", ".", "NA", "NaN", "nan", "N/A", "#N/A", "#N/D", "NULL"]
NO_MARK = "\x1e"  # With this as its decimal mark, pandas converts whole numbers only.
OTHER_FORMATS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"<stata_dta>")


def read_delimited(
    content: bytes, encoding: str | None, sep: str | None, decimal: str | None, header: int | None
) -> pd.DataFrame:
    text = _text(content, encoding)
    if declared := SEP_LINE.match(text):
        sep, text = sep or declared[1], text[declared.end() :]
    head = [line + "\n" for line in text.split("\n", HEAD_LINES)[:HEAD_LINES]]
    if sep is None:
        sep = separators.find("".join(head), decimal, header)
    sep = separators.checked(sep)
    rows, ends = zip(*_records(head, sep), strict=True)
    width = max(map(len, rows))
    limits.check_shape(text.count("\n"), width)
    above, names = layout.header_line(rows, header)
    start = sum(map(len, head[: ends[above - 1]])) if above else 0
    body = Body(text[start:].encode(), sep, above + 1, width)
    del text

    plain, marks = _plain_columns(rows[above:], decimal) if len(head) == HEAD_LINES else ([], set())
    grid = body.grid(plain, decimal or columns.only(marks))
    _check_extra_cells(grid, names, sep)
    if b'"' in body.content:
        _warn_of_joined_lines(grid, sep)
    # Programs that put commas between cells put points in numbers.
    usual = "." if sep == "," else None
    return columns.build_table(grid, names, decimal, marks=frozenset(marks), usual=usual)


def _text(content: bytes, encoding: str | None) -> str:
    if content.startswith(OTHER_FORMATS):
        raise InputError(
            "This is an Excel or Stata file under another name. Open it there and save it "
            "as .xlsx, .dta or .csv."
        )
    text = decode(content, encoding).removeprefix("\ufeff").rstrip("\x1a")
    if "\0" in text:
        raise InputError(f"This is not text in {encoding or 'UTF-8'}. {TEXT_OFFER}")
    return fences.removed(text)


def _records(lines: Iterable[str], sep: str) -> Iterator[tuple[list[str], int]]:
    """Each row, with the number of the line on which it ends."""
    reader = csv.reader(lines, delimiter=sep, skipinitialspace=True)
    line = 0
    try:
        for row in reader:
            line = reader.line_num
            yield row, line
    except csv.Error:
        raise InputError(
            f"A cell runs on for over {csv.field_size_limit():,} characters. "
            'Look for a quote (") that is never closed.'
        ) from None


def _plain_columns(rows: Iterable[list[str]], decimal: str | None) -> tuple[list[int], set[str]]:
    """The columns that start with numbers only, and the decimal marks that those show."""
    sample = columns.grid_of(list(rows)[:200])
    found = {place: columns.Column("", sample[place]).numbers for place in sample}
    marks = set().union(*map(cells.decimal_marks, found.values()))
    if len(marks) > 1 and decimal is None:
        return [], marks
    return [place for place, numbers in found.items() if numbers], marks


@dataclass
class Body:
    """The lines below the header."""

    content: bytes
    sep: str
    first_line: int
    width: int

    def grid(self, plain: list[int], mark: str | None) -> pd.DataFrame:
        """The rows that are not empty, indexed by line. Columns are text, or numbers if plain."""
        if not self.content.strip():
            return pd.DataFrame()
        grid = self._parse(plain, mark)
        mistaken = [place for place in plain if not _holds_exact_numbers(grid[place])]
        if mistaken:
            plain = [place for place in plain if place not in mistaken]
            grid = self._parse(plain, mark)
        grid.index += self.first_line
        empty = grid.index
        for place in grid:
            empty = empty[columns.is_blank(grid.loc[empty, place])]
        if plain and len(empty):
            # pandas read "NA" as it read "", but a row of missing values is still a row.
            empty = empty[self._are_empty(empty - self.first_line)]
        return grid.drop(empty) if len(empty) else grid

    def _are_empty(self, positions: Iterable[int]) -> list[bool]:
        if b'"' not in self.content:  # Each line is a row, and splitting is much quicker.
            lines = self.content.split(b"\n")
            return [not lines[i].decode().replace(self.sep, "").strip() for i in positions]
        filled = [any(map(str.strip, row)) for row in self._rows()]
        return [not filled[i] for i in positions]

    def _rows(self) -> Iterator[list[str]]:
        lines = io.TextIOWrapper(io.BytesIO(self.content), "utf-8")
        return (row for row, _ in _records(lines, self.sep))

    def _parse(self, plain: list[int], mark: str | None) -> pd.DataFrame:
        # A first line of full width stops pandas from taking the width from a short row.
        heading = self.sep.join(map(str, range(self.width))) + "\n"
        try:
            with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
                return pd.read_csv(
                    io.BytesIO(heading.encode() + self.content),
                    sep=self.sep,
                    header=0,
                    names=range(self.width),
                    dtype=dict.fromkeys(set(range(self.width)) - set(plain), object),
                    decimal=mark if mark and mark != self.sep else NO_MARK,
                    na_values=dict.fromkeys(plain, COMMON_MISSING),
                    keep_default_na=False,
                    skip_blank_lines=False,
                    skipinitialspace=True,
                )
        except pd.errors.ParserError:
            widths = [len(row) for row in self._rows()]
            if max(widths) <= self.width:
                raise InputError(
                    f'Line {self.first_line + len(widths) - 1} opens a quote (") that is never '
                    "closed. Close or remove it."
                ) from None
        self.width = max(widths)
        limits.check_shape(len(widths), self.width)
        return self._parse(plain, mark)


def _holds_exact_numbers(column: pd.Series) -> bool:
    if column.dtype.kind not in "if":
        return False
    # Floats this large in a column of whole numbers may be identifiers that lost digits.
    return not (column.abs() >= columns.EXACT_FLOATS).any() or bool((column % 1 > 0).any())


def _check_extra_cells(grid: pd.DataFrame, names: layout.Row, sep: str) -> None:
    for place in grid.columns[len(names) :] if names else []:
        extra = grid[place][~columns.is_blank(grid[place])]
        if len(extra):
            raise InputError(
                f"Line {extra.index[0]} has more cells than the header's {len(names)}: "
                f"{brief(str(extra.iloc[0]))} is left over. Name its column, or put quotes round "
                f"a cell that holds {sep!r}. If the layout was misjudged, give sep= or header=."
            )


def _warn_of_joined_lines(grid: pd.DataFrame, sep: str) -> None:
    """Two stray quotes make one cell of all the rows between them."""
    separators_in_row = max(grid.shape[1] - 1, 1)
    for place in grid.columns[grid.dtypes == "object"]:
        for cell in grid[place].dropna().unique():
            if "\n" in cell and cell.count(sep) >= separators_in_row * cell.count("\n"):
                warnings.warn(
                    f"Line {(grid[place] == cell).idxmax()} has a quoted cell of several lines, "
                    f'{brief(cell)}. If those are rows of data, remove the stray quotes (").',
                    stacklevel=4,
                )
                return
