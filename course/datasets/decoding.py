"""Bytes become text in the encoding that the user names. A guess would garble names unseen."""

import io

from course.errors import InputError, brief

OFFER = (
    'Give encoding="cp1252" if it was saved on Spanish or other Western Windows, or '
    'encoding="cp932" on Japanese Windows (Shift-JIS).'
)
TEXT_OFFER = f'{OFFER} Excel\'s "Unicode Text" needs encoding="utf-16".'


def decode(content: bytes, encoding: str | None, offer: str = TEXT_OFFER) -> str:
    """The text, with every kind of line ending as a newline."""
    try:
        return io.TextIOWrapper(io.BytesIO(content), encoding or "utf-8-sig").read()
    except UnicodeError:
        raise InputError(f"The text is not in {encoding or 'UTF-8'}. {offer}") from None
    except (LookupError, TypeError):
        raise InputError(f"There is no text encoding called {brief(encoding)}. {offer}") from None
