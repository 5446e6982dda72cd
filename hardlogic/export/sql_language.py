"""Rules as SQL expressions. Users' text is only ever quoted, and never passes through a parser."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from .._errors import InputError, excerpt
from .._literals import quote
from .._optional import optional
from ..model.gates import Parity, inputs_of
from ..model.plain import PlainModel
from ..model.truth_tables import true_entries
from ..table.columns import Column
from ..table.conditions import GRID
from .dialects import Dialect
from .expressions import Language, chain
from .text import without_nul

Branch = tuple[str, str]


class SQL(Language):
    # NULL acts as false under AND, OR and WHEN, so only negation needs care.
    AND, OR, NOT, TRUE, FALSE = "AND", "OR", "NOT COALESCE({}, FALSE)", "TRUE", "FALSE"
    EXP, AT_LEAST = "EXP({})", "CASE WHEN {value} < {floor} THEN {floor} ELSE {value} END"
    IF, EQUALS = "CASE WHEN {test} THEN {then} ELSE 0 END", "="
    COMPARISON, REMARK, NO_NUMBER = "{}", " /* {} */", "({} IS NULL)"

    def __init__(self, model: PlainModel, dialect: Dialect) -> None:
        super().__init__(model)
        sqlglot = optional("sqlglot", "the export to SQL")
        self.dialect, self._exp = dialect, sqlglot.exp
        self._generator = sqlglot.Dialect.get_or_raise(dialect.sqlglot or dialect.name).generator()
        if not dialect.has_booleans:
            self.NOT, self.TRUE, self.FALSE = f"({self.bit('{}')} = 0)", "(1 = 1)", "(1 = 0)"
        # SQLite's parser has a short stack, so no sum may stand inside another gate.
        nodes = self.circuit.nodes
        inner = {abs(literal) for node in nodes for literal in inputs_of(node)}
        sums = {
            n for n in inner if inputs_of(gate := nodes[n - 1]) and not getattr(gate, "is_and", 0)
        }
        numbers = sorted(self.named.keys() | sums | inner & self.graded)
        self.named = {number: self.named.get(number, f"n{number}") for number in numbers}

    def name(self, name: str) -> str:
        if "${" in name and "${" in dict(self.dialect.escapes):
            raise InputError(f"{self.dialect.name} takes a part of {excerpt(name)} for a setting")
        return self._generator.sql(self._exp.to_identifier(without_nul(name, "SQL"), quoted=True))

    def text(self, text: str) -> str:
        quoted = self._generator.sql(self._exp.Literal.string(without_nul(text, "SQL")))
        if self.dialect.escaped and "\\" in text:
            return self.dialect.escaped + quoted.replace("\\", "\\\\")
        for sequence, escape in self.dialect.escapes:
            quoted = quoted.replace(sequence, escape)
        return self.dialect.literal.format(quoted)

    def fail(self, column: Column, wanted: str, text: str) -> str:
        """Stops the query, and names the column and the cell."""
        message = self.text(f"hardlogic: column {quote(column.input_name)} needs {wanted}: ")
        return self.dialect.fail.format(message=self.joined(message, text))

    def whole(self, value: str) -> str:
        return f"CAST({value} AS {self.dialect.integer})"

    def joined(self, *texts: str) -> str:
        return f" {self.dialect.join} ".join(texts)

    def substring(self, text: str, start: int | str, length: int) -> str:
        return f"{self.dialect.substring}({text}, {start}, {length})"

    def greatest(self, values: list[str]) -> str:
        return chain(",", values, self.dialect.greatest + "({})", before="")

    def bit(self, test: str) -> str:
        return self.IF.format(test=test, then=1)

    def reference(self, number: int) -> str:
        is_bit = not (self.dialect.has_booleans or number in self.graded)
        return f"({self.named[number]} = 1)" if is_bit else self.named[number]

    def gate_column(self, number: int, body: str) -> str:
        is_bit = not (self.dialect.has_booleans or number in self.graded)
        return f"{self.bit(body) if is_bit else body} AS {self.named[number]}"

    def double(self, value: str) -> str:
        return f"CAST({value} AS {self.dialect.double})"

    def label(self, value: Any) -> str:
        if isinstance(value, str | float):
            return self.text(value) if isinstance(value, str) else self.double(self.number(value))
        if (bits := self.dialect.integer_bits) and not -(2 ** (bits - 1)) < value < 2 ** (bits - 1):
            raise InputError(
                f"{self.dialect.name} has no integer as large as the class {value}; "
                "make the classes text"
            )
        if isinstance(value, bool) and not self.dialect.has_booleans:
            return f"CAST({int(value)} AS BIT)"
        return str(value).upper()

    def integer(self, value: int) -> str:
        return self.whole(str(value)) if self.largest >= 2**31 else str(value)

    def number(self, value: float) -> str:
        if float(value).is_integer() and abs(value) < 2**53:
            return str(int(value))
        if not self.dialect.exact_decimals:
            return self._ratio(value)
        digits = repr(value)
        scientific = digits + "e0" * ("e" not in digits)
        return self.dialect.decimal.format(digits=digits, scientific=scientific)

    def among(self, variable: str, words: Sequence[str]) -> str:
        texts = ", ".join(map(self.text, words))
        return f"{variable} = {texts}" if len(words) == 1 else f"{variable} IN ({texts})"

    def no_word(self, variable: str, column: Column) -> str:
        return self.NO_NUMBER.format(variable)

    def odd(self, gate: Parity) -> str:
        count = chain("+", [self.times(1, part, 1) for part in gate.inputs])
        return f"({self.dialect.low_bits.format(x=count, mask=1)} = 1)"

    def entry(self, table: str, index: str) -> str:
        return f"({index} IN ({', '.join(map(str, true_entries(table)))}))"

    def clip(self, level: str) -> str:
        return f"{self.dialect.least}({self.dialect.greatest}({level}, 0), {GRID})"

    def ramp(self, variable: str, low: float, high: float) -> str:
        share = f"({self.double(variable)} - {self.number(low)}) / {self.number(high - low)}"
        level = self.dialect.floor.format(f"{GRID} * ({share}) + 0.5")
        # PostgreSQL stops at a quotient that underflows, so the first step starts a little inside.
        start = low + (high - low) / (4 * GRID)
        start = start if low == 0 and start != 0 else low
        past, inside = (">=", ">") if low < high else ("<=", "<")
        return (
            f"CASE WHEN {variable} {past} {self.number(high)} THEN {GRID}"
            f" WHEN {variable} {inside} {self.number(start)} THEN {level} ELSE 0 END"
        )

    def _ratio(self, value: float) -> str:
        """SQLite may misread a decimal by one bit, but it divides exact integers correctly."""
        places = -int(Decimal(repr(value)).as_tuple().exponent)
        if 0 < places <= 15 and abs(digits := int(Decimal(repr(value)).scaleb(places))) < 2**53:
            return f"({digits} / {10**places}.0)"
        numerator, denominator = value.as_integer_ratio()
        zeros = (numerator & -numerator).bit_length() - 1
        shift, operator = (zeros, "*") if denominator == 1 else (denominator.bit_length() - 1, "/")
        factors = [2**62] * (shift // 62) + [2 ** (shift % 62)]
        ratio = chain(operator, [self.double(str(numerator >> zeros)), *map(str, factors)])
        return ratio + self.REMARK.format(repr(value))


def case(branches: Sequence[Branch], otherwise: str, indent: int = 6) -> str:
    lines = [f"WHEN {test} THEN {then}" for test, then in branches]
    lines += [f"ELSE {otherwise}"] * (otherwise != "NULL")
    body = "".join(f"\n{' ' * indent}{line}" for line in lines)
    return f"CASE{body}\n{' ' * (indent - 2)}END" if branches else otherwise
