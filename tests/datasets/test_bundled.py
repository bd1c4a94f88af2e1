import pytest

from course import datasets


@pytest.mark.parametrize("name", datasets.names())
def test_every_column_is_described_and_the_source_credited(name):
    description = datasets.describe(name)
    assert list(description.columns) == list(datasets.load(name).columns)
    assert description.credit in repr(description)
    assert "Credit" in description._repr_html_()


def test_the_tables_hold_the_figures_that_the_decks_quote():
    births, crabs, auto = map(datasets.load, ["birthwt", "crabs", "auto"])
    assert (len(births), (births.bwt < 2500).sum(), births.low.sum()) == (189, 59, 59)
    assert (len(crabs), crabs.CL.mean(), crabs.CL.var()) == pytest.approx((200, 32.1055, 50.679919))
    assert (len(auto), auto.rep78.isna().sum()) == (74, 5)


def test_changing_a_loaded_table_does_not_change_the_next_one():
    crabs = datasets.load("crabs")
    crabs["CL"] = 0
    assert datasets.load("crabs").CL.min() > 0


def test_a_misspelt_name_gets_the_nearest_one():
    with pytest.raises(ValueError, match="Did you mean 'birthwt'"):
        datasets.load("BirthWeight")
