"""The commands and their options."""

import argparse
from collections.abc import Callable

from .._version import __version__

_MODEL = "a model: the JSON file or the text form"
_TABLE = "a CSV file with a header row, gzipped or not"


def parser() -> argparse.ArgumentParser:
    # No abbreviations: a later option could make a script's shorthand ambiguous.
    root = argparse.ArgumentParser(
        prog="hardlogic",
        description="Learn exact, readable rules from a table.",
        allow_abbrev=False,
    )
    root.add_argument("--version", action="version", version=f"hardlogic {__version__}")
    commands = root.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, **positionals: str) -> Callable[..., argparse.Action]:
        sub = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        for positional, meaning in positionals.items():
            sub.add_argument(positional, metavar=positional.upper(), help=meaning)
        return sub.add_argument

    option = command("fit", "learn a model from a table", table=_TABLE)
    option("--target", required=True, metavar="COLUMN", help="the column to predict")
    option("-o", "--output", required=True, metavar="MODEL", help="the JSON file to write")
    option("--family", choices=["rns", "dbnet", "lnn"], default="rns", help="the kind of network")
    option("--graded", action="store_true", help="with lnn: read numbers as ramps, not as bounds")
    option(
        "--max-rules",
        type=_rule_limit,
        default="auto",
        metavar="N|auto|none",
        help="at most N rules; auto (the default) for a readable model; none for the most accurate",
    )
    option("--max-literals", type=int, metavar="N", help="at most N literals in all")
    option("--seed", type=int, default=0, metavar="N", help="the random seed (default 0)")
    option("--ignore", action="append", default=[], metavar="COLUMN", help="leave a column out")
    option("--positive", metavar="CLASS", help="the class that points favour (default: the rarer)")

    command("show", "print a model's text form", model=_MODEL)

    option = command(
        "predict", "write a prediction for each row, as CSV", model=_MODEL, table=_TABLE
    )
    option("-o", "--output", metavar="OUT", help="a file to write instead of standard output")
    option(
        "--keep", action="append", default=[], metavar="COLUMN", help="copy a column to the output"
    )

    option = command("score", "measure a model on labelled rows", model=_MODEL, table=_TABLE)
    option("--target", metavar="COLUMN", help="the column of labels (default: as in training)")
    option("--json", action="store_true", help="print JSON")
    return root


def _rule_limit(text: str) -> int | str | None:
    if text.lower() in ("auto", "none"):
        return "auto" if text.lower() == "auto" else None
    try:
        return int(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"expected a number, auto or none, not {text!r}") from None
