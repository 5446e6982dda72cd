"""One C99 file, with no allocation and no library but the standard one."""

from collections.abc import Sequence
from string import Template

from .._literals import literal
from ..model.model import Model
from ..table.conditions import GRID
from . import c_packed
from .expressions import Language
from .text import check_prefix, class_lines, comment, title, without_nul

# Compilers slow down sharply on long functions.
_STATEMENTS_PER_FUNCTION = 100
_TYPES = {"number": "double ", "category": "const char *", "boolean": "int "}

_FILE = Template("""\
/* $title
 * Compile this file, or include it. With ${NAME}_DECLARATIONS_ONLY defined it is its own header.
 * Do not use -ffast-math, which breaks the tests for a missing number.
$classes
 */
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define ${NAME}_CLASSES $n_classes
#define ${NAME}_SCORES $n_scores

/* A missing value is NAN for a number, NULL for a text (UTF-8), and -1 for a Boolean (0 or 1). */
typedef struct {
$fields
} ${name}_row;

$labels_declared/* Returns the $result. Unless points is NULL, it gets ${NAME}_SCORES values. */
$result_type ${name}_predict(const ${name}_row *row, $points_type *points);
$packed_declarations
#ifndef ${NAME}_DECLARATIONS_ONLY

${labels}static inline int ${name}_among(const char *text, const char *const *words) {
    for (; text && *words; words++)
        if (strcmp(text, *words) == 0) return 1;
    return 0;
}
$grades$parts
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
""")
_GRADES = Template("""
static inline int64_t ${name}_clip(int64_t level) {
    return level < 0 ? 0 : level > $grid ? $grid : level;
}

static inline int64_t ${name}_ramp(double x, double low, double high) {
    if (!(low < high ? x > low : x < low)) return 0;
    if (low < high ? x >= high : x <= high) return $grid;
    return (int64_t)($grid * ((x - low) / (high - low)) + 0.5);
}
""")


class _C(Language):
    AND, OR, NOT, TRUE, FALSE = "&&", "||", "(!{})", "1", "0"
    IF, NO_NUMBER, NO_TEXT = "({test} ? {then} : 0)", "(isnan({}) != 0)", "({} == NULL)"

    def __init__(self, model: Model, name: str) -> None:
        super().__init__(model)
        self._name = name

    def integer(self, value: int) -> str:
        # An int may have 16 bits.
        return str(value) + ("" if self.largest < 2**15 else "LL")

    def number(self, value: float) -> str:
        # C lets a compiler misround a decimal, but not a hexadecimal float.
        whole = float(value).is_integer() and abs(value) < 2**53
        return repr(float(value)) if whole else f"{float(value).hex()} /* {value!r} */"

    def variable(self, column: str) -> str:
        field = f"row->{self.variables[column]}"
        if self.circuit.tested[column].kind == "boolean":
            return f"({field} < 0 ? NAN : {field} > 0)"
        return field

    def reference(self, number: int) -> str:
        return f"g[{self.named[number].removeprefix('g')}]"

    def among(self, variable: str, words: Sequence[str]) -> str:
        texts = ", ".join(map(_string, words))
        return f"{self._name}_among({variable}, (const char *const[]){{{texts}, NULL}})"

    def call(self, function: str, *arguments: str) -> str:
        return super().call(f"{self._name}_{function}", *arguments)


def write(model: Model, *, name: str = "hardlogic") -> str:
    check_prefix(name)
    c, circuit, unit = _C(model, name), model.circuit, model.circuit.unit
    statements = [f"{c.reference(number)} = {text};" for number, text in c.definitions()]
    for rule, points in zip(circuit.outputs, model.rule_points, strict=True):
        factor = 1 if abs(rule) in c.graded else unit
        adds = (f" score[{i}] += value * {factor * p}LL;" for i, p in enumerate(points) if p)
        if any(points):
            statements.append(f"{{ const int value = {c.value(rule)};{''.join(adds)} }}")
    parts = [
        f"\nstatic void {name}_part{index}(const {name}_row *row, int16_t *g, int64_t *score) {{\n"
        + _indented(
            ["(void)row, (void)g, (void)score;", *statements[start:][:_STATEMENTS_PER_FUNCTION]]
        )
        + "\n}\n"
        for index, start in enumerate(range(0, len(statements) or 1, _STATEMENTS_PER_FUNCTION))
    ]
    fields = [
        f"{_TYPES[column.kind]}{c.variables[column.name]}; "
        f"/* {comment(literal(column.name))}{', in days since 1970' * column.is_date} */"
        for column in circuit.tested.values()
    ]
    packed = c_packed.write(model, name, c) if model.classes and not circuit.graded else ("", "")
    array = f"const char *const {name}_classes[{name.upper()}_CLASSES]"
    labels = ", ".join(_string(str(label)) for label in model.classes)
    return _FILE.substitute(
        name=name,
        NAME=name.upper(),
        title=title(model),
        classes="\n".join(f" * {line}" for line in class_lines(model)),
        n_classes=len(model.classes),
        n_scores=len(model.base),
        n_gates=len(c.named) + 1,
        fields=_indented(fields or ["int unused;"]),
        points_type="double" if circuit.graded else "int64_t",
        labels=f"{array} = {{{labels}}};\n\n" if labels else "",
        labels_declared=f"extern {array};\n\n" if labels else "",
        result="class" if labels else "prediction",
        result_type="int" if labels else "double",
        grades=_GRADES.substitute(name=name, grid=GRID) * circuit.graded,
        parts="".join(parts),
        calls=_indented([f"{name}_part{index}(row, g, score);" for index in range(len(parts))]),
        base=", ".join(str(unit * amount) for amount in model.base),
        offsets=", ".join(str(unit * amount) for amount in model.offsets),
        division=f" / {unit}.0" * circuit.graded,
        decision=_decision(c),
        packed_declarations=packed[0],
        packed=packed[1],
    )


def _decision(c: _C) -> str:
    model = c.model
    if not model.classes:
        return f"(double)score[0] / {c.circuit.unit} / {c.number(model.scale)}"
    beyond = ">" if model.positive == model.classes[1] else "<"
    return "best" if len(model.classes) > 2 else f"score[0] + offsets[0] {beyond} 0"


def _indented(lines: Sequence[str]) -> str:
    return "\n".join(f"    {line}" for line in lines)


def _string(text: str) -> str:
    """Octal escapes, unlike hexadecimal ones, end by themselves. "?" might start a trigraph."""
    content = without_nul(text, "C").encode()
    plain = (chr(b) if 32 <= b < 127 and chr(b) not in '"\\?' else f"\\{b:03o}" for b in content)
    return f'"{"".join(plain)}"'
