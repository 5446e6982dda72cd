"""The first steps of a query, which read each cell as `predict` does, whatever its SQL type.

A column `c_age` as it is stored becomes its trimmed text `t_age`, and then its value `x_age`.
"""

from collections.abc import Iterator

from ..model.profile import tests_of
from ..table.cells import GAP_WORDS
from ..table.cells.durations import DURATION_STYLE
from ..table.cells.times import LAST_SECOND
from ..table.cells.zones import fixed_offset
from ..table.columns import Column
from ..table.conditions import Missing, OneOf, Ramp
from .float32 import bounds, nearest
from .spellings import is_dated, is_worded
from .sql_decimals import misread
from .sql_language import SQL, Branch, case
from .sql_words import typed_words
from .text import variable_names

# Engines take these names for offsets without summer time. IANA links them to these zones.
_ABBREVIATIONS = {"CET": "Europe/Brussels", "MET": "Europe/Brussels", "EET": "Europe/Athens",
                  "WET": "Europe/Lisbon"}  # fmt: skip


class Cells:
    """The select lists of the steps.

    Attributes:
        stored: The table's columns, and the constants that reading needs.
        helpers: Lists of texts, each of which may use those before it. Without `room` for more
            columns there are none, and their expressions stand wherever they are used.
        values: Each tested column's value. A missing category is NULL if a rule tests for that,
            or with `all_gaps`.
    """

    def __init__(self, sql: SQL, room: bool, all_gaps: bool) -> None:
        self._all_gaps = all_gaps
        self._sql, self._dialect, self._room = sql, sql.dialect, room
        self._tests = tests_of(sql.circuit)
        columns = sql.circuit.tested.values()
        self._names = variable_names(dict.fromkeys(column.input_name for column in columns))
        # With its table, since SQLite reads an unknown bare name in quotes as a text.
        self.stored = [f"source.{sql.name(name)} AS c{x[1:]}" for name, x in self._names.items()]
        if columns and self._dialect.padding:
            self.stored.append(f"{self._dialect.padding} AS padding")
        if not all(map(is_worded, columns)):
            self.stored.append(f"{self._gaps()} AS gaps")
        self._helpers: tuple[dict[str, str], ...] = ({}, {}, {})
        self.values = [f"{self._value(c)} AS {sql.variable(c.name)}" for c in columns]
        self.helpers = [[f"{v} AS {k}" for k, v in step.items()] for step in self._helpers if step]

    def _gaps(self) -> str:
        # DuckDB prints the sign of a NaN.
        plain = "|".join(sorted(word for word in {*GAP_WORDS, "-nan"} if word.isascii()))
        rest = "".join(f"{word}|" for word in sorted(GAP_WORDS) if not word.isascii())
        rest = self._dialect.non_ascii.format(literal=self._sql.text(rest), hex=rest.encode().hex())
        return self._sql.joined(self._sql.text(f"|{plain}|"), rest)

    def _helper(self, step: int, name: str, expression: str) -> str:
        if not self._room:
            return f"({expression})"
        self._helpers[step][name] = expression
        return name

    def _exact(self, text: str) -> str:
        return self._dialect.exact.format(text)

    def _fields(self, cell: str, text: str) -> dict[str, str]:
        # A month alone stands for its first day.
        iso = self._sql.substring(self._sql.joined(text, "'-01'"), 1, 10)
        return {"cell": cell, "text": text, "iso": iso}

    def _value(self, column: Column) -> str:
        dialect, stem = self._dialect, self._names[column.input_name][1:]
        cell, dated = f"c{stem}", is_dated(column)
        text = (((dated or column.is_time) and dialect.date_text) or dialect.as_text).format(
            cell=cell
        )
        text = self._helper(0, f"t{stem}", self._exact(dialect.trim.format(text)))
        fields = self._fields(cell, text)
        if dated:
            fields = self._fields(
                cell, self._helper(1, f"local{stem}", self._local(column, fields))
            )
        if is_worded(column):
            return self._word(column, fields)
        typed: list[Branch] = []
        if column.kind == "boolean":
            wanted, written = "true or false", self._boolean(fields)
        elif column.is_time:
            wanted = "an ISO timestamp" if dated else "a time such as 13:30"
            written = [self._time(column, fields)]
        elif dated:
            wanted, written = "a date or its ISO text", [self._date(column, fields)]
        elif column.written == DURATION_STYLE:
            wanted, written = "seconds as a float", [self._seconds(column, fields)]
            if dialect.is_duration:
                wanted = f"a duration such as 1 days 02:30:00, or {wanted}"
                written.append(self._duration(fields))
            wanted += " (pandas stores smaller units as an integer)"
            # Where a float's text is exact it serves, since an interval has no cast to a float.
            if not (dialect.is_duration and dialect.exact_decimals):
                typed = [(self._is_float(fields), dialect.wide.format(**fields))]
        else:
            wanted, typed = "a plain number", list(self._typed_number(column, fields))
            written = [*self._misread(column, text), self._numeral(column, fields)]
        word = self._sql.joined("'|'", f"LOWER({text})", "'|'")
        gaps = [f"{cell} IS NULL", f"{dialect.find.format(whole='gaps', part=word)} > 0"]
        gaps += [self._sql.among(text, column.missing)] if column.missing else []
        if dated and not dialect.in_zone and fixed_offset(column.zone) is None:
            wanted += f", as the time in {column.zone} and without an offset"
        if dated and dialect.session_text and not column.zone:
            wanted += ", and no TIMESTAMP unless the session's zone is UTC"
        fail = self._sql.fail(column, wanted, text)
        value = case([*typed, (" OR ".join(gaps), "NULL"), *written], fail)
        if column.name not in self._sql.decimals:
            return value
        value, number = self._helper(1, f"cast{stem}", value), self._sql.number
        pairs = self._sql.decimals[column.name].items()
        found = "".join(
            f"\n      WHEN {number(a)} THEN {self._sql.double(number(b))}" for a, b in pairs
        )
        return f"CASE {value}{found}\n      ELSE {value}\n    END"

    def _typed_number(self, column: Column, fields: dict[str, str]) -> Iterator[Branch]:
        dialect, number = self._dialect, self._sql.number
        wide = dialect.wide.format(**fields)
        yield dialect.is_wide.format(**fields), wide
        if not (is_float32 := dialect.is_float32.format(**fields)):
            return
        if column.narrow:
            yield is_float32, wide
            return
        # Engines print a few float32 values of over six digits at more length than they need.
        sharp = [test for test in self._tests[column.name] if not isinstance(test, Ramp)]
        for cast, short in nearest(bounds(column, sharp), "float32").items():
            if (float(f"{short:.6g}") != short or abs(short) >= 2**24) and cast != short:
                yield f"{is_float32} AND {wide} = {number(cast)}", self._sql.double(number(short))

    def _numeral(self, column: Column, fields: dict[str, str]) -> Branch:
        test, text = self._dialect.is_numeral.format(**fields), fields["text"]
        if column.written == "1.234,5":
            # The text 1.234 is then a thousand and more.
            typed = self._dialect.is_number.format(**fields)
            padded, length = self._sql.joined("'   '", text), f"{self._dialect.length}({text})"
            test += f" AND ({typed} OR {self._sql.substring(padded, length, 1)} <> '.')"
        return test, self._sql.double(text)

    def _misread(self, column: Column, text: str) -> Iterator[Branch]:
        if self._dialect.exact_decimals:
            return
        for number in misread(column, self._tests[column.name]):
            digits = self._sql.text(repr(number))
            # So that 0.250 is 0.25.
            bare = text if "e" in digits else f"RTRIM({text}, '0')"
            yield f"{bare} = {digits}", self._sql.number(number)

    def _is_float(self, fields: dict[str, str]) -> str:
        return f"{self._dialect.is_wide} AND {self._dialect.is_float}".format(**fields)

    def _seconds(self, column: Column, fields: dict[str, str]) -> Branch:
        """Any numeral but a typed integer, whose unit nothing tells."""
        dialect, (test, value) = self._dialect, self._numeral(column, fields)
        point = dialect.find.format(whole=fields["text"], part="'.'")
        no_integer = f"NOT ({dialect.is_number}) OR {dialect.is_float}".format(**fields)
        return f"{test} AND ({no_integer} OR {point} > 0)", value

    def _boolean(self, fields: dict[str, str]) -> list[Branch]:
        text, number = fields["text"], self._dialect.number.format(**fields)
        bit = f"CASE WHEN {self._dialect.is_number.format(**fields)} THEN {number} END"
        return [
            (f"LOWER({text}) IN ('true', '1', '1.0')", "1"),
            (f"LOWER({text}) IN ('false', '0', '0.0')", "0"),
            (f"{bit} IN (0, 1)", number),
        ]

    def _local(self, column: Column, fields: dict[str, str]) -> str:
        """The text on the clocks of the column's zone, or NULL if its offset cannot be read."""
        dialect, offset = self._dialect, fixed_offset(column.zone)
        branches = [(f"NOT ({dialect.has_zone.format(**fields)})", fields["text"])]
        if template := dialect.in_zone if offset is None else dialect.at_offset:
            zone = self._sql.text(_ABBREVIATIONS.get(column.zone, column.zone))
            local = template.format(instant=dialect.instant.format(**fields), zone=zone, by=offset)
            branches.append((dialect.is_instant.format(**fields), local))
            if dialect.session_text and not column.zone:
                # Training had no zone, so nothing tells on which clocks such a cell is meant.
                branches.insert(1, (f"{dialect.session_text.format(**fields)} <> {local}", "NULL"))
        return case(branches, "NULL")

    def _date(self, column: Column, fields: dict[str, str]) -> Branch:
        dialect, day = self._dialect, self._dialect.day.format(**fields)
        if column.part == "month":
            value = f"{self._sql.whole(self._sql.substring(fields['text'], 6, 2))} - 1"
        else:
            value = (dialect.weekday if column.part else dialect.days).format(day=day)
        return dialect.is_date.format(**fields), value

    def _time(self, column: Column, fields: dict[str, str]) -> Branch:
        dialect, text, piece = self._dialect, fields["text"], self._sql.substring
        if column.part:
            rest = f"COALESCE(NULLIF({piece(text, 12, 99)}, ''), '00:00')"
            clock = case([(dialect.is_date.format(**fields), rest)], "NULL")
        else:
            clock = case([(f"{piece(text, 2, 1)} = ':'", self._sql.joined("'0'", text))], text)
        clock = self._helper(2, f"clock{self._sql.variable(column.name)[1:]}", clock)
        hour, minute, second = (self._sql.whole(piece(clock, at, 2)) for at in (1, 4, 7))
        second = f"CASE WHEN {piece(clock, 6, 1)} = ':' THEN {second} ELSE 0 END"
        seconds = f"3600 * {hour} + 60 * {minute}\n        + {second}"
        return dialect.is_time.format(text=clock), f"{dialect.least}({seconds}, {LAST_SECOND})"

    def _duration(self, fields: dict[str, str]) -> Branch:
        # Whole microseconds first, so that the fraction is rounded only once.
        seconds = self._sql.double(f"ROUND(1000000 * {self._dialect.seconds.format(**fields)})")
        return self._dialect.is_duration.format(**fields), f"{seconds} / 1000000"

    def _word(self, column: Column, fields: dict[str, str]) -> str:
        """A category's text or a level's position, and NULL for a missing value."""
        sql, text, tests = self._sql, fields["text"], self._tests[column.name]
        wanted: set[str | None] = {*column.levels}
        if not column.levels:
            wanted |= {word for test in tests if isinstance(test, OneOf) for word in test.values}
            wanted |= {None for test in tests if self._all_gaps or isinstance(test, Missing)}
        branches = list(typed_words(sql, column, wanted, fields))
        # An empty cell has its column's type too.
        branches[:0] = [(f"{fields['cell']} IS NULL", "NULL")] * bool(branches)
        branches += [(sql.among(text, column.gap_words), "NULL")] * (None in wanted)
        word = self._exact(case(branches, text)) if branches else text
        if not column.levels:
            return word
        word = self._helper(1, f"word{sql.variable(column.name)[1:]}", word) if branches else word
        texts = enumerate(sql.texts[column.name].values())
        return case([(sql.among(word, forms), str(place)) for place, forms in texts], "NULL")
