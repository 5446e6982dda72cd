"""PMML's inputs, and the fields that are derived from them. Users' text stands only in attributes,
since evaluators differ on how an array or an element's text is quoted and trimmed."""

from xml.etree.ElementTree import Element

from ..model.circuit import Circuit
from ..table.cells.values import spellings
from ..table.columns import Column
from ..table.columns.reading import BOOLEANS
from .float32 import decimals
from .inputs import input_of, inputs, unit_text
from .spellings import PADDING, is_worded, texts_by_word

# An element, the name of a field, or a number.
Term = Element | str | float
NUMBER = {"optype": "continuous", "dataType": "double"}
WORD = {"optype": "categorical", "dataType": "string"}

_BOOLEANS = {text: truth for word, truth in BOOLEANS.items() for text in spellings(word)}
# No class in brackets, since PMML4S drops a text's start at a "]".
_PADDING = "(?:" + "|".join(f"\\x{{{ord(character):x}}}" for character in PADDING) + ")*"
_PADDED = rf"(?s)^{_PADDING}(.*?){_PADDING}\z"


def element(tag: str, *children: Element, **attributes: object) -> Element:
    made = Element(tag, {name: str(value) for name, value in attributes.items()})
    made.extend(children)
    return made


def constant(text: str, kind: str) -> Element:
    made = element("Constant", dataType=kind)
    made.text = text
    return made


def expression(term: Term) -> Element:
    if isinstance(term, Element):
        return term
    return (
        element("FieldRef", field=term) if isinstance(term, str) else constant(repr(term), "double")
    )


def apply(function: str, *terms: Term) -> Element:
    if function in ("sum", "min", "max") and len(terms) == 1:
        return expression(terms[0])
    return element("Apply", *map(expression, terms), function=function)


def bit(function: str, *terms: Term) -> Element:
    return apply("if", apply(function, *terms), 1, 0)


class Fields:
    """All the fields of a document, each with a name of its own.

    Attributes:
        inputs: The columns that a row gives, as for C and ONNX.
        derived: Each comes after those that it reads.
    """

    def __init__(self, circuit: Circuit) -> None:
        self.inputs, self.derived = inputs(circuit), list[Element]()
        self._decimals, self._words = decimals(circuit), dict[str, str]()
        self._taken, self._values = {column.name for column in self.inputs}, dict[str, str]()

    def fresh(self, name: str) -> str:
        """The name, with underscores after it if another field has it."""
        while name in self._taken:
            name += "_"
        self._taken.add(name)
        return name

    def derive(self, name: str, term: Term, typed: dict[str, str] = NUMBER) -> str:
        name = self.fresh(name)
        self.derived.append(element("DerivedField", expression(term), name=name, **typed))
        return name

    def dictionary(self) -> list[Element]:
        return list(map(_data_field, self.inputs))

    def word(self, column: Column) -> str:
        """The field of a column's text without its padding. It is missing for a gap's word."""
        if (name := column.name) not in self._words:
            inner = apply("replace", name, constant(_PADDED, "string"), constant("$1", "string"))
            inner = apply("if", apply("isNotMissing", name), inner)
            text = self.derive(f"[{name}] trimmed", inner, WORD)
            word = apply("if", apply("equal", among(text, column.gap_words), 0), text)
            self._words[name] = self.derive(f"[{name}] word", word, WORD)
        return self._words[name]

    def value(self, column: Column) -> str:
        """The field of a column's number: whole for dates and times, and a position for levels."""
        if column.name not in self._values:
            term = self._term(column)
            plain = isinstance(term, str)
            self._values[column.name] = (
                str(term) if plain else self.derive(f"[{column.name}]", term)
            )
        return self._values[column.name]

    def _term(self, column: Column) -> Term:
        given = input_of(column)
        if is_worded(column) and not column.levels:
            return self.word(column)
        if is_worded(column):
            places = enumerate(texts_by_word(column).values(), 1)
            terms = [apply("*", place, among(self.word(column), texts)) for place, texts in places]
            found = self.derive(f"[{given}] from 1", apply("sum", *terms))
            # An "if" without a third term gives a missing value.
            return apply("if", apply("greaterThan", found, 0), apply("-", found, 1))
        if column.kind == "boolean":
            truths = [text for text, truth in _BOOLEANS.items() if truth]
            return apply("if", apply("isNotMissing", given), among(given, truths))
        if pairs := self._decimals.get(column.name):
            # The difference of two numbers so close is exact, and so is the sum.
            steps = (apply("*", b - a, bit("equal", given, a)) for a, b in pairs.items())
            return apply(
                "if", apply("isNotMissing", given), apply("+", given, apply("sum", *steps))
            )
        if not column.whole_range:
            return given
        if column.part == "weekday":
            # The days are counted from a Monday before the year 1.
            known = remainder(self.derive(f"days of {column.name}", _shifted(given, 719_169)), 7)
        else:
            known = self._month(column) if column.part == "month" else apply("floor", given)
        return apply("if", apply("isNotMissing", given), known)

    def _month(self, column: Column) -> Element:
        """Years are counted from March, in cycles of 400, so that leap days come last."""

        def step(name: str, term: Term) -> str:
            return self.derive(f"{name} of {column.name}", term)

        def total(x: str, *divisors: int) -> Element:
            """The sum of `x // d`, subtracted where `d` is negative."""
            return apply("sum", *(apply("*", d // abs(d), _over(x, abs(d))) for d in divisors))

        day = step(
            "cycle's day", remainder(step("days", _shifted(column.source, 719_468)), 146_097)
        )
        year = step("cycle's year", _over(total(day, 1, -1460, 36_524, -146_096), 365))
        day = step(
            "year's day", apply("-", day, apply("+", apply("*", year, 365), total(year, 4, -100)))
        )
        month = _over(apply("+", apply("*", day, 5), 2), 153)
        return remainder(step("count", apply("+", month, 2)), 12)


def among(field: str, texts: list[str]) -> Element:
    """1 or 0, also for a missing value."""
    tests = (element("NormDiscrete", field=field, value=text, mapMissingTo=0) for text in texts)
    return apply("sum", *tests)


def _shifted(days: str, by: int) -> Element:
    """Never missing, since some evaluators refuse to round a missing value."""
    return apply("if", apply("isMissing", days), 0, apply("+", apply("floor", days), by))


def _over(term: Term, divisor: int) -> Element:
    return apply("floor", apply("/", term, divisor))


def remainder(field: str, divisor: int) -> Element:
    return apply("-", field, apply("*", divisor, _over(field, divisor)))


def _data_field(column: Column) -> Element:
    """A Boolean arrives as its text, since PMML4S lets no Boolean field name missing values."""
    texts = _BOOLEANS if column.kind == "boolean" else {}
    typed = WORD if is_worded(column) or texts else NUMBER
    values = [element("Value", value=text) for text in texts]
    values += [element("Value", value=word, property="missing") for word in column.gap_words]
    shown = {"displayName": column.name + unit} if (unit := unit_text(column)) else {}
    return element("DataField", *values, name=column.name, **shown, **typed)
