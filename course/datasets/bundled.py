"""Each bundled table is `tables/NAME.csv`, with an entry in `tables/descriptions.toml`."""

import html
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pandas as pd

from course import errors

TABLES = Path(__file__).with_name("tables")


@dataclass(frozen=True, repr=False)
class Description:
    """What a table holds, and whom it comes from."""

    about: str
    credit: str
    columns: dict[str, str]

    def __repr__(self) -> str:
        width = max(map(len, self.columns))
        rows = [f"  {name:{width}}  {meaning}" for name, meaning in self.columns.items()]
        return "\n".join([self.about, "", *rows, "", f"Credit: {self.credit}"])

    def _repr_html_(self) -> str:
        table = pd.DataFrame({"meaning": self.columns}).to_html()
        return f"<p>{html.escape(self.about)}</p>{table}<p>Credit: {html.escape(self.credit)}</p>"


@cache
def _descriptions() -> dict[str, Description]:
    entries = tomllib.loads((TABLES / "descriptions.toml").read_text(encoding="utf-8"))
    return {name: Description(**entry) for name, entry in entries.items()}


def names() -> list[str]:
    """The names that `load` takes."""
    return list(_descriptions())


def describe(name: str) -> Description:
    """A bundled table's story, columns and credit."""
    return _descriptions()[errors.one_of("The data set", name, names())]


def load(name: str) -> pd.DataFrame:
    """A fresh copy of a bundled table."""
    errors.one_of("The data set", name, names())
    return pd.read_csv(TABLES / f"{name}.csv")
