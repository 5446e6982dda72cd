"""Which way a column's numbers or dates are written. Where two ways fit, nothing is guessed."""

from collections.abc import Collection
from typing import Any

from ..._errors import InputError, excerpt
from ..cells import Table
from ..cells.dates import (
    DATE_STYLES,
    DAY_FIRST,
    FIRST_YEAR,
    ISO,
    MONTH_FIRST,
    joined_style,
    looks_like_date,
    read_date,
    read_stamp,
    split_style,
)
from ..cells.numbers import COMMA_STYLES, NUMBER_STYLES, POINT_STYLES, read_number
from ..cells.values import Typed

_WIDEST = {".": "1,234.5", ",": "1.234,5"}
_ORDER_OPTION = "give --dates dmy or --dates mdy (in Python, an option of read_table)"
# For dates, and for numbers.
_DOUBTS = {
    True: f"may have the day or the month first; {_ORDER_OPTION}",
    False: "may have a decimal mark or a thousands separator; give --decimal . or --decimal , "
    "(in Python, an option of read_table)",
}


def read_value(word: str, style: str) -> float | None:
    if style in DATE_STYLES:
        return read_date(word, style)
    return read_number(word, "" if isinstance(word, Typed) else style)


def given_order(table: Table) -> str | None:
    return {"dmy": DAY_FIRST, "mdy": MONTH_FIRST}.get(table.dates or "")


def style_of(table: Table, name: str, words: Collection[str], *, dates: bool) -> str:
    """For training: the style in which most of these words can be read."""
    styles: tuple[str, ...]
    if dates:
        styles = (ISO, order) if (order := given_order(table)) else DATE_STYLES
        words = [word for word in words if read_date(word, ISO) is None]
    else:
        styles = {".": POINT_STYLES, ",": COMMA_STYLES, None: NUMBER_STYLES}[table.decimal]
        words = [word for word in words if not (isinstance(word, Typed) or word.isdigit())]
    values = {style: [read_value(word, style) for word in words] for style in styles}
    fewest = min(each.count(None) for each in values.values())
    fitting = [style for style in styles if values[style].count(None) == fewest]
    pairs = zip(words, values[fitting[0]], values[fitting[-1]], strict=True)
    doubt = next((word for word, first, last in pairs if first != last), None)
    if doubt is None:  # 01/01/2024 shows no order, so the model must not record one
        return ISO if dates and len(fitting) > 1 else fitting[0]
    mark = None if dates else table.evident_decimal()
    if mark in (".", ","):
        return next((s for s in fitting if (s in COMMA_STYLES) == (mark == ",")), fitting[0])
    if fitting[0] == "" and mark is None:
        return ""
    raise InputError(f"{table.place(name, doubt)}: {excerpt(doubt)} {_DOUBTS[dates]}")


def read_numbers(table: Table, name: str, words: Collection[str], known: str) -> dict[str, Any]:
    """Each word's number, or None, in a column whose style is `known`.

    Other cells never choose between two values. They can only cast doubt, which is an error.
    """
    readings = {word: {m: read_value(word, s) for m, s in _WIDEST.items()} for word in words}
    own, usual = "," if known in COMMA_STYLES else ".", "," if table.separator == ";" else "."
    sure = (each for each in readings.values() if [*each.values()].count(None) == 1)
    shown = {"," if each["."] is None else "." for each in sure}
    shown = shown or {table.evident_decimal() or ""} & _WIDEST.keys()
    numbers = {}
    for word, each in readings.items():
        values = set(each.values()) - {None}
        if table.decimal or len(shown) > 1:
            numbers[word] = each[table.decimal or own]
        elif len(values) < 2:
            numbers[word] = values.pop() if values else None
        elif (as_trained := read_value(word, known)) is not None and shown <= {own}:
            numbers[word] = as_trained
        elif as_trained is None and shown == {usual}:
            numbers[word] = each[usual]
        else:
            raise InputError(f"{table.place(name, word)}: {excerpt(word)} {_DOUBTS[False]}")
    return numbers


def read_dates(table: Table, name: str, words: Collection[str], known: str) -> dict[str, Any]:
    """Each word's stamp, or None. The order is the user's, or that of training, or else the only
    one that the word itself allows."""
    order, first_year = split_style(known) or (ISO, FIRST_YEAR)
    order, stamps = given_order(table) or order, {}
    styles = [joined_style(o, first_year) for o in ([order] if order != ISO else DATE_STYLES[1:])]
    for word in words:
        stamps[word] = read_stamp(word, styles[0]) or read_stamp(word, styles[-1])
        if order == ISO and len({read_date(word, style) for style in styles} - {None}) > 1:
            raise InputError(f"{table.place(name, word)}: {excerpt(word)} {_DOUBTS[True]}")
        if stamps[word] is None and looks_like_date(word):
            raise InputError(
                f"{table.place(name, word)}: {excerpt(word)} is not a date written {order}, as the "
                f"column is read; correct it or, if all have the other order, {_ORDER_OPTION}"
            )
    return stamps
