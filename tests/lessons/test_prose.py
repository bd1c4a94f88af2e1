"""Every number with a decimal point in a lesson's prose is a given, or is checked.

`quoted/LESSON.py` holds GIVEN, the inputs of the lesson's examples, and QUOTED, which maps a
phrase to its values. Each `{}` in the phrase stands for a number, which must be its value
rounded to the digits shown. Whole numbers may be checked in the same way.
"""

import re
import runpy
from pathlib import Path

import nbformat
import numpy as np
import pytest

from scripts.refresh_lessons import LESSONS

NUMBER = r"(-?\d+(?:\.\d+)?)"


def problems(prose, quoted, given):
    found, checked = [], set()
    for phrase, values in quoted.items():
        matches = list(re.finditer(NUMBER.join(map(re.escape, phrase.split("{}"))), prose))
        if not matches:
            found.append(f"not in the lesson: {phrase}")
        for match in matches:
            for group, value in enumerate(np.ravel(values), start=1):
                checked.add(match.end(group))
                decimals = len(match[group].partition(".")[2])
                if match[group] != f"{value:.{decimals}f}":
                    found.append(f"{match[group]} should be {value:g}: {phrase}")
    for match in re.finditer(r"\d+\.\d+", prose):
        if match.end() not in checked and float(match[0]) not in given:
            found.append(f"unchecked: {match[0]}")
    return found


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_the_numbers_in_the_prose_are_right(path):
    cells = nbformat.read(path, as_version=4).cells
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    facts = Path(__file__).with_name("quoted") / f"{path.stem.replace('-', '_')}.py"
    names = runpy.run_path(str(facts)) if facts.exists() else {"QUOTED": {}, "GIVEN": set()}
    assert problems(prose, names["QUOTED"], names["GIVEN"]) == []


def test_wrong_missing_and_unchecked_numbers_are_caught():
    prose = "Above 0.5 the mean is 0.715, and the sd 0.12."
    assert problems(prose, {"mean is {}": 5 / 7, "mode is {}": 0.75}, {0.5}) == [
        "0.715 should be 0.714286: mean is {}",
        "not in the lesson: mode is {}",
        "unchecked: 0.12",
    ]
