"""Which way a column's numbers or dates are written. Where two ways fit, nothing is guessed."""

from collections.abc import Collection

from ..._errors import InputError, excerpt
from ..cells import Table
from ..cells.dates import DATE_STYLES, DAY_FIRST, ISO, MONTH_FIRST, read_date
from ..cells.numbers import COMMA_STYLES, NUMBER_STYLES, POINT_STYLES, read_number
from ..cells.values import Typed


def read_value(word: str, style: str) -> float | None:
    if style in DATE_STYLES:
        return read_date(word, style)
    return read_number(word, "" if isinstance(word, Typed) else style)


def date_orders(table: Table) -> tuple[str, ...]:
    """The date styles that the user allows."""
    given = {"dmy": DAY_FIRST, "mdy": MONTH_FIRST}.get(table.dates or "")
    return (ISO, given) if given else DATE_STYLES


def _reads_one_way(word: str, dates: bool) -> bool:
    """Whether it is evident that every style reads it, and alike."""
    if dates:
        return read_date(word, ISO) is not None
    return isinstance(word, Typed) or (word.isascii() and word.isdigit())


def style_of(
    table: Table, name: str, words: Collection[str], *, dates: bool, known: str | None = None
) -> str:
    """The style in which most of these words can be read.

    Args:
        known: The column's style in training, which stands unless the table speaks against it.
    """
    if dates:
        styles = date_orders(table)
    else:
        styles = {".": POINT_STYLES, ",": COMMA_STYLES}.get(table.decimal or "", NUMBER_STYLES)

    words = [word for word in words if not _reads_one_way(word, dates)]
    values = {style: {word: read_value(word, style) for word in words} for style in styles}
    failures = {style: [w for w in words if values[style][w] is None] for style in styles}
    fewest = min(map(len, failures.values()))
    fitting = [style for style in styles if len(failures[style]) == fewest]
    first, last = fitting[0], fitting[-1]
    doubt = next((w for w in words if values[first][w] != values[last][w]), None)
    if doubt is None:
        return known if known is not None and known in fitting else first
    if fewest and (mixed := set(failures[first]) - set(failures[last])):
        return first if doubt in mixed or known not in fitting else known
    mark = None if dates else table.evident_decimal()
    if mark in (".", ","):
        fitting = [
            style for style in fitting if (style in COMMA_STYLES) == (mark == ",")
        ] or fitting
    if known is not None and known in fitting:
        return known
    if mark in (".", ",") or (first == "" and mark is None):
        return fitting[0]
    if dates:
        fix = "may have the day or the month first; give --dates dmy or --dates mdy"
    else:
        fix = "may have a decimal mark or a thousands separator; give --decimal . or --decimal ,"
    raise InputError(
        f"{table.place(name, doubt)}: {excerpt(doubt)} {fix} (in Python, an option of read_table)"
    )
