"""The suite "gates": two-input gates on MNIST, beside torchlogix."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import jax
import numpy as np

import dbnets
import train

from ..data import image_split
from ..dbnet.training import Recipe, scores
from ..runner import Case, Record, table

NEEDS_DATA = True
GATES, _BATCH_SIZE, _GREY = 4000, 100, 63
# Each has two layers' numbers of candidates, where 0 is fixed wiring, its rate and its epochs.
_PEERS = {
    "fixed wiring": ((0, 0), 0.6, 20),
    "8 candidates in the first layer": ((8, 0), 0.3, 6),
    "16 candidates": ((16, 16), 0.3, 2),
}
# Each has its layers' widths, its number of candidates and its epochs.
_OURS = {
    "fixed wiring": ([GATES // 2] * 2, 1, 10),
    **{f"48 candidates/{epochs}": ([GATES], 48, epochs) for epochs in (1, 2, 4)},
}


def cases(data: Path) -> Iterator[Case]:
    for name, peer in _PEERS.items():
        yield f"torchlogix/{name}", partial(_torchlogix, data, *peer)
    for name, ours in _OURS.items():
        yield f"dbnets/{name}", partial(_ours, data, *ours)


def _bits(data: Path) -> dict[str, Any]:
    x, y, x_test, y_test = image_split(data, "mnist")
    return {"x": x > _GREY, "y": y.astype(int), "x_test": x_test > _GREY, "y_test": y_test}


def _ours(data: Path, widths: list[int], choices: int, epochs: int) -> Record:
    x, y, x_test, y_test = _bits(data).values()
    jax.clear_caches()
    net = dbnets.gate_net(widths, 10, choices=choices, initializer=dbnets.uniform(0.35, 0.65))
    recipe = Recipe(
        net=net, epochs=epochs, batch_size=_BATCH_SIZE, learning_rate=0.05, ours=True, log_odds=0.2
    )
    began = time.process_time()
    result = train.run(recipe.algorithm(len(x)), (x, y), epochs=epochs, batch_size=_BATCH_SIZE)
    variables = jax.block_until_ready(result.state.params)
    seconds = time.process_time() - began
    accuracy = float(scores(net, variables, x_test, y_test)[0])
    return {"accuracy": round(accuracy, 2), "cpu_s": round(seconds, 1), "epochs": epochs}


def _torchlogix(data: Path, candidates: tuple[int, ...], rate: float, epochs: int) -> Record:
    """`TORCHLOGIX_PYTHON` may name the Python of another environment, which has torchlogix."""
    layers: list[dict[str, Any]] = []
    for count in candidates:
        wiring = {"connections": "learnable", "connections_kwargs": {"num_candidates": count}}
        tables = {"parametrization": "light", "parametrization_kwargs": {"weight_init": "random"}}
        layers.append({**tables, **(wiring if count else {})})
    settings = {"widths": [GATES // 2] * 2, "layers": layers, "tau": 4, "learning_rate": rate}
    settings |= {"epochs": epochs, "batch_size": _BATCH_SIZE}
    python = os.environ.get("TORCHLOGIX_PYTHON", sys.executable)
    with TemporaryDirectory() as folder:
        np.savez(path := Path(folder, "bits.npz"), **_bits(data))
        worker = Path(__file__).with_name("torchlogix_worker.py")
        output = subprocess.check_output([python, worker, path, json.dumps(settings)])
    return json.loads(output) | {"epochs": epochs}


def section(records: list[Record]) -> str:
    ours = [r for r in records if r["case"].startswith("dbnets")]
    rows = []
    for record in sorted(records, key=lambda r: r in ours):
        ratio = ""
        if ours and record not in ours:
            times = [r["cpu_s"] for r in ours if r["accuracy"] >= record["accuracy"]]
            share = min(times, default=np.inf) / record["cpu_s"]
            ratio = f"{share:.2f}"
        figures = record["epochs"], f"{record['accuracy']:.2f}", record["cpu_s"]
        rows.append([*record["case"].split("/")[:2], *figures, ratio])
    header = ["library", "wiring", "epochs", "accuracy, %", "CPU s", "our time to reach it ÷ this"]
    return "\n\n".join(
        [
            "## Two-input gates beside torchlogix",
            f"MNIST at one bit a pixel, {GATES:,} gates, one seed and one thread. The accuracy is "
            "the discrete circuit's, and our time includes compiling. torchlogix has the best of "
            "27 settings of its parametrization, start, rate, temperature, depth and wiring, for "
            "each of three costs of wiring. Those were tried for 200 steps, and like ours were "
            "judged on held-out training images. It may be in "
            "another environment, whose Python `TORCHLOGIX_PYTHON` names.",
            table(header, rows),
        ]
    )
