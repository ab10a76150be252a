"""Dates in any one spelling, and the order in time that they give the rows."""

from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pytest

from mlcli.core.errors import UserError
from mlcli.data.columns.time_order import orders
from mlcli.data.new_rows import read_new_rows
from mlcli.data.spec import DataSpec
from tests.data.columns.test_columns import KINDS, SIZES, beside, noted, table
from tests.reading import load_test

MOMENTS = [datetime(2021, 3, 1, 9, 30) + timedelta(days=n, hours=n % 9) for n in range(60)]
DAYS = [f"{moment:%Y-%m-%d}" for moment in MOMENTS]
NOISE, STEPS = np.random.default_rng(0).normal(size=(2, 60)).round(3)
WALK = (np.cumsum(STEPS) + np.arange(60)).round(3)


def days_of(moments):
    return [(moment - datetime(1970, 1, 1)) / timedelta(days=1) for moment in moments]


@pytest.mark.parametrize(
    "spelling",
    [
        *("%Y-%m-%d", "%Y-%m-%dT%H:%M:%S", "%Y/%m/%d", "%Y%m%d", "%Y-%m", "%m/%Y", "%b %Y"),
        *(
            "%d/%m/%y",
            "%m/%d/%Y %I:%M %p",
            "%d.%m.%Y",
            "%Y-%m-%d %I:%M %p",
            "%d-%b-%y",
            "%A %d %B %Y %H:%M",
        ),
    ],
)
def test_a_spelling_is_found(load, route, spelling):
    cells = [moment.strftime(spelling) for moment in MOMENTS]
    expected = days_of(datetime.strptime(cell, spelling) for cell in cells)
    assert load(beside("date", cells)).X[:, 0] == pytest.approx(expected, abs=1e-9)
    assert load(beside("date", cells), "optional").ignored["date"] == "date"


@pytest.mark.parametrize(
    ("cells", "days"),
    [
        (["1970Q1", "1970 Q2"], [0, 90]),
        (["1970-01-02T00:00:00Z", "1970-01-02T00:00:00+06:00"], [1, 0.75]),
        (["6:00 AM", "18:00"], [0.25, 0.75]),
        (["31/12/69", "13/01/70 12:00"], [-1, 12.5]),
    ],
)
def test_quarters_zones_and_clocks(load, cells, days):
    assert load(beside("on", cells * 30)).X[:2, 0].tolist() == days


def test_a_spreadsheets_day_numbers_under_the_name_date(load):
    cells = ["45322", "45323.5"] * 30
    expected = days_of([datetime(2024, 1, 31), datetime(2024, 2, 1, 12)])
    assert load(beside("Order date", cells)).X[:2, 0].tolist() == expected
    assert load(beside("updates", cells)).X[0, 0] == 45322


def test_day_and_month_are_never_guessed(load, refusal):
    text = beside("on", ["01/02/1970", "02/03/1970"] * 30)
    assert load(text).ignored == {"on": "unclear dates"} and noted(load(text), "--date-format")
    assert "--date-format" in refusal(text, features=("on",))
    assert load(text, date_format="%d/%m/%Y").X[:2, 0].tolist() == [31, 60]
    timed = beside("on", ["01/02/1970 12:00", "02/03/1970 06:00"] * 30)
    assert load(timed, date_format="%d/%m/%Y").X[:2, 0].tolist() == [31.5, 60.25]
    assert "strftime" in refusal(text, date_format="dd/mm/yyyy")
    mixed = beside("on", ["13/02/2020"] * 59 + ["02/13/2020"])
    short = beside("on", [f"{moment:%y-%m-%d}" for moment in MOMENTS])
    assert load(mixed).ignored == load(short).ignored == {"on": "unclear dates"}


def test_a_bad_date_is_named(load):
    data = load(beside("on", [*DAYS[:59], "2021-02-30"]))
    assert np.isnan(data.X[59, 0]) and noted(data, "line 61, column 'on': '2021-02-30'")


def test_new_rows_take_the_saved_spelling_or_iso(load, save):
    schema = load(beside("on", [f"{moment:%d/%m/%Y}" for moment in MOMENTS])).schema

    def first_column(text=None, frame=None, **settings):
        spec = DataSpec(source=text and save(text), **settings)
        return next(read_new_rows(spec, schema, frame)).X[:, 0].tolist()

    assert first_column("on,size\n01/02/1970,1\n1970-01-02,1\n") == [31, 1]
    assert first_column(frame=pd.DataFrame({"on": [datetime(1970, 1, 2, 6)], "size": 1})) == [1.25]
    with pytest.raises(UserError, match="'02/13/1970' is not a date like %d/%m/%Y"):
        first_column("on,size\n02/13/1970,1\n")
    assert first_column("on,size\n01/02/1970,1\n", date_format="%m/%d/%Y") == [1]
    assert first_column("on,size\n01/02/1970,1\n", date_format="%d.%m.%Y") == [31]


@pytest.mark.parametrize(
    ("name", "cells", "y", "chosen"),
    [
        ("date", DAYS, WALK, True),
        ("date", DAYS[::-1], WALK, True),
        ("Year", range(1950, 2010), WALK, True),
        ("date", DAYS, NOISE, False),
        ("date_of_birth", DAYS, WALK, False),
        ("x", range(60), WALK, False),
        ("reaction_time", range(60), WALK, False),
        ("year", [2000, 2001, 2002] * 20, WALK, False),
        ("year", np.repeat(range(2000, 2005), 12), WALK, False),
    ],
)
def test_time_is_chosen_when_it_orders_the_target(load, name, cells, y, chosen):
    data = load(beside(name, cells, y), "number")
    assert (data.time, noted(data, "--time none")) == (name if chosen else None, chosen)
    assert name in data.schema.names
    assert load(beside(name, cells, y), "number", time="none").times is None


def test_follow_up_times_and_sorted_classes_are_not_time(load):
    assert load(table({"time": range(60), "status": [0, 1] * 30, "y": WALK}), "number").time is None
    assert load(beside("date", DAYS, KINDS)).time is None


def test_noise_is_not_ordered_but_walks_and_cycles_are():
    random, times = np.random.default_rng(1), np.arange(200.0)
    draws = random.normal(size=(300, 200))
    assert not any(orders(times, y) or orders(times, (y > 2).astype(int)) for y in draws)
    assert not any(orders(times // 10, np.sort(y.reshape(20, 10)).ravel()) for y in draws)
    assert all(orders(times, y.cumsum()) for y in draws)
    assert all(orders(times, y + 2 * np.sin(times * np.pi / 12)) for y in draws)


def test_in_time_order_counters_and_subjects_are_no_features_and_no_groups(load):
    columns = {"instant": range(60), "customer": [*range(12)] * 5, "date": DAYS, "y": WALK}
    data = load(table(columns), "number")
    assert data.ignored == {"instant": "row counter", "customer": "subject"}
    assert data.groups is None and data.times.tolist() == list(range(18687, 18747))
    assert load(table(columns), "number", group="customer").time is None


def test_a_stated_time_may_only_order(load, save, refusal):
    data = load(beside("n", SIZES, NOISE), "number", time="n", ignore=("n",))
    assert (data.schema.names, data.times.tolist()) == (["size"], SIZES)
    assert load_test(save("n,size,y\n70,1,2\n"), DataSpec(), data).times.tolist() == [70]
    assert load_test(save("size,y\n1,2\n"), DataSpec(), data).times is None
    assert "dates or numbers" in refusal(beside("n", ["p", "q"] * 30), time="n")


def test_rows_with_no_time(load):
    ordered = load(beside("n", [0, "", *range(2, 60)], NOISE), "number", time="n")
    assert ordered.times[:3].tolist() == [0, 0, 2]
    shuffled = load(beside("n", ["", *SIZES[1:]], NOISE), "number", time="n")
    assert shuffled.y.tolist() == NOISE[1:].tolist() and noted(shuffled, "Dropped 1 row")
