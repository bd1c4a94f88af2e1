"""Columns of a table as series with one row for each period. A gap in time is never closed up."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from course import errors
from course.models import table as tables
from course.models.options import numbers_in

Time = str | Sequence[str] | None
FREQUENCIES = ("Y", "Q", "M", "W", "D", "h", "min", "s")


@dataclass(frozen=True, eq=False)
class Series:
    table: pd.DataFrame  # in order of time, which is its index
    dropped: int  # rows before the start or after the end, with a value missing
    has_clock: bool  # False if the rows' own order is all that there was to go by

    def later(self, steps: int) -> pd.Index:
        """The periods that follow."""
        index = self.table.index
        if isinstance(index, pd.DatetimeIndex):  # working days
            return pd.bdate_range(index[-1], periods=steps + 1, name=index.name)[1:]
        step = index[1] - index[0]
        return pd.Index(
            [index[-1] + step * ahead for ahead in range(1, steps + 1)], name=index.name
        )

    def describe(self, skipped: int = 0) -> str:
        used = self.table.index[skipped:]
        text = f"{len(used):,} periods, from {used[0]} to {used[-1]}"
        text += f"; {self.dropped:,} dropped at the ends for missing values" * bool(self.dropped)
        return (
            text
            if self.has_clock
            else f"{text}; rows are taken as consecutive, as time= is not given"
        )


def read(data: Any, columns: Sequence[str], time: Time) -> Series:
    data = tables.as_table(data)
    table = tables.select(data, columns)[list(columns)]
    for name in columns:
        if np.isinf(numbers_in(table, name)).any():
            rows = tables.name_rows(table.index, np.isinf(table[name].to_numpy()))
            raise errors.InputError(f"{name} is infinite in {rows}. Mend those rows.")
    filled = table.notna().any(axis=1).to_numpy()
    if not filled.any():
        raise errors.InputError(f"No row has a value for {', '.join(columns)}.")
    if time is not None:  # a blank line has no time either
        data, table = data[filled], table[filled]
    clock = _clock(data, time)
    table = table.set_axis(clock).sort_index()
    complete = np.flatnonzero(table.notna().all(axis=1))
    if len(complete) < 3:
        raise errors.InputError(f"Only {len(complete)} row(s) have all of {', '.join(columns)}.")
    kept = table.iloc[complete[0] : complete[-1] + 1]
    _refuse_gaps(kept, is_counted=time is None)
    has_clock = time is not None or not pd.api.types.is_integer_dtype(clock)
    return Series(kept, len(filled) - len(kept), has_clock)


def _clock(data: pd.DataFrame, time: Time) -> pd.Index:
    if time is None:
        return _as_periods(data.index)
    names, data = [time] if isinstance(time, str) else list(time), data.rename(columns=str)
    for name in names:
        if data[errors.one_of("The column for time", name, data.columns)].isna().any():
            rows = tables.name_rows(data.index, data[name].isna().to_numpy())
            raise errors.InputError(f"The time, {name}, is missing in {rows}.")
    if len(names) == 1:
        return _as_periods(pd.Index(data[names[0]]))
    if len(names) != 2:
        raise errors.InputError('time= takes one column, or two such as ["year", "quarter"].')
    year, part = (errors.floats(name, data[name]) for name in names)
    count = 4 if part.max() <= 4 else 12
    if not (np.isin(part, range(1, count + 1)).all() and np.isin(year, range(1, 10_000)).all()):
        raise errors.InputError(f"{names[0]} must be a year, and {names[1]} a quarter or a month.")
    ordinals = ((year - 1970) * count + part - 1).astype(int)
    return pd.PeriodIndex.from_ordinals(ordinals, freq="Q" if count == 4 else "M", name="time")


def _as_periods(clock: pd.Index) -> pd.Index:
    if isinstance(clock, pd.PeriodIndex):
        return clock
    if clock.dtype.kind in "iuf":
        values = clock.to_numpy(float)
        return pd.Index(values.astype(int) if (values % 1 == 0).all() else values, name=clock.name)
    if not isinstance(clock, pd.DatetimeIndex):
        text = clock.astype(str).str.strip().str.upper()
        if text.str.fullmatch(r"\d{4}[- ]?Q[1-4]").all():
            return pd.PeriodIndex(text.str.replace(r"[- ]", "", regex=True), freq="Q")
        try:
            clock = pd.DatetimeIndex(pd.to_datetime(text.str.replace("M", "-"), format="ISO8601"))
        except ValueError:
            raise errors.InputError(
                f"The time holds {errors.brief(clock[0])}. Give time= a column of numbers, of "
                "dates such as 2020-03-31, or of quarters such as 2020Q1."
            ) from None
    dates = clock.tz_localize(None)
    # The longest period that holds no two of the dates.
    each = (dates.to_period(frequency) for frequency in FREQUENCIES)
    periods = next((p for p in each if p.nunique() == dates.nunique()), dates.to_period("us"))
    on_working_days = periods.freqstr == "D" and (dates.dayofweek < 5).all()
    return dates.normalize() if on_working_days else periods


def _refuse_gaps(table: pd.DataFrame, *, is_counted: bool) -> None:
    index = table.index
    if isinstance(index, pd.DatetimeIndex):
        steps = np.diff(np.busday_count("2000-01-03", index.to_numpy("datetime64[D]")))
    else:
        steps = np.diff(index.astype("int64") if isinstance(index, pd.PeriodIndex) else index)
    if (steps == 0).any():
        raise errors.InputError(
            f"The time {index[np.argmin(steps)]} comes twice. A time series has one row a period."
        )
    usual = 1 if is_counted and index.dtype.kind == "i" else steps.min()
    if (gaps := steps > 1.01 * usual).any():
        at = np.argmax(gaps)
        raise errors.InputError(
            f"There is a gap in time between {index[at]} and {index[at + 1]}, and {gaps.sum():,} "
            "in all. A lag cannot reach across one. Fill it in, or use the rows on one side."
        )
    for name, missing in table.isna().items():
        if missing.any():
            raise errors.InputError(
                f"{name} is missing at {missing.idxmax()}, which leaves a gap in time. Fill it in, "
                "or use the rows on one side."
            )
