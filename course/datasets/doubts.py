"""`read` warns of what it doubts. A widget or a Stata command shows that in its own way."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collected() -> Iterator[list[str]]:
    """A list that holds the block's warnings once it has ended."""
    messages: list[str] = []
    with warnings.catch_warnings(record=True, action="always", category=UserWarning) as caught:
        yield messages
    messages += [str(warning.message) for warning in caught or []]
