"""An RNS training step beside its bare matrix products."""

from ..runner import Record, table
from .timing import random_rows, rns, rns_products, step_beside_products

_STEPS = 20


def measure(inputs: int, width: int = 1024, batch_size: int = 256) -> Record:
    algorithm, batch = rns(width), random_rows(batch_size, inputs)
    times = step_beside_products(algorithm, batch, rns_products(inputs, width, batch_size), _STEPS)
    return {"inputs": inputs, "width": width, "batch_size": batch_size, **times}


def section(records: list[Record]) -> list[str]:
    def row(record: Record) -> list[object]:
        ours, bare = (record[name]["best_s"] / _STEPS for name in ("ours", "bare"))
        compiling = record["ours"]["first_s"] - record["ours"]["best_s"]
        return [
            *(record[name] for name in ("inputs", "width", "batch_size")),
            f"{1000 * ours:.1f} ({compiling:.1f} s)",
            f"{1000 * bare:.1f}",
            f"{ours / bare:.2f}",
        ]

    header = ("inputs", "width", "batch", "our step, ms (compiling)", "bare products, ms",
              "ours ÷ bare")  # fmt: skip
    return [
        "Loss, gradient and Adam update of one RNS layer with its head, at the default batch size: "
        "the best of several rounds. The bare products are float32 and have the layer's "
        "multiply-adds, with their operands already laid out.",
        table(header, map(row, records)),
    ]
