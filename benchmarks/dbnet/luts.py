"""From images to Verilog: each recipe's accuracy, its LUTs, and a simulation of its circuit."""

import shutil
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import jax
import numpy as np

import dbnets
import train

from ..data import Split, available, image_split
from ..hardware.tools import count_wrong
from ..runner import Case, Record, table
from .digits import Digits, digit_scores
from .lut_recipes import RECIPES, ImageRecipe
from .reporting import changed_note, timed
from .training import cache_folder

NEEDS_DATA = True
_EPOCHS_PER_CASE, _VALIDATION_ROWS = 20, 10_000


def cases(data: Path) -> Iterator[Case]:
    for name, recipe in RECIPES.items():
        if available(data, recipe.images):
            for epochs in (
                *range(_EPOCHS_PER_CASE, recipe.epochs, _EPOCHS_PER_CASE),
                recipe.epochs,
            ):
                yield f"{name}/train/{epochs}", partial(_train_more, data, name, epochs)
            for step in (_accuracy, _simulation, _size):
                yield f"{name}/{step.__name__[1:]}", partial(_of_trained, step, data, name)


def validation_accuracy(data: Path, recipe: ImageRecipe) -> float:
    """For choosing settings: train without the last training images, and score on those."""
    x, y, *_ = image_split(data, recipe.images)
    kept = len(x) - _VALIDATION_ROWS
    variables = _run(recipe, x[:kept], y[:kept], recipe.epochs).state.params
    return digit_scores(recipe, variables, Digits(recipe.bits(x[kept:]), y[kept:]))[0]


def _run(recipe: ImageRecipe, x: Any, y: Any, epochs: int, **options: Any) -> train.Result:
    algorithm = recipe.algorithm(len(x))
    return train.run(algorithm, (x, y), epochs=epochs, batch_size=recipe.batch_size, **options)


def _resumed(data: Path, name: str, epochs: int) -> train.Result:
    recipe = RECIPES[name]
    x, y, *_ = image_split(data, recipe.images)
    return _run(recipe, x, y, epochs, checkpoint=_folder(name), checkpoint_every=_EPOCHS_PER_CASE)


def _folder(name: str) -> Path:
    return cache_folder(f"dbnet-luts-{name}")


def _train_more(data: Path, name: str, epochs: int) -> Record:
    if epochs <= _EPOCHS_PER_CASE:
        shutil.rmtree(_folder(name), ignore_errors=True)  # so that all the training is timed
    return timed(lambda: {"recipe": name, "epochs": int(_resumed(data, name, epochs).epochs)})


def _of_trained(step: Callable[..., Record], data: Path, name: str) -> Record:
    recipe = RECIPES[name]
    variables = _resumed(data, name, recipe.epochs).state.params
    return {"recipe": name} | step(recipe, variables, image_split(data, recipe.images))


def _accuracy(recipe: ImageRecipe, variables: Any, split: Split) -> Record:
    test = Digits(recipe.bits(split.x_test), split.y_test)
    return dict(zip(("accuracy", "changed"), digit_scores(recipe, variables, test), strict=True))


def _size(recipe: ImageRecipe, variables: Any, split: Split) -> Record:
    estimate = dbnets.lut_cost(recipe.net, variables, recipe.bits(split.x[:1]).shape[1:])
    return {"estimate": round(float(estimate))}


def _simulation(recipe: ImageRecipe, variables: Any, split: Split) -> Record:
    model, hard = recipe.model(variables), jax.jit(partial(dbnets.apply_hard, recipe.net))
    votes = [hard(variables, recipe.bits(rows)) for rows in np.array_split(split.x_test, 20)]
    # The test bench compares the Verilog with the model, which must in turn agree with the net.
    unlike_net = (model.points(split.x_test) != np.concatenate(votes)).any(axis=1).sum()
    return {"unlike": int(unlike_net) + count_wrong(model, split.x_test)}


def section(records: list[Record]) -> str:
    rows = []
    for name in RECIPES:
        own = [record for record in records if record["recipe"] == name]
        found = {key: value for record in own for key, value in record.items()}
        if "accuracy" not in found:
            continue
        wall, cpu = (sum(record.get(key, 0) for record in own) / 60 for key in ("wall_s", "cpu_s"))
        counts = (
            f"{found[key]:,}" if key in found else "not run" for key in ("estimate", "unlike")
        )
        rows.append((name, f"{found['accuracy']:.2f}", *counts, f"{wall:.1f} ({cpu:.1f})"))
    header = ("net", "accuracy", "`lut_cost`", "unlike", "minutes (CPU)")
    return "\n\n".join(
        [
            "## ∂𝔹 nets: a wide net of lookups, from images to Verilog",
            "Test accuracy of the hard net after its last epoch, from one seed, on the official "
            "split. Settings were chosen on the last 10,000 training images. `lut_cost` estimates "
            "the six-input LUTs from the pixels' bits to the prediction. "
            "*Unlike* counts the test images on which the Verilog, simulated by Icarus, and the "
            "net differ.",
            table(header, rows),
            changed_note([record for record in records if "changed" in record]),
        ]
    )
