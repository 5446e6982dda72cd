"""Typed cells as categories, since no engine prints them as the model does.

A loader that guesses types may have lost what told two categories apart, or have respelled one.
The query stops at such a cell.
"""

from collections import defaultdict
from collections.abc import Iterator

from ..table.cells.dates import looks_like_date
from ..table.cells.durations import read_duration
from ..table.cells.numbers import parse_number
from ..table.cells.times import read_time
from ..table.columns import Column
from .spellings import words_by_boolean, words_by_float, words_by_integer, words_of
from .sql_language import SQL, Branch, case

# No category is padded, so this equals none.
_UNSEEN = "' unseen'"


def typed_words(
    sql: SQL, column: Column, wanted: set[str | None], fields: dict[str, str]
) -> Iterator[Branch]:
    """The branches that give the wanted words, where None stands for a missing value."""
    dialect, text, booleans = sql.dialect, fields["text"], _booleans(sql, column)
    stop = f"CAST({sql.fail(column, 'text, as training spelled it', text)} AS {dialect.text})"
    floats = words_by_float(column)
    if not dialect.is_boolean:
        floats = {float(bit): own[0] for bit, own in booleans.items() if own} | floats
    elif wanted.intersection(["true", "false", *booleans[False], *booleans[True]]):
        bits = [
            (sql.among(text, [str(bit).lower()]), stop if own[1:] else sql.text(own[0]))
            for bit, own in booleans.items()
            if own
        ]
        yield dialect.is_boolean.format(**fields), case(bits, _UNSEEN, 8)
    for test in _respelled(sql, column, wanted, floats, fields):
        yield test, stop

    tests = [(dialect.is_nan.format(**fields), "NULL")] * bool(dialect.is_nan and None in wanted)
    for integer, word in words_by_integer(column).items():
        if word in wanted:
            tests.append((sql.among(text, [f"{integer}", f"{integer}.0"]), _result(sql, word)))
    merged = _merged(column, wanted, floats)
    tests += [(_equals(sql, value, fields), stop) for value in merged]
    clear = {value: w for value, w in floats.items() if w in wanted and value not in merged}
    tests += _floats(sql, clear, fields)
    if tests or any(word in wanted and parse_number(word) is not None for word in words_of(column)):
        yield dialect.is_number.format(**fields), case(tests, _UNSEEN, 8)


def _booleans(sql: SQL, column: Column) -> dict[bool, list[str]]:
    """The words that each Boolean may have been."""
    typed, found = words_by_boolean(column), {}
    for bit, loaded in zip((False, True), sql.dialect.loaded_as_boolean, strict=True):
        spellings = (*loaded, str(bit).lower())
        found[bit] = [word for word in words_of(column) if word.lower() in spellings]
        if not loaded and (word := typed.get(bit)):
            found[bit] = [word]
    return found


def _merged(
    column: Column, wanted: set[str | None], floats: dict[float, str | None]
) -> list[float]:
    """The floats that may have been another word than they are read as: 250.10 beside 250.1, or a
    code of more digits than a float has."""
    words = defaultdict[float, set[str | None]](set)
    for word in words_of(column):
        if (number := parse_number(word)) is not None and abs(number) < float("inf"):
            words[number].add(word)
    return [x for x, own in words.items() if own != {floats.get(x)} and own & wanted]


def _respelled(
    sql: SQL,
    column: Column,
    wanted: set[str | None],
    floats: dict[float, str | None],
    fields: dict[str, str],
) -> Iterator[str]:
    """Tests for a cell that is none of the words, but may have been one before it was stored."""
    dialect, text, words = sql.dialect, fields["text"], words_of(column)
    dated = [word for word in words if looks_like_date(word) or read_time(word) is not None]
    spans = [word for word in words if read_duration(word) is not None]
    if dialect.is_temporal and wanted.intersection([*dated, *spans]):
        known = sql.among(text, list(dict.fromkeys([*dated, *spans])))
        yield f"{dialect.is_temporal.format(**fields)} AND NOT ({known})"
    if wanted.intersection(set(spans) - set(dated)):
        yield f"{dialect.is_number.format(**fields)} AND NOT ({sql.among(text, words)})"
    if dialect.stores_as_text:
        ends = (".000000", " 00:00:00")
        forms = [word + end for word in dated if word in wanted for end in ends]
        forms += [f"{value:.15g}" for value, word in floats.items() if word and word in wanted]
        if forms := sorted(set(forms).difference(*sql.texts[column.name].values())):
            yield f"NOT ({dialect.is_number.format(**fields)}) AND {sql.among(text, forms)}"


def _equals(sql: SQL, value: float, fields: dict[str, str]) -> str:
    # Long integers that differ may share a float.
    guard = f"{sql.dialect.is_float.format(**fields)} AND " * (abs(value) >= 2**53)
    return f"{guard}{sql.dialect.number.format(**fields)} = {sql.number(value)}"


def _floats(sql: SQL, words: dict[float, str | None], fields: dict[str, str]) -> Iterator[Branch]:
    number = sql.dialect.number.format(**fields)
    whole = {
        value for value, word in words.items() if abs(value) < 2**53 and word == str(int(value))
    }
    if whole:
        listed = ", ".join(map(sql.number, sorted(whole)))
        yield (
            f"{number} IN ({listed})",
            sql.dialect.as_text.format(cell=sql.whole(number)),
        )
    for value in sorted(words.keys() - whole):
        yield _equals(sql, value, fields), _result(sql, words[value])


def _result(sql: SQL, word: str | None) -> str:
    return "NULL" if word is None else sql.text(word)
