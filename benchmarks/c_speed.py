"""The C export of an MNIST circuit, from packed bits, on one core."""

import ctypes
import subprocess
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np

from hardlogic.export.netlist import synthesise

from .dbnet.digits import read_digits
from .dbnet.mnist_recipes import small_mnist_model
from .runner import Case, Record, table, verdict

NEEDS_DATA = True
_FLAGS = ("-O2", "-O2 -march=native")
_BLOCKS = 19
_LOOP = """
void all_blocks(const uint64_t *in, uint64_t *out, int blocks) {
    for (int b = 0; b < blocks; b++)
        hardlogic_predict_packed(
            in + 8 * HARDLOGIC_CONDITIONS * b, out + 8 * HARDLOGIC_CLASS_BITS * b);
}
"""


def cases(data: Path) -> Iterator[Case]:
    for flags in _FLAGS:
        yield flags, partial(_measure, data, flags)


def _measure(data: Path, flags: str) -> Record:
    model, x = small_mnist_model(data), read_digits(data, "test").x[: 512 * _BLOCKS]
    bits = model.circuit.conditions().evaluate(x).reshape(_BLOCKS, 512, -1).swapaxes(1, 2)
    packed = np.ascontiguousarray(np.packbits(bits, axis=-1, bitorder="little"))
    classes, times = np.zeros((_BLOCKS, 4, 64), np.uint8), []
    with TemporaryDirectory() as folder:
        Path(folder, "m.c").write_text(str(model.export("c")) + _LOOP)
        command = ["cc", *flags.split(), "-shared", "-fPIC", "m.c", "-o", "m.so"]
        subprocess.run(command, cwd=folder, check=True)
        run = ctypes.CDLL(f"{folder}/m.so").all_blocks
        for _ in range(301):
            start = time.perf_counter()
            run(ctypes.c_void_p(packed.ctypes.data), ctypes.c_void_p(classes.ctypes.data), _BLOCKS)
            times.append(time.perf_counter() - start)
    found = np.unpackbits(classes, axis=-1, bitorder="little").swapaxes(1, 2) @ 2 ** np.arange(4)
    net, prediction, _ = synthesise(model, xor=True)
    return {
        "gates": len(net.needed(prediction)),
        "per_second": len(x) / median(times),
        "wrong": int(np.sum(found.ravel() != model.predict(x))),
    }


def section(records: list[Record]) -> str:
    rows = [
        (
            f"`cc {r['case']}`",
            f"{r['gates']:,}",
            f"{r['per_second'] / 1e6:.1f}",
            r["wrong"],
            verdict(r["per_second"] >= 5e6 and not r["wrong"]),
        )
        for r in records
    ]
    header = (
        "compiler",
        "two-input gates",
        "million images a second",
        "unlike `predict`",
        "at least 5",
    )
    return "\n\n".join(
        [
            "## The C export on MNIST",
            f"The net of `Clauses` from the MNIST table, on {512 * _BLOCKS:,} test images as "
            "packed bits, from conditions to the class. It is the median of 301 passes on one "
            "core.",
            table(header, rows),
        ]
    )
