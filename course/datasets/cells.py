"""What the text of one cell can mean: a number, a truth value or a missing value."""

import re
import unicodedata
from typing import NamedTuple

# Among numbers, all of these mean missing. Among words, only the first set surely does.
ALWAYS_MISSING = {"", ".", "#n/a", "#n/d"}
MISSING_WORDS = {"na", "n/a", "n.a.", "nan", "<na>", "null", "none", "missing", "nd", "n/d", "n.d."}
MISSING_SIGNS = {"..", "...", "-", "--", "—", "ー", "?", "s/d", "欠損", "不明"}
MISSING_CODE = re.compile(r"\.[a-z]|#[¡¿]?[\w/]+[!?]")  # Stata's .a to .z; Excel's #¡DIV/0!
TRUTH = {"true": True, "verdadero": True, "false": False, "falso": False}


def _number_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands} '’]\d{{3}})+"
    digits = rf"(?:{grouped}|\d+)(?:[{decimal}]\d*)?|[{decimal}]\d+"
    return re.compile(rf"[+-]?(?:(?:{digits})(?:e[+-]?\d+)?|inf|infinity)", re.ASCII)


WITH_POINT = _number_pattern(".", ",")
WITH_COMMA = _number_pattern(",", ".")
UNIT = re.compile(r"[$€£¥](?: (?=\d))?| ?[€円%]$")
# (0.5) and 0.5-. Without a mark, (1) and 65- are more often a label and an age group.
BOOKKEEPING_MINUS = re.compile(r"\((\d+[.,][\d.,]+)\)|(\d+[.,][\d.,]+)-")
GROUPING = re.compile("[ '’]")


class Number(NamedTuple):
    """A cell's value if "." is the decimal mark and if "," is; None where that cannot be."""

    point: float | None
    comma: float | None
    unit: str = ""


def fold(cell: object) -> str:
    """One spelling for full-width characters, minus signs, odd spaces and letter case."""
    text = str(cell)
    if not text.isascii():
        # Only full-width forms: NFKC on everything would turn 10² into 102.
        text = re.sub("[！-￥\u2000-\u200a\u202f\xa0\u3000]+", _plain_width, text)
        text = text.replace("−", "-").replace("–", "-")
    return text.strip().lower()


def _plain_width(match: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", match[0])


def is_surely_missing(folded: str) -> bool:
    return folded in ALWAYS_MISSING or MISSING_CODE.fullmatch(folded) is not None


def is_missing(folded: str) -> bool:
    return folded in MISSING_WORDS or folded in MISSING_SIGNS or is_surely_missing(folded)


def number(cell: object) -> Number | None:
    """The readings of a cell as a number, or None if it has none."""
    if isinstance(cell, int | float):
        return Number(cell, cell)
    text, unit = fold(cell), ""
    if found := UNIT.search(text):
        text, unit = text.replace(found[0], "", 1), found[0].strip()
    if negative := BOOKKEEPING_MINUS.fullmatch(text):
        text = "-" + (negative[1] or negative[2])
    point = comma = None
    if WITH_POINT.fullmatch(text):
        point = _value(text.replace(",", ""), unit)
    if WITH_COMMA.fullmatch(text):
        comma = _value(text.replace(".", "").replace(",", "."), unit)
    return None if point is None and comma is None else Number(point, comma, unit)


def _value(text: str, unit: str) -> float:
    text = GROUPING.sub("", text)
    if unit == "%":
        # Moving the exponent gives the float nearest to the value; dividing may miss it.
        return float(text) / 100 if "e" in text or "inf" in text else float(f"{text}e-2")
    return int(text) if len(text) < 100 and text.lstrip("+-").isdigit() else float(text)


def decimal_marks(numbers: list[Number]) -> set[str]:
    """The decimal marks that some of these numbers cannot be read without."""
    marks = {"." for each in numbers if each.comma is None}
    return marks | {"," for each in numbers if each.point is None}
