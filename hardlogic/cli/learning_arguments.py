"""The options of `fit`, most of which `validate` shares."""

import argparse
import csv
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ..model.shapes import SHAPES
from ..table.columns.given_types import DATE_IN, TYPES

Option = Callable[..., argparse.Action]


def learning_options(option: Option) -> None:
    option("--target", required=True, metavar="COLUMN", help="the column to predict")
    option(
        "--task",
        choices=["classify", "regress"],
        help="the kind of target (default: classify, unless --loss, --exposure or --event)",
    )
    option(
        "--loss",
        choices=["auto", "squared_error", "poisson", "gamma", "tweedie"],
        help="a regression's loss; poisson, gamma and tweedie use a log link (default: auto)",
    )
    option("--power", type=float, metavar="P", help="for --loss tweedie: from 1 to 2 (default 1.5)")
    option(
        "--exposure", metavar="COLUMN", help="predict a rate: the target per unit of this column"
    )
    option(
        "--event",
        metavar="COLUMN",
        help="predict survival: the target is a time, and this is 1 for an event and 0 if censored",
    )
    option(
        "--effort",
        choices=["quick", "normal", "thorough"],
        default="normal",
        help="quick: only a stepwise search for rules; normal (default): guided by boosted trees; "
        "thorough: also started from logic networks",
    )
    option(
        "--family",
        choices=["auto", "rns", "dbnet", "lnn"],
        default="auto",
        help="train this kind of logic network to propose rules (default: as --effort says)",
    )
    option(
        "--graded", action="store_true", help="allow piecewise linear ramps in place of thresholds"
    )
    option(
        "--max-rules",
        type=_rule_limit,
        default="auto",
        metavar="N|auto|none",
        help="at most N rules; auto (the default) for at most 50; none for the most accurate model",
    )
    option(
        "--max-literals",
        type=int,
        metavar="N",
        help="at most N thresholds, categories and tests for missing values (literals) in all",
    )
    option("--max-rule-length", type=int, metavar="N", help="at most N literals in a rule")
    option(
        "--ands-only",
        action=argparse.BooleanOptionalAction,
        default="auto",
        help="forbid rules with OR, at-least-k or parity across columns, or with --no-ands-only "
        "allow them freely; by default they appear only if they fit decisively better",
    )
    option(
        "--min-coverage",
        type=float,
        metavar="SHARE",
        help="the minimum fraction of rows that a rule must cover, such as 0.02",
    )
    option("--time-limit", type=float, metavar="S", help="stop searching after about S seconds")
    option("--seed", type=int, default=0, metavar="N", help="the random seed (default 0)")
    option("--ignore", action="append", default=[], metavar="COLUMN", help="leave a column out")
    option(
        "--positive",
        metavar="CLASS",
        help="the class that higher points indicate (default: the rarer)",
    )
    option(
        "--tune",
        metavar="GOAL",
        help="tune the decision: f1, sensitivity=0.9, precision=0.8, or share=0.05 of rows to flag",
    )
    _pairs(
        option,
        "--cost",
        "CLASS=N",
        float,
        "the cost of getting a row of this class wrong (default 1)",
    )
    types = f"read a column as one of: {', '.join(TYPES)}, {DATE_IN}ZONE"
    _pairs(option, "--type", "COLUMN=TYPE", _type, types)
    option(
        "--order",
        action="append",
        default=[],
        type=_order,
        metavar="COLUMN=LOW,...,HIGH",
        help='read a column as ordered levels; put "quotes" around one that has a comma',
    )
    option("--weights", metavar="COLUMN", help="the column of sampling weights")
    option("--counts", metavar="COLUMN", help="the column of frequency weights (cases per row)")
    option(
        "--group",
        metavar="COLUMN",
        help="a column that clusters dependent rows (default: an identifier that repeats)",
    )
    option(
        "--no-group",
        dest="group",
        action="store_false",
        default=None,
        help="every row is an independent case, even if it or its identifier repeats",
    )
    option("--time", metavar="COLUMN", help="a column of times, to validate on the latest rows")

    _shapes(option)
    _knowledge(option)


def circuit_options(option: Option) -> None:
    meaning = "learn the most accurate circuit of at most N"
    option("--max-luts", type=int, metavar="N", help=f"{meaning} six-input lookup tables")
    option("--max-ands", type=int, metavar="N", help=f"{meaning} AND nodes")
    option(
        "--image-shape",
        type=_sizes,
        metavar="HEIGHT,WIDTH[,CHANNELS]",
        help="learn a circuit for images, whose pixels are the columns in row-major order",
    )


def _shapes(option: Option) -> None:
    option(
        "--shape", choices=SHAPES, default="rules", help="the form of the model (default: rules)"
    )
    meaning = "for a score: the largest points of an item (default 5)"
    option("--max-points", type=int, default=5, metavar="N", help=meaning)
    option("--positive-points", action="store_true", help="for a score: no negative points")
    option(
        "--monotone", choices=["auto"], help="for a scorecard: monotonic bins, where the data allow"
    )
    option(
        "--bounded-missing",
        action="store_true",
        help="for a scorecard: keep a missing value's points within those of the other bins",
    )
    for flag, meaning in (
        ("--pdo", "the points that double the positive class's odds (default 20)"),
        ("--base-score", "the points at the base odds (default 600)"),
        ("--base-odds", "the positive class's odds at the base score (default 50)"),
    ):
        option(
            flag,
            type=float,
            metavar="N",
            help=f"for a scorecard: {meaning}; any of these three options scales it",
        )


def _knowledge(option: Option) -> None:
    def repeated(flag: str, metavar: str, meaning: str) -> None:
        option(flag, action="append", default=[], metavar=metavar, help=meaning)

    repeated("--keep-rule", "RULE", "a rule that the model must have")
    repeated("--start-rule", "RULE", "a rule to start from, which may change")
    repeated("--start-from", "MODEL", "start from all the rules of a model")
    _pairs(option, "--cuts", "COLUMN=N,N", _numbers, "the only thresholds for a column")
    _pairs(
        option,
        "--codes",
        "COLUMN=N,N",
        _numbers,
        "special codes, such as -7 for never, to be treated as categories",
    )
    repeated("--increasing", "COLUMN", "a rise in this column must never lower the points")
    repeated("--decreasing", "COLUMN", "a rise in this column must never raise the points")


def _pairs(option: Option, flag: str, form: str, read: Callable[[str], Any], meaning: str) -> None:
    def pair(text: str) -> tuple[str, Any]:
        name, _, value = text.rpartition("=")
        with suppress(ValueError):
            if name:
                return name, read(value)
        raise argparse.ArgumentTypeError(f"expected {form} ({meaning}), not {text!r}")

    option(flag, action="append", default=[], type=pair, metavar=form, help=meaning)


def _numbers(text: str) -> list[float]:
    return [float(number) for number in text.split(",") if text]


def _sizes(text: str) -> tuple[int, ...]:
    try:
        return tuple(map(int, text.split(",")))
    except ValueError:
        raise argparse.ArgumentTypeError(f"expected sizes such as 28,28, not {text!r}") from None


def _type(text: str) -> str:
    return text if text.startswith(DATE_IN) else TYPES[TYPES.index(text)]


def _order(text: str) -> tuple[str, list[str]]:
    # The first "=", since a level such as "<=50" may have one too.
    name, _, levels = text.partition("=")
    if not name or not levels.strip() or len(levels.splitlines()) > 1:
        raise argparse.ArgumentTypeError(f"expected COLUMN=LOW,...,HIGH, not {text!r}")
    return name, next(csv.reader([levels], skipinitialspace=True))


def _rule_limit(text: str) -> int | str | None:
    if text.lower() in ("auto", "none"):
        return "auto" if text.lower() == "auto" else None
    try:
        return int(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"expected a number, auto or none, not {text!r}") from None
