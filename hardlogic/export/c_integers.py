"""One header of C99 and C++ for a microcontroller: integers and enums, and no floating point."""

import re
from collections.abc import Iterator
from string import Template

from .._literals import literal
from ..model.bitwise import signed_width
from ..model.plain import PlainModel
from ..table.conditions import Condition
from .expressions import Language, chain
from .integers import Ranges, integer_inputs
from .netlist import refuse_graded
from .text import class_lines, comment, identifiers, title

_LONGEST_NAME = 80

_FILE = Template("""\
/* $title
 * Include this file from C99 or C++. It uses no floating point and no library.
$notes */
#ifndef ${NAME}_INCLUDED
#define ${NAME}_INCLUDED

#include <stdint.h>

#define ${NAME}_CLASSES $n_classes
#define ${NAME}_SCORES $n_scores

$constants

/* Give a number as a count of its steps, rounded up, and kept within its range. */
typedef struct {
$fields
} ${name}_row;

typedef $points_type ${name}_points;
$entry
/* Returns the $result. Unless points is null, it gets ${NAME}_SCORES values. */
static inline $result_type ${name}_predict(const ${name}_row *row, ${name}_points *points) {
$body
}

#endif
""")
ENTRY = Template("""
static inline int ${name}_entry(const char *table, int index) {
    return (unsigned char)table[index >> 3] >> (index & 7) & 1;
}
""")


class IntegerC(Language):
    AND, OR, NOT, TRUE, FALSE = "&&", "||", "(!{})", "1", "0"
    IF = "({test} ? {then} : 0)"

    def __init__(self, model: PlainModel, name: str, ranges: Ranges | None) -> None:
        super().__init__(model)
        self.name, self.inputs = name, integer_inputs(model.circuit, ranges)

    def integer(self, value: int) -> str:
        # An int may have 16 bits, and a long 32.
        return str(value) + "L" * ((self.largest >= 2**15) + (self.largest >= 2**31))

    def condition(self, node: Condition) -> str:
        given = self.inputs[node.column]
        (first, flips), x = given.flips(node), f"row->{given.name}"
        edges, runs = [None] * first + [*flips, None], []
        for start, stop in zip(edges[::2], edges[1::2], strict=False):
            if start is not None and stop == start + 1:
                runs.append(f"({x} == {start})")
                continue
            bounds = [
                f"({x} {op} {at})" for op, at in ((">=", start), ("<", stop)) if at is not None
            ]
            runs.append(chain(self.AND, bounds or [self.TRUE]))
        return chain(self.OR, runs or [self.FALSE])

    def entry(self, table: str, index: str) -> str:
        eights = (int(table[start : start + 8][::-1], 2) for start in range(0, len(table), 8))
        packed = "".join(f"\\{eight:03o}" for eight in eights)
        return self.call(f"{self.name}_entry", f'"{packed}"', f"(int){index}")


def write(model: PlainModel, name: str, ranges: Ranges | None) -> str:
    refuse_graded(model)
    c, prefix = IntegerC(model, name, ranges), name.upper()
    fields = [
        f"{integer_type(x.width, x.is_signed)} {x.name}; /* {x.meaning} */"
        for x in c.inputs.values()
    ]
    return _FILE.substitute(
        name=name,
        NAME=prefix,
        title=title(model),
        notes="".join(f" * {line}\n" for line in class_lines(model)[len(model.classes) :]),
        n_classes=len(model.classes),
        n_scores=len(model.base),
        constants="\n".join(constants(c)),
        fields="\n".join(f"    {line}" for line in fields or ["int8_t unused;"]),
        points_type=integer_type(signed_width(c.largest), signed=True),
        entry=ENTRY.substitute(name=name) * model.circuit.has_lookups,
        result="points" if model.is_regression else "class",
        result_type=f"{name}_points" if model.is_regression else f"{name}_class",
        body="\n".join(f"    {line}" for line in _statements(c)),
    )


def integer_type(bits: int, signed: bool) -> str:
    return f"{'u' * (not signed)}int{max(8, 1 << (bits - 1).bit_length())}_t"


def constants(c: IntegerC) -> Iterator[str]:
    prefix = c.name.upper()
    if classes := c.model.classes:
        names = identifiers(map(_spelled, classes), "class", _LONGEST_NAME)
        yield "typedef enum {"
        yield ",\n".join(
            f"    {prefix}_{name.upper()} = {at} /* {comment(literal(label))} */"
            for at, (name, label) in enumerate(zip(names, classes, strict=True))
        )
        yield f"}} {c.name}_class;\n"
    # All are named together, since a column and a word may spell what another pair does.
    texts = (
        f"{x.name.removeprefix('x_')} {_spelled(word)}"
        for x in c.inputs.values()
        for _, word, _ in x.codes
    )
    unique = (f"{prefix}_{name.upper()}" for name in identifiers(texts, "x", _LONGEST_NAME))
    for given in c.inputs.values():
        if given.words or given.column.kind == "category":
            members = (f"    {next(unique)} = {code} /* {text} */" for code, _, text in given.codes)
            yield "enum {\n" + ",\n".join(members) + "\n};"
        elif given.has_missing:
            yield f"#define {next(unique)} ({given.least})"


def _spelled(word: object) -> str:
    return re.sub("^-", "minus ", str(word))


def _statements(c: IntegerC) -> Iterator[str]:
    model, points = c.model, f"{c.name}_points"
    yield from (f"const uint8_t {c.reference(gate)} = {text};" for gate, text in c.definitions())
    yield f"{points} score[] = {{{', '.join(map(c.integer, model.base))}}};"
    for rule, amounts in zip(model.circuit.outputs, model.rule_points, strict=True):
        adds = "".join(f" score[{at}] += {c.integer(p)};" for at, p in enumerate(amounts) if p)
        yield f"if ({c.value(rule)}) {{{adds} }}"
    yield "(void)row;"
    yield f"for (int i = 0; points && i < {len(model.base)}; i++) points[i] = score[i];"
    yield from (f"score[{at}] += {c.integer(p)};" for at, p in enumerate(model.offsets) if p)
    if len(model.classes) > 2:
        yield "int best = 0;"
        yield f"for (int i = 1; i < {len(model.base)}; i++) if (score[i] > score[best]) best = i;"
        yield f"return ({c.name}_class)best;"
    elif not model.is_regression:
        beyond = ">" if model.positive == model.classes[1] else "<"
        yield f"return ({c.name}_class)(score[0] {beyond} 0);"
    else:
        yield "return score[0];"
