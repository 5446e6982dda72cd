"""The zone that a fit records, and how models and proofs use it."""

import warnings

import pandas as pd
import polars as pl
import pytest

from hardlogic import DataWarning, InputError, Model, RuleClassifier, load
from hardlogic.cli import main

from ...notes import allow_notes

NEW_YORK = ', zone "America/New_York"'
STAMPS = pd.Series(pd.date_range("2024-02-20", periods=300, freq="157min", tz="America/New_York"))
EVENING = STAMPS.dt.hour >= 18


def model(rule, options="", kind="date"):
    return Model.from_text(
        f"hardlogic 2\npredict y: 1 if points > 0, else 0\nscale 1\nbase 0\n{rule} +1\n"
        f"column d: {kind}{options}"
    )


def fitted(cells, **options):
    return RuleClassifier(effort="quick", **options).fit({"d": cells}, EVENING).model_


def zones(model):
    return {column.zone for column in model.circuit.columns}


@pytest.mark.parametrize(
    ("cells", "zone"),
    [
        (STAMPS, "America/New_York"),
        (STAMPS.dt.tz_convert("dateutil/Europe/Paris"), "Europe/Paris"),
        (pl.Series(STAMPS), "America/New_York"),
        (STAMPS.dt.tz_convert("+05:30"), "+05:30"),
        (STAMPS.dt.tz_convert("-03:00").dt.strftime("%d %b %Y %H:%M %z"), "-03:00"),
        (STAMPS.dt.tz_convert("UTC").astype(str), "UTC"),
        (STAMPS.dt.tz_localize(None), ""),
    ],
)
@allow_notes("away by itself", "holds dates")
def test_fit_records_the_zone(cells, zone):
    assert zones(fitted(cells)) == {zone}


@allow_notes("holds dates")
def test_offsets_that_vary_give_utc_unless_the_zone_is_named(tmp_path):
    with pytest.warns(DataWarning, match='-05:00 to -04:00.*--type "d=date in '):
        assert zones(fitted(STAMPS.astype(str))) == {"UTC"}
    pd.DataFrame({"d": STAMPS, "y": EVENING}).to_csv(path := tmp_path / "t.csv", index=False)
    options = ["--effort", "quick", "--type", "d=date in America/New_York"]
    assert not main(["fit", str(path), "--target", "y", *options, "-o", str(tmp_path / "m.json")])
    saved = load(tmp_path / "m.json")
    assert zones(saved) == zones(Model.from_text(str(saved))) == {"America/New_York"}
    assert saved.predict({"d": STAMPS.dt.tz_convert("Asia/Tokyo")}).tolist() == EVENING.tolist()


def test_a_model_without_a_zone_warns_where_utc_moves_a_date():
    late, rule = {"d": ["2024-01-31 23:30-05:00"]}, "d > 2024-01-31"
    with pytest.warns(DataWarning, match='zone "America/New_York"'):
        assert model(rule).predict(late) == 1
    with warnings.catch_warnings(action="error"):
        assert model(rule, NEW_YORK).predict(late) == 0
        assert model(rule, ', zone "UTC"').predict(late) == 1
        cells = ["2024-01-31 12:00-05:00", "2024-01-31 23:30", "2024-01-31 23:30 CST"]
        assert model(rule).predict({"d": cells}).tolist() == [0, 0, 0]
        assert model('month(d) = "Dec"', ', zone "+09"').predict({"d": ["9999-12-31 23:59Z"]}) == 1


@pytest.mark.parametrize("zone", ['"Mars/Base"', '"localtime"', '"+25:00"', '"../UTC"', "5"])
def test_what_is_no_zone_is_refused(zone):
    with pytest.raises(InputError, match="time zone"):
        model("d > 2024-01-31", f", zone {zone}")


def test_only_dates_have_a_zone():
    with pytest.raises(InputError, match="no zone"):
        model("d > 13:00", NEW_YORK, "time")


@pytest.mark.parametrize(
    "rule", ["d > 2024-01-31", "time(d) > 18:00", 'weekday(d) = "Sat"', 'month(d) = "Jul"']
)
def test_diff_shows_an_instant_that_two_zones_read_differently(rule):
    first, second = model(rule, NEW_YORK), model(rule, ', zone "-04:30"')
    verdict = first.diff(second)
    assert verdict.status == "refuted"
    assert first.predict(verdict.rows) != second.predict(verdict.rows)
    assert model(rule).diff(model(rule, ', zone "+00:00"')).status == "proved"


def test_zones_that_differ_only_in_other_years_are_not_proved_alike():
    paris, berlin = (model("time(d) > 18:00", f', zone "Europe/{c}"') for c in ("Paris", "Berlin"))
    row = {"d": ["1977-07-01 16:30Z"]}
    assert paris.predict(row) != berlin.predict(row)
    assert paris.diff(berlin).status != "proved"


def test_booleans_match_their_words_in_any_case(tmp_path):
    rules = model('d = "true"', kind='category {"true", "false", "unknown"}')
    (path := tmp_path / "t.csv").write_text("d,x\ntrue,1\nfalse,1\n,1\n")
    for table in (path, pd.read_csv(path), pl.read_csv(path)):
        assert rules.predict(table).tolist() == [1, 0, 0]
