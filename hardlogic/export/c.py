"""One file of C99, which is also C++, with no allocation and no library but the standard one."""

from collections.abc import Iterator, Sequence
from string import Template

from .._errors import InputError, excerpt
from .._literals import literal
from ..model.circuit import Circuit
from ..model.plain import PlainModel
from ..model.profile import tests_of
from ..table.columns import Column
from ..table.conditions import COMPARISONS, Compare, Condition, OneOf
from . import c_integers, c_packed
from .c_cells import CONSTANTS, FUNCTIONS, NEEDS, string
from .expressions import Language
from .float32 import bounds, for_float32, is_plain_number, named, nearest
from .inputs import input_of, inputs, unit_text
from .integers import Ranges
from .spellings import is_worded
from .text import check_prefix, class_lines, comment, indented, title, variable_names

# Compilers slow down sharply on long functions.
_STATEMENTS_PER_FUNCTION = 100

_FILE = Template("""\
/* $title
 * Compile this file, or include it. With ${NAME}_DECLARATIONS_ONLY defined it is its own header.
 * It is C99 and C++.
$notes
 */
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define ${NAME}_CLASSES $n_classes
#define ${NAME}_SCORES $n_scores

#ifdef __cplusplus
extern "C" {
#endif
$width
/* A missing value is NAN for a number, NULL for a text (UTF-8), and -1 for a Boolean (0 or 1).
 * Padding does no harm. */
typedef struct {
$fields
} ${name}_row;

$labels_declared/* Returns the $result. Unless points is NULL, it gets ${NAME}_SCORES values. */
$result_type ${name}_predict(const ${name}_row *row, $points_type *points);
$packed_declarations
#ifndef ${NAME}_DECLARATIONS_ONLY

#if defined(_M_FP_FAST) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error "Compile this file without -ffast-math, which breaks the tests for a missing number."
#endif

/* C lets a compiler misround a decimal, but not a hexadecimal float, which old C++ lacks. */
#if defined(__cplusplus) && __cplusplus < 201703L
#define ${NAME}_EXACT(decimal, hexadecimal) ((double)(decimal))
#else
#define ${NAME}_EXACT(decimal, hexadecimal) (hexadecimal)
#endif

$labels$tables$functions$parts
$result_type ${name}_predict(const ${name}_row *row, $points_type *points) {
    static const int64_t offsets[] = {$offsets};
    int64_t score[] = {$base};
    int16_t g[$n_gates];
    int best = 0;
$calls
    for (int i = 0; i < ${NAME}_SCORES; i++) {
        if (points) points[i] = score[i]$division;
        if (score[i] + offsets[i] > score[best] + offsets[best]) best = i;
    }
    return $decision;
}
$packed
#endif

#ifdef __cplusplus
}
#endif
""")
_WIDTH = Template("""
/* This fails to compile where a double has 32 bits, as on AVR, since the answers would differ. */
typedef char ${name}_needs_a_64_bit_double[sizeof(double) >= 8 ? 1 : -1];
""")


class _C(Language):
    AND, OR, NOT, TRUE, FALSE = "&&", "||", "(!{})", "1", "0"
    IF, NO_NUMBER, NO_TEXT = "({test} ? {then} : 0)", "(isnan({}) != 0)", "({} == NULL)"
    REMARK = " /* {} */"

    def __init__(self, model: PlainModel, name: str) -> None:
        super().__init__(model)
        self._name = name
        self.fields = variable_names(column.name for column in inputs(model.circuit))
        self.lists: dict[tuple[str, ...], str] = {}
        self.pair_tables: dict[str, str] = {}
        self.called: set[str] = set()

    def integer(self, value: int) -> str:
        # An int may have 16 bits.
        return str(value) + ("" if self.largest < 2**15 else "LL")

    def number(self, value: float) -> str:
        if (value := float(value)).is_integer() and abs(value) < 2**53:
            return repr(value)
        return f"{self._name.upper()}_EXACT({value!r}, {value.hex()})"

    def variable(self, name: str) -> str:
        column = self.circuit.tested[name]
        field = f"row->{self.fields[input_of(column)]}"
        if column.kind == "boolean":
            return f"({field} < 0 ? NAN : {field} > 0)"
        if column.levels and not column.part:
            texts = self.texts[name].values()
            words = [t[turn % len(t)] for turn in range(max(map(len, texts))) for t in texts]
            return self.call("level", field, self._list(words), str(len(texts)))
        if pairs := self.decimals.get(name):
            table = self.pair_tables.setdefault(
                name, f"{self._name}_decimals{self.variables[name][1:]}"
            )
            return self.call("decimal", field, table, str(len(pairs)))
        field = self.call("whole", field) if column.whole_range else field
        return self.call(column.part, field) if column.levels else field

    def condition(self, node: Condition) -> str:
        test = super().condition(node)
        if not (isinstance(node, Compare) and self.circuit.tested[node.column].narrow):
            return test
        ((cast, short),) = nearest([node.value], "float32").items()
        if short == node.value:
            return test
        # Where a double has 32 bits, the bound becomes a float that may lie on its other side.
        operator = node.op[0] + "=" * COMPARISONS[node.op](short, node.value)
        rounded = super().condition(Compare(node.column, operator, cast))
        return f"(sizeof(double) > 4 ? {test} : {rounded})"

    def reference(self, number: int) -> str:
        return f"g[{self.named[number].removeprefix('g')}]"

    def among(self, variable: str, words: Sequence[str]) -> str:
        return f"({self.call('find', variable, self._list(words))} >= 0)"

    def call(self, function: str, *arguments: str) -> str:
        self.called.update([function, *NEEDS.get(function, [])])
        return super().call(f"{self._name}_{function}", *arguments)

    def _list(self, words: Sequence[str]) -> str:
        return self.lists.setdefault(tuple(words), f"{self._name}_words{len(self.lists)}")


def write(
    model: PlainModel,
    *,
    name: str = "hardlogic",
    float32: Sequence[str] = (),
    inputs: str = "floats",
    ranges: Ranges | None = None,
) -> str:
    check_prefix(name)
    if inputs not in ("floats", "integers"):
        raise InputError(f'the inputs of C are "floats" or "integers", not {excerpt(inputs)}')
    if inputs == "integers":
        if named(float32):
            raise InputError('float32 needs the inputs "floats"')
        return c_integers.write(model, name, ranges)
    if ranges is not None:
        raise InputError('ranges need the inputs "integers"')
    return _with_floats(for_float32(model, float32), name)


def _with_floats(model: PlainModel, name: str) -> str:
    c, circuit, unit = _C(model, name), model.circuit, model.circuit.unit
    statements = [f"{c.reference(number)} = {text};" for number, text in c.definitions()]
    for rule, points in zip(circuit.outputs, model.rule_points, strict=True):
        factor = 1 if abs(rule) in c.graded else unit
        adds = (f" score[{i}] += value * {factor * p}LL;" for i, p in enumerate(points) if p)
        if any(points):
            statements.append(f"{{ const int value = {c.value(rule)};{''.join(adds)} }}")
    parts = [
        f"\nstatic void {name}_part{index}(const {name}_row *row, int16_t *g, int64_t *score) {{\n"
        + indented(
            ["(void)row, (void)g, (void)score;", *statements[start:][:_STATEMENTS_PER_FUNCTION]]
        )
        + "\n}\n"
        for index, start in enumerate(range(0, len(statements) or 1, _STATEMENTS_PER_FUNCTION))
    ]
    fields = [
        f"{_type(column)}{c.fields[column.name]}; "
        f"/* {comment(literal(column.name))}{unit_text(column)} */"
        for column in inputs(circuit)
    ]
    wide = circuit.graded or model.is_regression or not _floats_suffice(circuit)
    packed = ("", "") if model.is_regression or circuit.graded else c_packed.write(model, name, c)
    array = f"const char *const {name}_classes[{name.upper()}_CLASSES]"
    labels = ", ".join(string(str(label)) for label in model.classes)
    notes = class_lines(model, applies_formula=True)
    if model.link == "log":
        notes.append("Link with -lm, for exp.")
    return _FILE.substitute(
        name=name,
        NAME=name.upper(),
        title=title(model),
        notes="\n".join(f" * {line}" for line in notes),
        n_classes=len(model.classes),
        n_scores=len(model.base),
        n_gates=len(c.named) + 1,
        fields=indented(fields or ["int unused;"]),
        points_type="double" if circuit.graded else "int64_t",
        labels=f"{array} = {{{labels}}};\n\n" if labels else "",
        labels_declared=f"extern {array};\n\n" if labels else "",
        result="class" if labels else "prediction",
        result_type="int" if labels else "double",
        width=_WIDTH.substitute(name=name) * wide,
        tables="".join(_tables(c)),
        functions=Template(
            "".join(source for function, source in FUNCTIONS.items() if function in c.called)
        ).substitute(CONSTANTS, name=name),
        parts="".join(parts),
        calls=indented([f"{name}_part{index}(row, g, score);" for index in range(len(parts))]),
        base=", ".join(str(unit * amount) for amount in model.base),
        offsets=", ".join(str(unit * amount) for amount in model.offsets),
        division=f" / {unit}.0" * circuit.graded,
        decision=_decision(c),
        packed_declarations=packed[0],
        packed=packed[1],
    )


def _floats_suffice(circuit: Circuit) -> bool:
    """Whether each number is a float32, and so is each value that it is to equal."""
    for name, tests in tests_of(circuit).items():
        if is_plain_number(column := circuit.tested[name]):
            values = bounds(column, [test for test in tests if isinstance(test, OneOf)])
            if column.narrow != "float32" or {*values} - {*nearest(values, "float32").values()}:
                return False
    return True


def _tables(c: _C) -> Iterator[str]:
    for words, name in c.lists.items():
        yield f"static const char *const {name}[] = {{{', '.join(map(string, words))}, NULL}};\n"
    for column, name in c.pair_tables.items():
        lines = [f"{c.number(a)}, {c.number(b)}," for a, b in c.decimals[column].items()]
        yield f"static const double {name}[] = {{\n{indented(lines)}\n}};\n"


def _decision(c: _C) -> str:
    model = c.model
    if model.is_regression:
        return c.regression("(double)score[0]")
    beyond = ">" if model.positive == model.classes[1] else "<"
    return "best" if len(model.classes) > 2 else f"score[0] + offsets[0] {beyond} 0"


def _type(column: Column) -> str:
    return (
        "const char *" if is_worded(column) else "int " if column.kind == "boolean" else "double "
    )
