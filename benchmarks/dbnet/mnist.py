"""MNIST on bits: the paper's net, and two of ours."""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import jax
import numpy as np

import dbnets

from ..runner import Case, Record, table
from .digits import digit_scores, read_digits
from .mnist_recipes import PIXELS, RECIPES, trained
from .reporting import changed_note, timed
from .sizes import as_model, head_gates, logic_gates, stored_bits
from .training import cache_folder

NEEDS_DATA = True
_EPOCHS_PER_CASE = 100
_PAPER_KB = 13.23
_TITLES = {
    "paper": "the paper's net, as it configures it",
    "patches": "ours: two `AtLeast` layers over patches",
    "clauses": "ours: one layer of `Clauses`, with learned wiring",
}
PUBLISHED = (
    ("∂𝔹 net, published", 1000, "94.0", _PAPER_KB, "", "", ""),
    ("Tsetlin machine, published", "", "98.2", "", "", "", ""),
    ("best logic net with learned wiring, published", "", "98.45", "", "8,000", "", ""),
)


def cases(data: Path) -> Iterator[Case]:
    for name in ("patches", "clauses", "paper"):
        last = RECIPES[name].epochs
        for epochs in (*range(_EPOCHS_PER_CASE, last, _EPOCHS_PER_CASE), last):
            yield f"{name}/{epochs}", partial(_measure, data, name, epochs)


def _measure(data: Path, name: str, epochs: int) -> Record:
    recipe, folder = RECIPES[name], cache_folder(f"dbnet-mnist-{name}")
    if epochs <= _EPOCHS_PER_CASE:
        shutil.rmtree(folder, ignore_errors=True)  # so that all the training is timed
    training, test = read_digits(data, "train"), read_digits(data, "test")
    record = timed(lambda: {"variables": trained(name, training, epochs, folder).state.params})
    variables = record.pop("variables")
    accuracy, changed = digit_scores(recipe, variables, test)

    model = as_model(recipe.net, variables, PIXELS, recipe.log_odds)
    hard = jax.jit(partial(dbnets.apply_hard, recipe.net))
    votes = np.concatenate([hard(variables, rows) for rows in np.array_split(test.x, 20)])
    return record | {
        "recipe": name,
        "epochs": epochs,
        "accuracy": accuracy,
        "changed": changed,
        "circuit_changed": int((model.points(test.x) != votes).any(axis=1).sum()),
        "bits": stored_bits(recipe.net, variables),
        "logic_gates": logic_gates(model.circuit),
        "head_gates": head_gates(model),
    }


def section(records: list[Record]) -> str:
    last = {record["recipe"]: record for record in sorted(records, key=lambda r: r["epochs"])}

    def minutes(name: str, key: str) -> float:
        return sum(record[key] for record in records if record["recipe"] == name) / 60

    rows = [
        (
            title,
            last[name]["epochs"],
            f"{last[name]['accuracy']:.2f}",
            f"{last[name]['bits'] / 8000:.2f}",
            f"{last[name]['logic_gates']:,}",
            f"{last[name]['head_gates']:,}",
            f"{minutes(name, 'wall_s'):.1f} ({minutes(name, 'cpu_s'):.1f})",
        )
        for name, title in _TITLES.items()
        if name in last
    ]
    header = ("net", "epochs", "accuracy", "kB", "gates: logic", "gates: votes", "minutes (CPU)")
    differing = sum(record["circuit_changed"] for record in records)
    return "\n\n".join(
        [
            "## ∂𝔹 nets: MNIST",
            "Test accuracy of the hard net after its last epoch, from one seed, on the official "
            "split. Our nets train on images shifted by up to one pixel, and their settings were "
            "chosen on the last 10,000 training images. kB counts the hard weights. Gates have two "
            "inputs and are counted on the simplified circuit, with shared weights unrolled, free "
            "negation and 5 gates to a full adder: first the logic, then the adders and "
            "comparisons that turn its votes into a class. Minutes include compilation. The "
            "paper's net scores each distinct run of 16 pixels once per step, which changes "
            "neither its loss nor its gradient.",
            table(header, [*rows, *PUBLISHED]),
            f"{changed_note(records)} The circuits' points differed from the hard nets' votes on "
            f"{differing:,} test images.",
        ]
    )
