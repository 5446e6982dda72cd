"""The commands and their options."""

import argparse
from collections.abc import Callable
from dataclasses import fields

from .._model import TIME_LIMIT
from .._version import __version__
from ..export import TARGETS
from ..table.files import Reading
from .learning_arguments import circuit_options, learning_options
from .validation_arguments import (
    compare_options,
    drift_options,
    report_options,
    role_options,
    score_options,
)

_MODEL = "a model: the JSON file or the text form"
_EITHER = "a model or a circuit: the JSON file or the text form"
_TABLE = "a CSV, xlsx, Parquet, ARFF, JSON Lines, SAS, Stata or SPSS file, or - for standard input"
_OUT = "a file to write instead of standard output"
_LABELS = "the column of labels (default: as in training)"

_SECOND = "the model to compare it with"
_STATUSES = "Exits with 0 if proved, 1 if refuted, and 3 if undecided."

Option = Callable[..., argparse.Action]


class _Help(argparse.HelpFormatter):
    def _get_help_string(self, action: argparse.Action) -> str:
        return f"{action.help}{'; may be repeated' * isinstance(action, argparse._AppendAction)}"


def parser() -> argparse.ArgumentParser:
    # No abbreviations: a later option could make a script's shorthand ambiguous.
    root = argparse.ArgumentParser(
        prog="hardlogic",
        description="Learn exact, readable rules from a table.",
        allow_abbrev=False,
    )
    root.add_argument("--version", action="version", version=f"hardlogic {__version__}")
    commands = root.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, epilog: str | None = None, **positionals: str) -> Option:
        sub = commands.add_parser(
            name,
            help=summary,
            description=summary,
            epilog=epilog,
            formatter_class=_Help,
            allow_abbrev=False,
        )
        for positional, meaning in positionals.items():
            sub.add_argument(positional, metavar=positional.upper(), help=meaning)
        if "table" in positionals:
            _reading(
                sub.add_argument_group("reading the table (detected unless given)").add_argument
            )
        return sub.add_argument

    option = command("fit", "learn a model from a table", table=_TABLE)
    option("-o", "--output", required=True, metavar="MODEL", help="the JSON file to write")
    option("--checkpoint", metavar="DIR", help="save and resume a network's training here")
    circuit_options(option)
    learning_options(option)

    option = command("validate", "cross-validate a choice of options for fit", table=_TABLE)
    option("--folds", type=int, default=5, metavar="N", help="the number of folds (default 5)")
    option(
        "--resamples",
        type=int,
        metavar="N",
        help="also measure the rules' stability, on N bootstrap resamples",
    )
    option("--jobs", type=int, metavar="N", help="fits to run at once, or -1 for one on each core")
    option("--json", action="store_true", help="print JSON")
    learning_options(option)

    option = command("refit", "fit new points for a model's rules", model=_MODEL, table=_TABLE)
    option("-o", "--output", required=True, metavar="OUT", help="the JSON file to write")
    option("--target", metavar="COLUMN", help=_LABELS)
    option("--keep-points", action="store_true", help="keep the points, and only recalibrate")
    role_options(option)

    command("show", "print a model's text form", model=_EITHER)

    option = command(
        "predict", "write a prediction for each row, as CSV", model=_EITHER, table=_TABLE
    )
    option("-o", "--output", metavar="OUT", help=_OUT)
    option(
        "--keep", action="append", default=[], metavar="COLUMN", help="copy a column to the output"
    )

    option = command("score", "measure a model on labelled rows", model=_MODEL, table=_TABLE)
    score_options(option)
    summary = "measure how far a table's distribution has shifted since training"
    drift_options(command("drift", summary, model=_MODEL, table=_TABLE))
    summary = "compare two models on the same rows"
    compare_options(command("compare", summary, model=_MODEL, other=_SECOND, table=_TABLE))

    option = command("explain", "say why rows get their predictions", model=_MODEL, table=_TABLE)
    option("--row", type=int, metavar="N", help="explain this row in full (the first is 0)")
    option(
        "--change",
        action="append",
        metavar="COLUMN",
        help="with --row: a column that may change (default: all)",
    )
    option("--to", metavar="CLASS", help="with --row or --by column: the class that is wanted")
    option(
        "--by",
        choices=["rule", "column"],
        help="without --row: rank rules or columns as reasons (default: rule)",
    )
    option("--wording", metavar="FILE", help="with --by column: a table of column, code, wording")
    option("--rule", type=int, metavar="N", help="list the rows that this rule covers (from 0)")
    option(
        "--top", type=int, metavar="N", help="without --row: reasons per row (3, or 4 by column)"
    )
    option("--keep", action="append", metavar="COLUMN", help="without --row: copy a column")
    option("-o", "--output", metavar="OUT", help=_OUT)
    _solving(option)

    claims = (
        "CONDITION implies [not] CLASS, CONDITION implies prediction <= N, increasing COLUMN "
        "[for CLASS], decreasing COLUMN [for CLASS], or ignores COLUMN. For a circuit: "
        "CONDITION [implies CONDITION]"
    )
    summary = "decide if a claim holds for all possible rows"
    option = command("prove", summary, _STATUSES, model=_EITHER, claim=claims)
    steps = "for a circuit with state: only runs of up to N steps"
    option("--steps", type=int, metavar="N", help=steps)
    _solving(option)

    summary = "decide if two models agree on all possible rows"
    other = f"{_SECOND}, or a circuit or its specification"
    option = command("diff", summary, _STATUSES, model=_EITHER, other=other)
    option("--steps", type=int, metavar="N", help=steps)
    option("--points", action="store_true", help="compare the points too, not just the class")
    _solving(option)

    option = command("export", "write a model as a program", model=_EITHER)
    option("--to", required=True, choices=TARGETS, help="the format; csv and xlsx take a scorecard")
    option("-o", "--output", metavar="OUT", help=_OUT)
    dialects = "sqlite (the default), duckdb, postgres, spark, bigquery, snowflake or sqlserver"
    option("--dialect", metavar="D", help=f"for SQL: {dialects}")
    option("--table", metavar="NAME", help="for SQL: the table to read (default: data)")
    option("--keep", action="append", metavar="COLUMN", help="for SQL: copy a column")
    option("--probabilities", action="store_true", default=None, help="for SQL: add probabilities")
    reasons = "for SQL, and for a PMML scorecard with --reasons-to: add the top N reasons by column"
    option("--reasons", type=int, metavar="N", help=reasons)
    option(
        "--reasons-to", metavar="CLASS", help="give the reasons why a row did not get this class"
    )
    option("--wording", metavar="FILE", help="a table of column, code and wording for the reasons")
    option("--float32", action="append", metavar="COLUMN", help="a column that will hold float32")
    option("--name", metavar="NAME", help="for C and Verilog: the prefix (default: hardlogic)")
    kinds = "conditions (the default) or values for Verilog; floats (the default) or integers for C"
    option("--inputs", metavar="KIND", help=kinds)
    span = "[COLUMN=]LOW:HIGH[:STEP]"
    option(
        "--range",
        action="append",
        metavar=span,
        help="the range and step of a number, for integer inputs",
    )
    option(
        "--pipeline", type=int, metavar="STAGES", help="for Verilog: the number of pipeline stages"
    )
    option("--rows", metavar="TABLE", help="for a test bench: the rows to test")

    option = command("report", "write one HTML page about a model", model=_MODEL, table=_TABLE)
    option("-o", "--output", required=True, metavar="OUT", help="the HTML file to write")
    report_options(option)
    return root


def _reading(option: Option) -> None:
    option("--separator", metavar="C", help="the character between cells, or tab")
    option("--encoding", metavar="NAME", help="the text encoding, such as cp1250")
    option("--header", type=int, metavar="LINE", help="the header's line, or 0 if there is none")
    option("--sheet", metavar="NAME", help="a workbook's sheet")
    option("--decimal", choices=[".", ","], metavar=".|,", help="the decimal mark")
    option("--dates", choices=["dmy", "mdy"], help="the order in a date such as 01/02/2024")
    option("--missing", action="append", default=[], metavar="WORD", help='a word for "missing"')
    option("--all-rows", action="store_true", help="keep what looks like units, totals or a footer")


def reading_of(arguments: argparse.Namespace) -> Reading:
    return Reading(**{field.name: getattr(arguments, field.name) for field in fields(Reading)})


def _solving(option: Option) -> None:
    meaning = f"seconds for the solver (default {TIME_LIMIT:g})"
    option("--time-limit", type=float, default=TIME_LIMIT, metavar="S", help=meaning)
    option("--json", action="store_true", help="print JSON")
