"""The paper's two toy problems: when to wear a coat."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import flax.linen as nn
import jax
import numpy as np

import dbnets
import hardlogic
import train

from ..runner import Case, Record, table
from . import nets
from .training import Recipe, scores

NEEDS_DATA = False
_SEEDS, _EPOCHS = 100, 1000


class Toy(NamedTuple):
    names: list[str]
    x: np.ndarray
    labels: np.ndarray
    width: int


_WEATHER = np.hstack([np.repeat(np.eye(4), 2, axis=0), np.tile([[0], [1]], (4, 1))]).astype(bool)
TOYS = {
    "toy 1": Toy(["outside"], np.array([[False], [True]]), np.array([0, 1]), width=2),
    "toy 2": Toy(
        ["very-cold", "cold", "warm", "very-warm", "outside"],
        _WEATHER,
        (_WEATHER[:, 0] | _WEATHER[:, 1] | (_WEATHER[:, 3] & _WEATHER[:, 4])).astype(int),
        width=8,
    ),
}


def recipes(toy: Toy) -> dict[str, Recipe]:
    paper = Recipe(net=nets.toy(toy.width), epochs=_EPOCHS, batch_size=len(toy.x))
    clauses = nn.Sequential([dbnets.Clauses(8), dbnets.WeightedVotes(2, most=3)])
    return {"paper": paper, "ours": replace(paper, net=clauses, ours=True, literal_cost=0.01)}


def cases(data: Path) -> Iterator[Case]:
    for name, toy in TOYS.items():
        for recipe in recipes(toy):
            yield f"{name}/{recipe}", partial(measure, name, recipe, _SEEDS)


def measure(name: str, recipe_name: str, seeds: int) -> Record:
    toy = TOYS[name]
    recipe, rows = recipes(toy)[recipe_name], (toy.x, toy.labels)
    result = train.run(
        recipe.algorithm(len(toy.x)),
        rows,
        epochs=recipe.epochs,
        seed=np.arange(seeds),
        validation=rows,
        evaluate=lambda state, rows: {"accuracy": scores(recipe.net, state.params, *rows)[0]},
        monitor="val_accuracy",
        maximize=True,
    )
    state = result.state if recipe.ours else result.best_state

    def program(member: int) -> hardlogic.Circuit:
        variables: Any = jax.tree.map(lambda leaf: leaf[member], state.params)
        return hardlogic.lower(dbnets.to_gates(recipe.net, variables, len(toy.names)), toy.names)

    programs = [program(member) for member in range(seeds)]
    right = [(each.evaluate(toy.x).argmax(axis=1) == toy.labels).all() for each in programs]
    return {
        "toy": name,
        "recipe": recipe_name,
        "seeds": seeds,
        "right": int(sum(right)),
        "median_epochs": float(np.median(result.best_epoch)),
        "program": str(programs[int(np.argmax(right))]),
    }


def section(records: list[Record]) -> str:
    rows = [
        (
            r["toy"],
            r["recipe"],
            f"{r['right']} of {r['seeds']}",
            f"{r['median_epochs']:.0f}",
        )
        for r in records
    ]
    programs = {f"{r['toy']}, {r['recipe']}": r["program"] for r in records}
    return "\n\n".join(
        [
            "## ∂𝔹 nets: the toy problems",
            f"Each seed trains on all rows for {_EPOCHS:,} epochs. The paper's net keeps the first "
            "weights that get the most rows right. Our recipe, eight `Clauses` with a cost for "
            "each literal, keeps the last. What is checked is the printed program.",
            table(("problem", "recipe", "right on every row", "best epoch, median"), rows),
            "The first right programs, each ending with a line for a t-shirt and one for a coat:",
            *(f"```text\n# {toy}\n{program}\n```" for toy, program in programs.items()),
        ]
    )
