"""The text form of a circuit on its own, in which specifications are written too."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from .._errors import InputError, excerpt, listing
from .._literals import literal as value_text
from ..table.columns import Column
from .circuit import Builder
from .column_text import WIDTH, format_column, parse_columns
from .expressions import parse_expression
from .ports import AnyCircuit, PlainCircuit, bits_of, is_bit
from .printing import Printer
from .text_form import TESTS_LEGEND, legend
from .tokens import VERSION, Cursor, ParseError, after_header, name_text, starts_circuit, statements

_STATE_LEGEND = (
    "# A step computes the outputs from the inputs and the state. Then the state becomes next."
)


def format_ports(circuit: PlainCircuit) -> str:
    printer = Printer(circuit, bits=True)
    starts = zip(circuit.state_names, circuit.initial, strict=True)
    heads = [f"output {name_text(name)}" for name in circuit.output_names]
    heads += [f"next {name_text(name)}" for name in circuit.state_names]
    signals = zip(heads, circuit.outputs, strict=True)
    blocks = [
        [f"hardlogic {VERSION}", "circuit"],
        [
            *_input_lines(circuit.input_columns),
            *(f"state {name_text(name)}, initially {value_text(bit)}" for name, bit in starts),
        ],
        list(printer.definitions()),
        [f"{head} = {printer.expression(literal)}" for head, literal in signals],
        [
            *([_STATE_LEGEND] if circuit.initial else []),
            *(() if all(map(is_bit, circuit.columns)) else TESTS_LEGEND),
            *legend(circuit),
        ],
    ]
    return "\n\n".join("\n".join(block) for block in blocks if block)


def _input_lines(columns: Sequence[Column]) -> Iterator[str]:
    for bits, group in groupby(columns, is_bit):
        if not bits:
            yield from (format_column(column, 0) for column in group)
            continue
        line = ""
        for name in (name_text(column.name) for column in group):
            if line and len(line) + len(name) + 2 > WIDTH:
                yield line
                line = ""
            line += f", {name}" if line else f"input {name}"
        yield line


def parse_ports(
    text: str, source: str, kind: type[AnyCircuit], inputs: Sequence[Column] = ()
) -> AnyCircuit:
    """The header may be left out. A text that declares no inputs has `inputs`."""
    if not isinstance(text, str):
        raise InputError(f"{source} must be text, not {type(text).__name__}")
    lines = list(statements(text.removeprefix("\ufeff"), source))
    if lines and lines[0].peek().text == "hardlogic":
        if not starts_circuit(lines := after_header(text, source)):
            raise InputError(f'{source} is not a circuit: the second line of one is "circuit"')
        del lines[0]
    try:
        return _circuit(lines, kind, inputs)
    except ParseError:
        raise
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def _circuit(lines: list[Cursor], kind: type[AnyCircuit], usual: Sequence[Column]) -> AnyCircuit:
    words = [
        "output"
        if line.peek(1).text == "="
        else line.expect("input", "column", "state", "let", "output", "next")
        for line in lines
    ]
    columns, initial = _declarations(list(zip(words, lines, strict=True)))
    builder = Builder([*(columns or usual), *(Column(name, "boolean") for name in initial)])
    names, outputs, following = bits_of(builder), dict[str, int](), dict[str, int]()
    for word, line in zip(words, lines, strict=True):
        if word in ("input", "column", "state"):
            continue
        start, name = line.peek(), line.name()
        if word == "next" and name not in initial:
            raise line.error(f"{excerpt(name)} is not declared as state", start)
        if name in following if word == "next" else name in names or name in builder.columns:
            raise line.error(f"{excerpt(name)} is defined twice", start)
        line.expect("=")
        literal = parse_expression(line, builder, names, add_parts=True)
        line.end()
        (following if word == "next" else names)[name] = literal
        if word == "output":
            outputs[name] = literal
    if absent := [name for name in initial if name not in following]:
        raise InputError(f"there is no next line for {listing(absent)}; it may be cut short")
    # Parts of dates may have joined the columns, and the state comes last.
    for name in initial:
        builder.columns[name] = builder.columns.pop(name)
    logic = builder.finish([*outputs.values(), *map(following.__getitem__, initial)])
    return kind._of(logic, list(outputs), list(initial.values()))


def _declarations(lines: list[tuple[str, Cursor]]) -> tuple[list[Column], dict[str, bool]]:
    """The inputs in their order, and each bit of state with its initial value."""
    declared = iter(parse_columns([line for word, line in lines if word == "column"]))
    columns, initial = list[Column](), dict[str, bool]()
    for word, line in lines:
        if word == "column":
            column, trend = next(declared)
            if trend:
                raise line.error("a circuit has no points, so a column has no trend")
            columns.append(column)
        elif word == "input":
            columns += [Column(name, "boolean") for name in line.separated(line.name)]
            line.end()
        elif word == "state":
            start, names, value = line.peek(), [line.name()], False
            while line.accept(","):
                if line.peek().text == "initially" and line.peek(1).text in ("true", "false"):
                    line.expect("initially")
                    value = line.expect("true", "false") == "true"
                    break
                names.append(line.name())
            line.end()
            for name in names:
                if name in initial:
                    raise line.error(f"{excerpt(name)} is declared twice", start)
                initial[name] = value
    return columns, initial
