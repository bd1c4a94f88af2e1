"""A table copied from a Markdown page may still have its code fence round it."""

import re

from course.errors import InputError

# A spreadsheet that saved the text has filled the fence's line out with separators.
FENCE = re.compile(r"^ *(`{3,}|~{3,}) *[\w-]*[,;\t ]*$", re.MULTILINE)


def removed(text: str) -> str:
    """Each fence leaves an empty line, so that messages count lines as the file does."""
    if "```" not in text and "~~~" not in text:
        return text
    start, end = len(text) - len(text.lstrip()), len(text.rstrip())
    pieces, kept_from = [], 0
    quotes, counted_to = 0, 0
    for fence in FENCE.finditer(text):
        quotes += text.count('"', counted_to, fence.start())
        counted_to = fence.start()
        if fence.start() <= start or fence.end() >= end:
            pieces.append(text[kept_from : fence.start()])
            kept_from = fence.end()
        elif fence[1].startswith("`") and quotes % 2 == 0:  # Tildes may underline a title.
            line = text.count("\n", 0, fence.start()) + 1
            raise InputError(
                f"Line {line} is a Markdown code fence (```) with text on both sides. "
                "Delete the fences and all that is not the table."
            )
    return "".join([*pieces, text[kept_from:]])
