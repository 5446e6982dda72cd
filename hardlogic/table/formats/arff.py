"""Weka's ARFF, dense or sparse. SciPy and liac-arff each refuse much that Weka writes."""

import re
from array import array
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from itertools import count
from typing import NamedTuple

import numpy as np

from ..._errors import InputError, excerpt
from ..cells import Table, Words
from ..cells.table import clean_names
from ..cells.values import word_of
from ..limits import check_cell, check_columns, check_empty_lines, check_implied_cells
from .java_dates import date_reader

# As in Weka, commas and white space alike separate values. The last choice is an open quote.
_TOKEN = re.compile(
    r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|[{},]|%.*|[^\s,{}%'"][^\s,{}%]*|['"]"""
)
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|[0-7]{1,3}|.)")
_ESCAPED = {"t": "\t", "n": "\n", "r": "\r", "b": "\b", "f": "\f"}


class _Attribute(NamedTuple):
    """`read` gives a value's cell or raises ValueError. A sparse row's default is `zero`."""

    name: str
    read: Callable[[str], str]
    zero: str
    nominal: bool = False


class _Column:
    """Only the cells that the file holds."""

    def __init__(self, attribute: _Attribute) -> None:
        self.attribute, self._rows, self._codes = attribute, array("q"), array("q")
        self._code, self._words = dict[str, int](), list[str]()

    def add(self, row: int, token: str) -> None:
        if (code := self._code.get(token)) is None:
            word = "" if token in ("?", "") else self.attribute.read(_unquoted(token))
            code = self._code[token] = len(self._words)
            self._words.append(word)
        self._rows.append(row)
        self._codes.append(code)

    def cells(self, n_rows: int) -> Words:
        codes = np.full(n_rows, len(self._words))
        codes[np.asarray(self._rows)] = self._codes
        words = Words.joined([Words.of([*self._words, self.attribute.zero]).take(codes)])
        return replace(words, declared=self.attribute.nominal)


def arff(lines: Iterator[str], source: str) -> Table:
    """Rows' weights, as in `1,a,{5}`, are a further column."""
    columns, weights = list[_Column](), _Column(_Attribute("weight", _number, "1"))
    row_lines, in_data, weighted, empty, implied = array("q"), False, False, 0, 0
    for line, text in enumerate(lines, 1):
        try:
            tokens = _tokens(text.strip(), source, line)
            keyword = "" if in_data or not tokens else tokens[0].lower()
            if not tokens or keyword == "@relation":
                check_empty_lines(source, line, empty := empty + 1)
            elif keyword == "@attribute":
                columns.append(_Column(_attribute(tokens)))
                check_columns(source, len(columns))
            elif keyword == "@data" and columns:
                in_data = True
            elif not in_data:
                raise ValueError(f"expected @attribute or @data, not {excerpt(tokens[0])}")
            else:
                if len(tokens) > 3 and tokens[-1] == "}" and tokens[-3] == "{":
                    weights.add(len(row_lines), tokens[-2])
                    tokens, weighted = tokens[: -4 if tokens[-4] == "," else -3], True
                implied += len(columns) - _add_row(tokens, columns, len(row_lines))
                check_implied_cells(source, implied)
                row_lines.append(line)
        except InputError:
            raise
        except ValueError as error:
            raise InputError(f"{source}, line {line}: not valid ARFF ({error})") from None
    if not in_data:
        raise InputError(f"{source} is not valid ARFF: it has no @data line")
    names, name = [column.attribute.name for column in columns], ""
    if weighted:
        name = next(name for n in count() if (name := "weight" + "_" * n) not in names)
        names, columns = [*names, name], [*columns, weights]
    fetch = cache(lambda position: columns[position].cells(len(row_lines)))
    return Table(
        source, clean_names(names), len(row_lines), fetch, np.asarray(row_lines), weights=name
    )


def _tokens(text: str, source: str, line: int) -> list[str]:
    tokens = _TOKEN.findall(text)
    if tokens and tokens[-1].startswith("%"):
        tokens.pop()
    if "'" in tokens or '"' in tokens:
        raise ValueError("a quote is not closed")
    check_cell(source, line, max(map(len, tokens), default=0))
    return tokens


def _values(tokens: list[str]) -> list[str]:
    """Without the commas. Nothing between two of them is a missing value."""
    if tokens[1::2].count(",") == len(tokens) // 2 == tokens.count(",") and len(tokens) % 2:
        return tokens[::2]
    values = []
    for before, token in zip([",", *tokens], [*tokens, ","], strict=True):
        if token != "," or before == ",":
            values.append("" if token == "," else token)
    return values


def _add_row(tokens: list[str], columns: list[_Column], row: int) -> int:
    """The number of cells that it holds."""
    if tokens[:1] == ["{"] and tokens[-1] == "}":
        values = [token for token in tokens[1:-1] if token != ","]
        if len(values) % 2 or not all(
            at.isdigit() and int(at) < len(columns) for at in values[::2]
        ):
            raise ValueError("a sparse row needs pairs of an attribute's position and a value")
        columns, values = [columns[int(at)] for at in values[::2]], values[1::2]
    else:
        values = _values(tokens)
        if len(values) == len(columns) + 1 and not values[-1]:
            values.pop()
        if len(values) != len(columns):
            raise ValueError(f"{len(values)} value(s) for {len(columns)} attributes")
    for column, value in zip(columns, values, strict=True):
        try:
            column.add(row, value)
        except ValueError:
            name = excerpt(column.attribute.name)
            raise ValueError(f"{excerpt(value)} is no value of the attribute {name}") from None
    return len(values)


def _attribute(tokens: list[str]) -> _Attribute:
    if len(tokens) < 3:
        raise ValueError("an attribute needs a name and a type")
    name, kind = _unquoted(tokens[1]), tokens[2].lower()
    if kind == "{" and tokens[-1] == "}":
        values = [_unquoted(token) for token in tokens[3:-1] if token != ","]
        known = set(values)

        def nominal(value: str) -> str:
            if value not in known:
                raise ValueError
            return value

        return _Attribute(name, nominal, "".join(values[:1]), nominal=True)
    # Weka reads all three alike, so 2.7 stays 2.7. Some files add a range, as in "real [0,9]".
    if kind.partition("[")[0] in ("numeric", "real", "integer"):
        return _Attribute(name, _number, "0")
    if kind == "string":
        return _Attribute(name, str, "0")
    if kind == "date":
        pattern = " ".join(map(_unquoted, tokens[3:]))
        return _Attribute(name, date_reader(pattern) if pattern else str, "1970-01-01")
    raise ValueError(f"the type {excerpt(tokens[2])} is not numeric, nominal, string or date")


def _number(text: str) -> str:
    return text if text.isascii() and text.isdigit() and text[0] != "0" else word_of(float(text))


def _unquoted(token: str) -> str:
    def character(match: re.Match[str]) -> str:
        code = match[1]
        if len(code) == 5 or code[0] in "01234567":
            return chr(int(code[1:], 16) if len(code) == 5 else int(code, 8))
        return _ESCAPED.get(code, code)

    return _ESCAPE.sub(character, token[1:-1]) if token[0] in "'\"" else token
