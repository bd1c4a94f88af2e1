"""Recognise the cells of a row of units, such as "-, kg, mmol/L". All take folded text."""

import re

# Not every unit: an unknown one costs a warning, where a wrong guess would cost a row.
METRIC = "[kcdmµμun]?(?:m|g|l|s|mol|pa|hz|j|w|v|cal)"
OTHERS = """
    % ‰ ° °c °f ºc ºf ℃ k $ € £ ¥ usd eur gbp jpy 円 n count counts points
    sec seconds min minutes h hr hrs hours d day days weeks months y yr yrs year years
    in inches ft feet mi miles mph mpg lb lbs pounds oz gal t ha hpa kwh mmhg bpm rpm ppm iu u
    grams metres meters años meses días horas 歳 年 日 人 yyyy-mm-dd
"""
SIMPLE = re.compile(rf"(?:{METRIC}|{'|'.join(map(re.escape, OTHERS.split()))})(?:\^?-?[123]|[²³])?")
DASH = re.compile("[-—ー]+")
MARKDOWN_RULE = re.compile(":?-{3,}:?")


def is_unit(folded: str) -> bool:
    parts = re.split("[/·* ]+", folded.strip("()[] ").removeprefix("1/"))
    return all(SIMPLE.fullmatch(part) for part in parts)


def is_dash(folded: str) -> bool:
    """What stands under a column that has no unit."""
    return DASH.fullmatch(folded.strip("()[] ")) is not None or is_rule(folded)


def is_rule(folded: str) -> bool:
    """What stands under each name in a Markdown table."""
    return MARKDOWN_RULE.fullmatch(folded) is not None
