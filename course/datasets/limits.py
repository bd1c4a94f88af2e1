"""How much we read. Past these limits a laptop would swap or stall, so we refuse at once."""

from course.errors import InputError

MAX_BYTES = 250_000_000
MAX_CELLS = 50_000_000
MAX_SHEET_CELLS = 10_000_000
MAX_COLUMNS = 20_000
REMEDY = "Save only the rows and columns that you need in a new file."


def check_bytes(size: int, what: str = "The file") -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"{what} holds at least {size:,} bytes, and the limit is "
            f"{MAX_BYTES / 1e6:g} MB. {REMEDY}"
        )


def check_shape(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise InputError(
            f"The table has at least {rows:,} rows and {columns:,} columns, and the limit is "
            f"{MAX_CELLS:,} cells in {MAX_COLUMNS:,} columns. {REMEDY}"
        )
