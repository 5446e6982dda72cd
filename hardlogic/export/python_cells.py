"""The functions with which an exported Python module reads its cells."""

import textwrap
from collections.abc import Mapping

from ..table.cells import GAP_WORDS
from ..table.cells.durations import DURATION_STYLE
from ..table.cells.times import LAST_SECOND, TIME_STYLE
from ..table.cells.zones import fixed_offset
from ..table.columns import Column
from .expressions import Language
from .spellings import is_dated, is_worded, words_by_boolean, words_by_float, words_by_integer

_GAPS = textwrap.fill(", ".join(map(ascii, sorted(GAP_WORDS))), 88, break_on_hyphens=False)
_TEXT = f'''\
_GAPS = {{
{textwrap.indent(_GAPS, "    ")}
}}


def _text(value, missing):
    """A cell without its padding, or None for a gap. A float32 gives its shortest decimal."""
    text = str(value).strip()
    return None if text.casefold() in _GAPS or text in missing else text
'''
_READERS = {
    "_word": '''\
def _word(value, typed):
    """A category's text. `typed` has those for which a number or a Boolean stands."""
    value = value.decode() if isinstance(value, bytes) else value
    text = str(value).strip()
    if isinstance(value, str):
        return text
    if text in ("None", "nan", "NaN", "NaT", "<NA>"):
        return None
    if text in ("True", "False"):
        return typed.get(text, " unseen")
    if isinstance(value, numbers.Number):
        return typed.get(int(text) if text.lstrip("-").isdigit() else float(text), " unseen")
    return text
''',
    "_number": """\
def _number(value, missing=(), grouped=False):
    if isinstance(value, (int, float)):
        return float(value)
    text = _text(value, missing)
    if text is None:
        return math.nan
    # Where points group the digits, the text 1.234 is a thousand and more.
    if "_" in text or (grouped and isinstance(value, str) and text[-4:-3] == "."):
        raise ValueError(f"{text!r} is not a plain number")
    return float(text)
""",
    "_decimal": '''\
def _decimal(number, decimals):
    """A float32 counts as its shortest decimal, even after a cast to float64."""
    return decimals.get(number, number)
''',
    "_boolean": """\
def _boolean(value, missing=()):
    text = _text(value, missing)
    if text is None:
        return math.nan
    bit = {"false": 0.0, "true": 1.0}.get(text.lower())
    if bit is None and not re.fullmatch(r"[01](\\.0*)?", text):
        raise ValueError(f"{text!r} is not true or false")
    return float(text) if bit is None else bit
""",
    "_time": f'''\
def _time(value, missing=()):
    """Whole seconds since midnight."""
    text = _text(value, missing)
    if text is None:
        return math.nan
    clock = r"(\\d\\d?):([0-5]\\d)(?::([0-5]\\d)(?:\\.\\d+)?)?"
    found = re.fullmatch(clock + r" ?(?:Z|UTC|[-+][\\d:]+)?", text)
    hour, minute, second = map(int, found.groups("0")) if found else (25, 0, 0)
    if (hour, minute, second) > (24, 0, 0):
        raise ValueError(f"{{text!r}} is not a time such as 13:30")
    return min(3600 * hour + 60 * minute + second, {LAST_SECOND})
''',
    "_duration": '''\
def _duration(value, missing=()):
    """In seconds."""
    if type(value).__name__ == "timedelta64":
        return float(value / type(value)(1, "s"))
    clock = r"(\\d+):([0-5]\\d):([0-5]\\d)(?:\\.(\\d{1,9}))?"
    pattern = rf"(?=.)(?:(-?\\d+) days?,? ?\\+?|(-)(?=.))?(?:{clock})?"
    found = re.fullmatch(pattern, str(value).strip())
    if not found:
        return _number(value, missing)
    days, minus, hours, minutes, seconds, part = found.groups("0")
    whole = 86400 * int(days) + 3600 * int(hours) + 60 * int(minutes) + int(seconds)
    return (-1 if minus == "-" else 1) * (whole * 10**9 + int(part.ljust(9, "0"))) / 10**9
''',
    "_date": '''\
def _in_zone(day, clock, zone):
    found = re.search(r"(?:Z|UTC|([-+])([01]\\d|2[0-3]):?([0-5]\\d)?:?([0-5]\\d)?)$", clock)
    if not found:
        raise ValueError(f"{clock!r} has no offset such as +05:30")
    sign, hours, minutes, seconds = found.groups("0")
    offset = (-1 if sign == "-" else 1) * (3600 * int(hours) + 60 * int(minutes) + int(seconds))
    start = datetime.datetime.combine(day, datetime.time(), datetime.timezone.utc)
    try:
        local = (start + datetime.timedelta(0, _time(clock) - offset)).astimezone(zone)
    except OverflowError:
        raise ValueError(f"{day} {clock} lies at the end of the calendar") from None
    return local.date(), str(local.time())


def _date(value, missing=(), part="", zone=datetime.timezone.utc):
    """Days since 1970, or a part of a date. Monday and January are 0. A timestamp with an offset
    is read on the clocks of the zone, and any other as it is written."""
    text = _text(value, missing)
    if text is None:
        return math.nan
    found = re.fullmatch(r"(\\d{4})-(\\d\\d)(?:-(\\d\\d)(?:[T ]+(\\d.*))?)?", text)
    if not found:
        raise ValueError(f"{text!r} is not a date or its ISO text")
    day, clock = datetime.date(int(found[1]), int(found[2]), int(found[3] or 1)), found[4] or "0:00"
    if re.search("[-+]|(Z|UTC|GMT)$", clock.upper()):
        day, clock = _in_zone(day, clock, zone)
    if part == "time":
        return _time(clock)
    parts = {"weekday": day.weekday(), "month": day.month - 1}
    return parts[part] if part else (day - datetime.date(1970, 1, 1)).days
''',
}


class Readers:
    """Collects the calls that read a model's columns, and what those need.

    Attributes:
        statements: Each sets a column's variable from `row`.
    """

    def __init__(self, python: Language, columns: Mapping[str, Column]) -> None:
        self._python, self._tables, self._used = python, list[str](), set[str]()
        self.statements = [
            f"{python.variable(name)} = {self._call(column)}" for name, column in columns.items()
        ]

    def definitions(self) -> list[str]:
        tables = ["".join(self._tables)] * bool(self._tables)
        readers = [source for name, source in _READERS.items() if name in self._used]
        return tables + [_TEXT] * bool(self._used - {"_word"}) + readers

    def _call(self, column: Column) -> str:
        cell = f"row[{column.input_name!r}]"
        if is_worded(column):
            return self._word(column, cell)
        reader = {TIME_STYLE: "_time", DURATION_STYLE: "_duration"}.get(column.written)
        reader = "_date" if is_dated(column) else reader or f"_{column.kind}"
        self._used.update(
            [reader], ["_time"] * (reader == "_date"), ["_number"] * (reader == "_duration")
        )
        grouped = column.written == "1.234,5"
        options = {"missing": column.missing, "part": column.part, "grouped": grouped}
        given = [f"{name}={value!r}" for name, value in options.items() if value]
        given += [f"zone={self._zone(column)}"] if column.zone else []
        call = f"{reader}({', '.join([cell, *given])})"
        if column.name not in self._python.decimals:
            return call
        name = f"_DECIMALS_{self._python.variable(column.name).upper()}"
        self._tables.append(f"{name} = {self._python.decimals[column.name]!r}\n")
        self._used.add("_decimal")
        return f"_decimal({call}, {name})"

    def _zone(self, column: Column) -> str:
        name, offset = (
            f"_ZONE_{self._python.variable(column.name).upper()}",
            fixed_offset(column.zone),
        )
        fixed = f"datetime.timezone(datetime.timedelta(seconds={offset}))"
        zone = f"zoneinfo.ZoneInfo({column.zone!r})" if offset is None else fixed
        self._tables.append(f"{name} = {zone}\n")
        return name

    def _word(self, column: Column, cell: str) -> str:
        self._used.add("_word")
        name = self._python.variable(column.name).upper()
        booleans = {str(bit): word for bit, word in words_by_boolean(column).items()}
        numbers = [*words_by_float(column).items(), *words_by_integer(column).items()]
        typed = dict[object, str | None]([*booleans.items(), *numbers])
        if typed:
            self._tables.append(f"_TYPED_{name} = {typed!r}\n")
        word = f"_word({cell}, {f'_TYPED_{name}' if typed else {}})"
        if not column.levels:
            return word
        texts = enumerate(self._python.texts[column.name].values())
        places = {text: place for place, forms in texts for text in forms}
        self._tables.append(f"_LEVELS_{name} = {places!r}\n")
        return f"_LEVELS_{name}.get({word}, math.nan)"
