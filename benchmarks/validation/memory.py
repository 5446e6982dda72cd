"""The commands' time and peak memory on a large Parquet file."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from hardlogic import Model

from ..processes import usage
from ..runner import Record

_PART, _COLUMNS, _RULES = 10**5, 10, 30
_DECISIONS = {
    "two": 'two: "b" if points > 0, else "a"',
    "three": 'three: most points of "a", "b", "c"',
    "number": "number: points / scale",
}


def _part(seed: int) -> pa.Table:
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(_COLUMNS, _PART)).round(2)
    y, row = x[0] + x[1] + rng.logistic(size=_PART), seed * _PART + np.arange(_PART)
    classes = {"two": (y > 0) * 1, "three": np.digitize(y, [-1, 1])}
    return pa.table(
        {f"x{at}": column for at, column in enumerate(x)}
        | {name: np.array(["a", "b", "c"])[codes] for name, codes in classes.items()}
        | {"number": y, "customer": row * 7919 % 5_000_000, "region": row % 20}
    )


def _model(target: str, graded: bool, seed: int) -> Model:
    """Random rules, whose points are large so that nearly every row has a score of its own."""
    rng = np.random.default_rng(seed)
    lines = ["hardlogic 1", f"predict {_DECISIONS[target]}", "scale 100000"]
    for at in range(_RULES):
        name, cut, points = f"x{at % _COLUMNS}", round(rng.normal(), 2), rng.integers(-50000, 50000)
        rule = f"ramp({name}, {cut - 1:.2f}, {cut + 1:.2f})" if graded else f"{name} > {cut}"
        lines.append(rule + f' -> "{"abc"[at % 3]}"' * (target == "three") + f" {points:+}")
    lines += ['base -> "a" +0' if target == "three" else "base 0"]
    lines += [f"column x{at}: number" for at in range(_COLUMNS)]
    return Model.from_text("\n".join(lines))


def measure(command: str, target: str, graded: bool, rows: int) -> Record:
    with TemporaryDirectory() as folder:
        with parquet.ParquetWriter(f"{folder}/t", _part(0).schema) as file:
            for seed in range(rows // _PART):
                file.write_table(_part(seed))
        for seed, name in enumerate("ab"):
            _model(target, graded, seed).refit(_part(0)[:5000]).save(Path(folder, name))
        return usage(folder, sys.executable, "-m", "hardlogic", *command.split())
