"""Where a table starts below its titles, and what its columns are called."""

import unicodedata
import warnings
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from course.datasets import cells, dates, units
from course.errors import InputError, brief

Row = Sequence[Any]
Kinds = dict[int, str]  # "value", "word" or "missing", by the position of each filled cell

SEARCHED_ROWS = 60
TITLE_WORDS = 3
CALLER = 5  # The stack level of the code that called datasets.read, from a reader's helpers.


def header_line(rows: Sequence[Row], header: int | None) -> tuple[int, Row]:
    """How many lines come before the data, and the column names (none if the table has none)."""
    filled: dict[int, Kinds] = {}
    for line, row in enumerate(rows, 1):
        if kinds := _kinds(row):
            filled[line] = kinds
        if len(filled) == SEARCHED_ROWS:
            break
    if not filled:
        raise InputError("There are no data in it.")
    if header is None:
        above, names = _find_header(rows, filled)
    elif header == 0:
        above, names = 0, []
    elif header > len(rows) or not _kinds(rows[header - 1]):
        raise InputError(f"header={header} points to no column names. Lines count from 1.")
    else:
        above, names = header, rows[header - 1]
    below = {line: kinds for line, kinds in filled.items() if line > above}
    if names and len(below) > 1 and _starts_with_units(rows, below):
        above = min(below)
    return above, names


def _starts_with_units(rows: Sequence[Row], below: dict[int, Kinds]) -> bool:
    """Whether the first line below the header surely holds no data. Warns if it only might not."""
    first, *later = below
    if "value" in below[first].values():
        return False
    texts = {place: cells.fold(rows[first - 1][place]) for place in below[first]}
    if all(map(units.is_rule, texts.values())):
        return True
    words = {place: text for place, text in texts.items() if not units.is_dash(text)}
    numeric = _value_columns({line: below[line] for line in later})
    over_numbers = [words[place] for place in numeric & set(words)]
    if all(map(cells.is_missing, over_numbers)):
        return False
    if len(over_numbers) == len(words) and all(map(units.is_unit, over_numbers)):
        return True
    if len(words) < len(texts) or any(map(units.is_unit, over_numbers)):
        warnings.warn(
            f"Line {first}, {_shown(rows[first - 1])}, could be units or data, and is kept as a "
            "row. If it holds units, delete it from the file.",
            stacklevel=CALLER,
        )
    return False


def _kinds(row: Row) -> Kinds:
    folded = {place: cells.fold(cell) for place, cell in enumerate(row)}
    return {place: _kind(text) for place, text in folded.items() if text}


def _kind(folded: str) -> str:
    if cells.is_missing(folded):
        return "missing"
    is_value = folded in cells.TRUTH or cells.number(folded) or dates.readings(folded)
    return "value" if is_value else "word"


def _value_columns(filled: dict[int, Kinds]) -> set[int]:
    """The columns that mostly hold numbers or dates, judged well below any titles."""
    balance: dict[int, int] = {}
    for kinds in list(filled.values())[len(filled) // 2 :]:
        for place, kind in kinds.items():
            balance[place] = balance.get(place, 0) + {"value": 1, "word": -1, "missing": 0}[kind]
    return {place for place, lead in balance.items() if lead >= 0 and _has_value(filled, place)}


def _has_value(filled: dict[int, Kinds], place: int) -> bool:
    return any(kinds.get(place) == "value" for kinds in filled.values())


def _find_header(rows: Sequence[Row], filled: dict[int, Kinds]) -> tuple[int, Row]:
    """The header has words where the rows below have values, and is fuller than a title."""
    width = max(len(kinds) for kinds in filled.values())
    numeric = _value_columns(filled)
    if not numeric:
        line = _header_of_words(rows, filled, width)
        return line, rows[line - 1]
    best = 0
    for line, kinds in filled.items():
        seen = {kinds[place] for place in numeric if place in kinds}
        if "value" in seen and "word" not in seen:
            if best and (len(filled[best]) > 1 or width == 1):
                break
            if 2 * len(kinds) > width:
                if best and min(filled[best]) > min(kinds):
                    break  # A lone name to the right, as pandas writes a Series, is no title.
                return _without_header(rows, line, kinds, best)
        elif not best or (
            seen - {"missing"} == {"word"} and _outranks(rows, filled, line, best, numeric)
        ):
            best = line
        elif len(filled[best]) == 1 and len(kinds) == width > 2:
            best = line  # Some names are numbers, such as years.
    return (best, rows[best - 1]) if best else (0, [])


def _outranks(
    rows: Sequence[Row], filled: dict[int, Kinds], line: int, best: int, numeric: set[int]
) -> bool:
    """Whether a later line is the header, which makes the best one so far a title."""
    earlier, later = filled[best], filled[line]
    after_gap = line - 1 not in filled
    if len(later) < len(earlier) or (len(later) == len(earlier) > 1 and not after_gap):
        return False
    if max(map(len, filled.values())) == 1:
        is_title = after_gap or _reads_as_title(rows[best - 1])
    else:
        is_lone = len(earlier) == 1 and min(earlier) <= min(later)
        is_title = is_lone or any(earlier.get(place) != "word" for place in numeric)
    if is_title:
        return True
    raise InputError(
        f"Line {best}, {_shown(rows[best - 1])}, or line {line}, {_shown(rows[line - 1])}, "
        f"could hold the column names. Give header={best} or header={line}."
    )


def _header_of_words(rows: Sequence[Row], filled: dict[int, Kinds], width: int) -> int:
    lines = list(filled)
    if width > 1:
        return next(line for line in lines if 2 * len(filled[line]) > width)
    if len(lines) > 2 and lines[1] > lines[0] + 1 and _reads_as_title(rows[lines[0] - 1]):
        name = rows[lines[1] - 1]
        if name not in rows[lines[1] :]:
            return lines[1]
    return lines[0]


def _without_header(rows: Sequence[Row], line: int, kinds: Kinds, title: int) -> tuple[int, Row]:
    """The first full row looks like data. It surely is if it is all values, and not years."""
    row = rows[line - 1]
    texts = [cells.fold(row[place]) for place in kinds]
    years = all(len(text) == 4 and text.isdigit() for text in texts)
    in_order = len(texts) > 1 and all(left < right for left, right in pairwise(texts))
    if not title and "word" not in kinds.values() and not (years and in_order):
        return line - 1, []
    otherwise = f"header={title} if line {title} does" if title else "header=False if it is data"
    raise InputError(
        f"Line {line}, {_shown(row)}, could be data or the column names. "
        f"Give header={line} if it holds the names, or {otherwise}."
    )


def _reads_as_title(row: Row) -> bool:
    return len(" ".join(map(str, row)).split()) >= TITLE_WORDS


def _shown(row: Row) -> str:
    return brief(" | ".join(str(cell) for cell in row if cell != ""))


def tidy_name(cell: object) -> str:
    return unicodedata.normalize("NFC", " ".join(str(cell).replace("\ufeff", "").split()))


def unique_names(names: list[str]) -> list[str]:
    """A blank name becomes column3, and a second "weight" becomes weight_2."""
    taken = set(names)
    copies: dict[str, int] = {}
    result = []
    for position, given in enumerate(names, 1):
        name = stem = given or f"column{position}"
        if not given or stem in copies:
            while name in taken:
                copies[stem] = copies.get(stem, 1) + 1
                name = f"{stem}_{copies[stem]}"
        copies.setdefault(stem, 1)
        taken.add(name)
        result.append(name)
    return result
