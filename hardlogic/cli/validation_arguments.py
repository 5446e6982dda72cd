"""The options of `score`, `drift`, `compare`, `report` and `refit`."""

import argparse
import math
from collections.abc import Callable
from contextlib import suppress

Option = Callable[..., argparse.Action]


def score_options(option: Option) -> None:
    _segmented(option)
    _json(option)


def report_options(option: Option) -> None:
    _segmented(option)
    option("--against", metavar="MODEL", help="a model to compare with, such as the one in use")
    option("--validation", metavar="FILE", help="the JSON that validate --json printed")


def drift_options(option: Option) -> None:
    _weighed(option)
    option("--by", metavar="COLUMN", help="also measure each value of this column, or each month")
    option(
        "--period",
        choices=("day", "week", "month", "quarter", "year"),
        help="the periods into which the dates of --by fall (default: month)",
    )
    _json(option)
    option(
        "--max-psi",
        type=_index,
        metavar="X",
        help="exit with 1 if any population stability index (PSI) is above X, such as 0.25",
    )


def compare_options(option: Option) -> None:
    _labelled(option)
    _json(option)
    option("-o", "--output", metavar="OUT", help="a CSV file for the rows whose prediction changes")
    option(
        "--keep", action="append", default=[], metavar="COLUMN", help="copy a column to that file"
    )


def _segmented(option: Option) -> None:
    _labelled(option)
    option(
        "--horizons",
        type=_times,
        metavar="T,T",
        help="for a survival model: the times at which to check its risks",
    )
    option("--by", metavar="COLUMN", help="also report each value of this column as a segment")


def _labelled(option: Option) -> None:
    option("--target", metavar="COLUMN", help="the column of labels (default: as in training)")
    role_options(option)


def role_options(option: Option) -> None:
    _role(option, "group", "a column that clusters dependent rows")
    _role(option, "exposure", "for a model of a rate, the column of exposures")
    option(
        "--event",
        metavar="COLUMN",
        help="for a survival model, the column of events (default: as in training)",
    )
    _weighed(option)


def _weighed(option: Option) -> None:
    _role(option, "weights", "the column of sampling weights")
    _role(option, "counts", "the column of frequency weights (cases per row)")


def _role(option: Option, name: str, meaning: str) -> None:
    option(f"--{name}", metavar="COLUMN", help=f"{meaning} (default: as in training)")
    without = f"this table has no {name} column, although the training table had one"
    option(f"--no-{name}", dest=name, action="store_false", default=None, help=without)


def _json(option: Option) -> None:
    option("--json", action="store_true", help="print JSON")


def _times(text: str) -> list[float]:
    try:
        return [float(time) for time in text.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError(
            f"expected numbers with commas between, not {text!r}"
        ) from None


def _index(text: str) -> float:
    with suppress(ValueError):
        if 0 <= float(text) < math.inf:
            return float(text)
    raise argparse.ArgumentTypeError(f"expected a number that is not negative, not {text!r}")
