"""Typed numbers and Booleans as categories, since no engine prints them as the model does."""

from collections.abc import Iterator

from ..table.cells.numbers import parse_number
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
    floats = words_by_float(column)
    if not dialect.is_boolean:
        floats = {float(bit): word for bit, word in booleans.items()} | floats
    elif wanted & {"true", "false", *booleans.values()}:
        bits = [(sql.among(text, [str(b).lower()]), _result(sql, w)) for b, w in booleans.items()]
        yield dialect.is_boolean.format(**fields), case(bits, _UNSEEN, 8)

    tests = [(dialect.is_nan.format(**fields), "NULL")] * bool(dialect.is_nan and None in wanted)
    tests += _floats(sql, {value: w for value, w in floats.items() if w in wanted}, fields)
    for integer, word in words_by_integer(column).items():
        if word in wanted:
            tests.append((sql.among(text, [f"{integer}", f"{integer}.0"]), _result(sql, word)))
    if tests or any(word in wanted and parse_number(word) is not None for word in words_of(column)):
        yield dialect.is_number.format(**fields), case(tests, _UNSEEN, 8)


def _booleans(sql: SQL, column: Column) -> dict[bool, str | None]:
    words: dict[bool, str | None] = {}
    for bit, spellings in zip((False, True), sql.dialect.loaded_as_boolean, strict=True):
        if len(found := [word for word in words_of(column) if word.lower() in spellings]) == 1:
            words[bit] = found[0]
    return words | words_by_boolean(column)


def _floats(sql: SQL, words: dict[float, str | None], fields: dict[str, str]) -> Iterator[Branch]:
    number = sql.dialect.number.format(**fields)
    whole = {
        value for value, word in words.items() if abs(value) < 2**53 and word == str(int(value))
    }
    if whole:
        listed = ", ".join(map(sql.number, sorted(whole)))
        yield (
            f"{number} IN ({listed})",
            sql.dialect.as_text.format(cell=f"CAST({number} AS BIGINT)"),
        )
    for value in sorted(words.keys() - whole):
        # Long integers that differ may share a float.
        guard = f"{sql.dialect.is_float.format(**fields)} AND " * (abs(value) >= 2**53)
        yield f"{guard}{number} = {sql.number(value)}", _result(sql, words[value])


def _result(sql: SQL, word: str | None) -> str:
    return "NULL" if word is None else sql.text(word)
