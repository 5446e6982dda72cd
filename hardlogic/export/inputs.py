"""What the exports with typed inputs, C and ONNX, take for each column."""

from ..model.circuit import Circuit
from ..table.cells.durations import DURATION_STYLE
from ..table.columns import Column


def input_of(column: Column) -> str:
    """A weekday and a month follow from their date's days. Its time of day is given apart."""
    return column.name if column.is_time else column.input_name


def inputs(circuit: Circuit) -> list[Column]:
    columns = {column.name: column for column in circuit.columns}
    return [columns[name] for name in dict.fromkeys(map(input_of, circuit.tested.values()))]


def unit_text(column: Column) -> str:
    if column.written == DURATION_STYLE:
        return ", in seconds"
    unit = ", in days since 1970" * column.is_date + ", in seconds since midnight" * column.is_time
    return unit + f", on the clocks of {column.zone}" * bool(column.zone)
