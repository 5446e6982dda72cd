"""The first steps of a query, which read each cell as `predict` does, whatever its SQL type.

A column `c_age` as it is stored becomes its trimmed text `t_age`, and then its value `x_age`.
"""

from collections import defaultdict
from collections.abc import Iterator

from .._literals import quote
from ..table.cells import GAP_WORDS
from ..table.cells.durations import DURATION_STYLE
from ..table.cells.times import LAST_SECOND
from ..table.cells.zones import fixed_offset
from ..table.columns import Column
from ..table.conditions import Compare, Missing, OneOf
from .float32 import nearest_float32
from .spellings import is_dated, is_worded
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
        self._tests = defaultdict(list)
        for node in sql.circuit.nodes:
            self._tests[getattr(node, "column", None)].append(node)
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
            wanted, written = "a number of seconds", [self._numeral(column, fields)]
            if dialect.is_duration:
                wanted = "a duration such as 1 days 02:30:00"
                written.append(self._duration(fields))
            else:
                typed = [(dialect.is_wide.format(**fields), dialect.wide.format(**fields))]
        else:
            wanted, typed = "a plain number", list(self._typed_number(column, fields))
            written = [self._numeral(column, fields)]
        word = self._sql.joined("'|'", f"LOWER({text})", "'|'")
        gaps = [f"{cell} IS NULL", f"{dialect.find.format(whole='gaps', part=word)} > 0"]
        gaps += [self._sql.among(text, column.missing)] if column.missing else []
        if dated and not dialect.in_zone and fixed_offset(column.zone) is None:
            wanted += f", as the time in {column.zone} and without an offset"
        message = self._sql.text(f"hardlogic: column {quote(column.input_name)} needs {wanted}: ")
        fail = dialect.fail.format(message=self._sql.joined(message, text))
        return case([*typed, (" OR ".join(gaps), "NULL"), *written], fail)

    def _typed_number(self, column: Column, fields: dict[str, str]) -> Iterator[Branch]:
        dialect, number = self._dialect, self._sql.number
        wide = dialect.wide.format(**fields)
        yield dialect.is_wide.format(**fields), wide
        bounds = [*column.codes]
        for test in self._tests[column.name] if dialect.is_float32 else []:
            bounds += [test.value] if isinstance(test, Compare) else getattr(test, "values", ())
        # Engines print a few float32 values of over six digits at more length than they need.
        for widened, short in sorted(set(map(nearest_float32, bounds))):
            long = float(f"{short:.6g}") != short or abs(short) >= 2**24
            if dialect.is_float32 and long and widened != short:
                narrow = dialect.is_float32.format(**fields)
                yield f"{narrow} AND {wide} = {number(widened)}", self._sql.double(number(short))

    def _numeral(self, column: Column, fields: dict[str, str]) -> Branch:
        test, text = self._dialect.is_numeral.format(**fields), fields["text"]
        if column.written == "1.234,5":
            # The text 1.234 is then a thousand and more.
            typed = self._dialect.is_number.format(**fields)
            padded, length = self._sql.joined("'   '", text), f"{self._dialect.length}({text})"
            test += f" AND ({typed} OR {self._sql.substring(padded, length, 1)} <> '.')"
        return test, self._sql.double(text)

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
        return case(branches, "NULL")

    def _date(self, column: Column, fields: dict[str, str]) -> Branch:
        dialect, day = self._dialect, self._dialect.day.format(**fields)
        if column.part == "month":
            value = f"CAST({self._sql.substring(fields['text'], 6, 2)} AS INTEGER) - 1"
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
        hour, minute, second = (f"CAST({piece(clock, at, 2)} AS INTEGER)" for at in (1, 4, 7))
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
