"""Numbers and tables as Stata prints them."""

import math
import textwrap
import unicodedata
from collections.abc import Iterable, Sequence

LINE = 78
STUB = 12


def width(text: str) -> int:
    """A kanji takes two columns of a terminal."""
    if text.isascii():
        return len(text)
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)


def right(text: str, columns: int) -> str:
    return " " * (columns - width(text)) + text


def general(value: float, columns: int = 9) -> str:
    """Stata's %9.0g: as many digits as fit beside a sign, and no zero before the point."""
    if not math.isfinite(value):
        return "."
    room, size = columns - 1, abs(value)
    text = f"{size:.{max(room - 1 - len(str(int(size)).lstrip('0')), 0)}f}"
    if "." in text:
        text = text.strip("0").removesuffix(".") or "0"
    if len(text) > room or 0 < size < 1e-5:
        text = f"{size:.{max(room - 6, 1)}e}"
    return "-" + text if value < 0 else text


def fixed(value: float, decimals: int) -> str:
    return f"{value:.{decimals}f}" if math.isfinite(value) else "."


def note(text: str, title: str = "Note") -> str:
    return textwrap.fill(f"{title}: {text}", LINE, subsequent_indent=" " * (len(title) + 2))


def table(
    corner: str, headings: Sequence[str], rows: Iterable[tuple[str, Sequence[str]]], over: str = ""
) -> str:
    """A row with no cells is a heading, and one with no name either is a rule."""
    rows = list(rows)
    stub = max(STUB, width(corner), *(width(name) for name, _ in rows))
    cells = [headings, *(values for _, values in rows if values)]
    widths = [
        max(10, *(width(text) + 1 for text in column)) + 1 for column in zip(*cells, strict=True)
    ]

    def line(name: str, values: Sequence[str]) -> str:
        if not (name or values):
            return "-" * (stub + 1) + "+" + "-" * sum(widths)
        label = right(name, stub) if values else name + " " * (stub - width(name))
        return f"{label} |" + "".join(map(right, values, widths))

    edge = "-" * (stub + 2 + sum(widths))
    top = [f"{' ' * stub} |{right(over, sum(widths))}"] if over else []
    body = [line(*row) for row in [(corner, headings), ("", []), *rows]]
    return "\n".join([edge, *top, *body, edge])


def by_equation(rows: Iterable[tuple[str, Sequence[str]]]) -> list[tuple[str, Sequence[str]]]:
    """Put "mpg:weight" and "mpg:_cons" under the heading mpg, with a rule after them."""
    grouped: list[tuple[str, Sequence[str]]] = []
    current = None
    for name, values in rows:
        equation, _, term = name.partition(":") if ":" in name else ("", "", name)
        if equation != current:
            grouped += [("", [])] * (current is not None) + [(equation, [])] * bool(equation)
            current = equation
        grouped.append((term, values))
    return grouped


def side_by_side(left: Sequence[str], figures: Sequence[tuple[str, str | None]]) -> str:
    """A header: titles on the left, and `label = value` on the right."""
    labels = max(len(label) for label, value in figures if value is not None)
    shown = [f"{k:{labels}} = {v:>10}" if v is not None else k for k, v in figures]
    margin = max(LINE - labels - 13, *(width(text) + 2 for text in left))
    titles = [*left, *[""] * (len(shown) - len(left))]
    pairs = zip(titles, [*shown, *[""] * (len(left) - len(shown))], strict=True)
    return "\n".join((a + " " * (margin - width(a)) + b).rstrip() for a, b in pairs)
