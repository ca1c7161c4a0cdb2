import pytest

from narrdb.charts import AMBER, BLUE, as_image
from narrdb.studies import figures
from narrdb.studies.findings import Findings


def drawn(groups):
    rows = [{"group": group, "row": group, "value": 1} for group in groups]
    chart = figures.bars(Findings().table("t", "", rows), "value", "row", panel="group")
    return as_image({**chart.to_dict(), "datasets": {"t": rows}}, "svg").decode()


@pytest.mark.parametrize("name", ["constructor", "toString"])
def test_a_group_may_have_any_name(name):
    picture = drawn(["a", name])
    assert f">{name}<" in picture
    assert picture.count('aria-roledescription="bar"') == 2


def test_an_empty_place_in_the_last_row_has_no_axis():
    assert drawn("abcde").count('aria-label="X-axis') == 5


def test_two_periods_get_two_colours():
    rows = [{"group": group, "time": time, "value": time} for group in "ab" for time in (0, 1)]
    chart = figures.lines(Findings().table("t", "", rows), "value", colour="group", is_ordered=True)
    picture = as_image({**chart.to_dict(), "datasets": {"t": rows}}, "svg").decode()
    assert BLUE in picture
    assert AMBER in picture
