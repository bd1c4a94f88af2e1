"""However time is written, the series are the same, or the message names the cause."""

import numpy as np
import pandas as pd
import pytest

from course.errors import InputError
from course.time_series import series

N = 24
Y = np.random.default_rng(1).normal(size=N)
QUARTERS = pd.period_range("2000Q1", periods=N, freq="Q")
MONTHS = pd.period_range("2000-01", periods=N, freq="M")
DAYS = pd.bdate_range("2024-01-01", periods=N)
HOURS = pd.date_range("2024-10-26 12:00", periods=N, freq="h", tz="Europe/Paris")

# Each with the period that follows.
CLOCKS = {
    "integers": (np.arange(N), "24"),
    "nullable": (pd.array(range(N), "Int64"), "24"),
    "objects": (np.arange(N).astype(object), "24"),
    "years": (1990.0 + np.arange(N), "2014"),
    "years as categories": (pd.Categorical(1990 + np.arange(N)), "2014"),
    "years as text": ([str(1990 + t) for t in range(N)], "2014"),
    "every other year": (1950 + 2 * np.arange(N), "1998"),
    "decimal quarters": (2000 + np.arange(N) / 4, "2006.0"),
    "rounded months": ((2000 + np.arange(N) / 12).round(2), "2002.00"),
    "Stata's quarters": (160 + np.arange(N, dtype="float32"), "184"),
    "periods": (QUARTERS, "2006Q1"),
    "starts": (QUARTERS.start_time, "2006Q1"),
    "ends": (QUARTERS.end_time, "2006Q1"),
    "dates": (QUARTERS.end_time.date, "2006Q1"),
    "ISO text": (QUARTERS.end_time.strftime("%Y-%m-%d"), "2006Q1"),
    "2000Q1": (QUARTERS.astype(str), "2006Q1"),
    "2000 q1": (QUARTERS.strftime("%Y q%q"), "2006Q1"),
    "Q1 2000": (QUARTERS.strftime("Q%q %Y"), "2006Q1"),
    "2000m1": ([f"{m.year}m{m.month}" for m in MONTHS], "2002-01"),
    "month ends": (MONTHS.end_time.normalize(), "2002-01"),
    "half years": (pd.date_range("2000-01-01", periods=N, freq="6MS"), "2012Q1"),
    "weeks": (pd.date_range("2024-01-05", periods=N, freq="7D"), "2024-06-17/2024-06-23"),
    "days": (pd.date_range("2024-01-01", periods=N), "2024-01-25"),
    "working days": (DAYS, "2024-02-02"),
    "working days as periods": (DAYS.to_period("D"), "2024-02-02"),
    "every other working day": (pd.bdate_range("2024-01-01", periods=2 * N)[::2], "2024-03-07"),
    "hours as summer time ends": (HOURS, "2024-10-27 10:00"),
}
each_clock = pytest.mark.parametrize(("times", "following"), CLOCKS.values(), ids=CLOCKS)


def read(data, time="t"):
    return series.read(data, ["y"], time)


def calendar(part="quarter", periods=QUARTERS):
    return pd.DataFrame({"year": periods.year, part: getattr(periods, part), "y": Y})


@each_clock
def test_any_order_of_rows_gives_the_same_series(times, following):
    data = pd.DataFrame({"t": times, "y": Y})
    shuffled = data.sample(frac=1, random_state=1)
    indexed = shuffled.set_index("t")
    for found in read(data[::-1]), read(shuffled), read(indexed), read(indexed, None):
        np.testing.assert_array_equal(found.table["y"], Y)
        assert str(found.later(2)[0]).startswith(following)


@each_clock
def test_a_gap_or_a_repeat_is_refused(times, following):
    data = pd.DataFrame({"t": times, "y": Y})
    with pytest.raises(InputError, match="gap in time between"):
        read(data.drop(9).reset_index(drop=True))
    with pytest.raises(InputError, match="y is missing at"):
        read(data.assign(y=data["y"].mask(data.index == 9)))
    with pytest.raises(InputError, match="comes twice"):
        read(pd.concat([data, data[9:10]]))


@pytest.mark.parametrize(
    ("part", "periods", "following"),
    [("quarter", QUARTERS, "2006Q1"), ("month", MONTHS, "2002-01")],
)
def test_a_year_and_its_part(part, periods, following):
    data, time = calendar(part, periods)[::-1], ["year", part]
    for found in (
        read(data, time),
        read(data.set_index(time), None),
        read(data.astype({part: str}), time),
    ):
        np.testing.assert_array_equal(found.table["y"], Y)
        assert str(found.later(1)[0]) == following


def test_the_first_four_months_are_not_quarters():
    with pytest.raises(InputError, match="between 2000-04 and 2001-01"):
        read(calendar("month", MONTHS).query("month <= 4"), ["year", "month"])


def test_blank_lines_and_ragged_ends_are_dropped():
    data = calendar().reindex([*range(10), -1, *range(10, N), -2])
    data.loc[[0, N - 1], "y"] = np.nan
    found = read(data, ["year", "quarter"])
    np.testing.assert_array_equal(found.table["y"], Y[1:-1])
    assert found.describe() == (
        "22 periods, from 2000Q2 to 2005Q3; 2 dropped at the ends for missing values"
    )


def test_the_description_says_what_was_assumed():
    assert "taken as consecutive" in read(calendar(), None).describe()
    assert "in steps of 2" in read({"t": 2 * np.arange(N), "y": Y}).describe()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (calendar()[["y"]].drop(9), "were rows filtered out"),
        (calendar()[["y"]][::2], "were rows filtered out"),
        (calendar().drop(9).reset_index(drop=True), "between 2002Q1 and 2002Q3"),
        (calendar()[::-1].reset_index(drop=True), "not in order of year and quarter"),
        (pd.DataFrame({"on": DAYS[::-1], "y": Y}), "not in order of on"),
        # Sorting these by their labels would run time backwards.
        (pd.DataFrame({"y": Y[::-1]})[::-1], "labels are out of order"),
    ],
)
def test_without_a_time_the_rows_must_look_consecutive(data, message):
    with pytest.raises(InputError, match=message):
        read(data, None)


@pytest.mark.parametrize(
    ("times", "message"),
    [
        (QUARTERS.start_time.strftime("%d/%m/%Y"), "holds '01/01/2000'"),
        ([*QUARTERS.astype(str)[:-1], "Total"], "holds 'Total'"),
        ([*DAYS.astype(str)[:-1], ""], "holds ''"),
        ([*range(N - 1), np.nan], "missing in row 23"),
        (HOURS.astype(str), "several time zones"),
        ([*range(N - 1), np.inf], "finite"),
        (100 * MONTHS.year + MONTHS.month, "between 200012 and 200101"),
        (pd.bdate_range("2024-01-01", periods=N + 1).delete(7), "holiday"),
    ],
)
def test_an_unusable_time_is_explained(times, message):
    with pytest.raises(InputError, match=message):
        read({"t": times, "y": Y})


@pytest.mark.parametrize(
    ("time", "message"),
    [
        ("yaer", "column for time"),
        (3, "column for time"),
        ("year", "2000 comes twice"),
        (["quarter", "year"], "quarter must be a year"),
        (["year", "quarter", "y"], "one column, or two"),
    ],
)
def test_a_wrong_choice_of_time_is_explained(time, message):
    with pytest.raises(InputError, match=message):
        read(calendar(), time)
