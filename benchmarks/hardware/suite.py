"""The MNIST net of clauses as Verilog, and the heart model on a microcontroller."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from hardlogic import RuleClassifier
from hardlogic.export.hardware.design import Design

from ..dbnet.digits import read_digits
from ..dbnet.mnist_recipes import small_mnist_model
from ..runner import Case, Record, table
from ..versions import ROOT
from . import avr
from .tools import SCRIPT, count_luts, count_wrong

NEEDS_DATA = True


def cases(data: Path) -> Iterator[Case]:
    yield "mnist/combinational", partial(_mnist, data, pipelined=False)
    yield "mnist/pipelined", partial(_mnist, data, pipelined=True)
    yield "heart", _heart


def _mnist(data: Path, pipelined: bool) -> Record:
    model, test = small_mnist_model(data), read_digits(data, "test")
    stages = Design(model, "conditions", None, 0).stages_needed * pipelined
    return count_luts(model, pipeline=stages)._asdict() | {
        "stages": stages,
        "accuracy": round(100 * float(np.mean(model.predict(test.x) == test.labels)), 2),
        "wrong": count_wrong(model, test.x, pipeline=stages),
    }


def _heart() -> Record:
    rows = ROOT / "examples" / "heart.csv"
    model = RuleClassifier().fit(rows, "class").model_
    positions, points = avr.simulate(model, rows)
    wrong = np.array(model.classes)[positions] != model.predict(rows)
    wrong |= points[:, 0] != model.points(rows)
    sizes = {"rules": model.n_rules, "bytes": avr.flash_bytes(model), "rows": len(wrong)}
    return sizes | {"wrong": int(wrong.sum())}


def section(records: list[Record]) -> str:
    parts = ["## Hardware"]
    if nets := [record for record in records if "luts" in record]:
        header = ("stages", "LUTs", "LUTs deep", "flip-flops", "unlike `predict`")
        parts += [
            f"The net of `Clauses` from the MNIST table ({nets[0]['accuracy']:.2f}%) as Verilog, "
            f"from conditions to the prediction. yosys counts with `{SCRIPT}`. Icarus Verilog "
            "checks the class and the points on the 10,000 test images.",
            table(header, map(_net_row, nets)),
        ]
    for chip in (record for record in records if "bytes" in record):
        parts.append(
            f"The default model of `examples/heart.csv` has {chip['rules']} rules. With integer "
            f"inputs, a whole program for an ATmega328P takes {chip['bytes']} bytes of flash "
            f"(`avr-gcc -Os`). In simavr it differs from `predict` on {chip['wrong']} of "
            f"{chip['rows']} rows."
        )
    return "\n\n".join(parts)


def _net_row(net: Record) -> list[str]:
    return [f"{net[key]:,}" for key in ("stages", "luts", "depth", "flip_flops", "wrong")]
