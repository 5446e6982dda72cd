"""The MNIST nets, and their training, which resumes from checkpoints."""

from pathlib import Path
from typing import Any

import flax.linen as nn
import jax

import dbnets
import hardlogic
import train

from . import distinct_runs, nets
from .digits import Digits, read_digits, with_shifts
from .sizes import as_model
from .training import Recipe, cache_folder

PIXELS = [f"p{index}" for index in range(784)]

RECIPES = {
    "paper": Recipe(net=nets.mnist(), epochs=1000, batch_size=6000),
    "patches": Recipe(
        net=nn.Sequential(
            [dbnets.Reshape((28, 28, 1), axes=1), *dbnets.threshold_net(32, 64, 10).layers]
        ),
        epochs=30,
        batch_size=100,
        ours=True,
        log_odds=0.03,
    ),
    "clauses": Recipe(
        net=dbnets.clause_net(1000, 10),
        epochs=40,
        batch_size=250,
        ours=True,
        log_odds=0.3,
        literal_cost=3e-5,
    ),
}


def trained(name: str, digits: Digits, epochs: int, checkpoint: Path) -> train.Result:
    """The run of a recipe after this many of its epochs."""
    recipe = RECIPES[name]
    algorithm, data = (
        (with_shifts(recipe, len(digits.x)), digits) if recipe.ours else _tabulated(recipe, digits)
    )
    return train.run(
        algorithm,
        data,
        epochs=epochs,
        batch_size=recipe.batch_size,
        checkpoint=checkpoint,
        checkpoint_every=10,
    )


def _tabulated(recipe: Recipe, digits: Digits) -> tuple[train.Algorithm, Any]:
    table, positions = distinct_runs.tabulate(digits.x, group=16)

    def loss(variables: Any, key: jax.Array, batch: Any, hyper: Any) -> jax.Array:
        votes = distinct_runs.votes(recipe.net, variables, table, batch[0])
        return dbnets.cross_entropy(votes, batch[1])

    algorithm = train.from_optax(
        lambda key, batch: recipe.net.init(key, digits.x[:1]),
        loss,
        recipe.optimizer(len(positions)),
    )
    return algorithm, (positions, digits.labels)


def small_mnist_model(data: Path) -> hardlogic.Model:
    """The net of clauses, over the Boolean columns `PIXELS`. Trained once, then cached."""
    recipe, digits = RECIPES["clauses"], read_digits(data, "train")
    result = trained("clauses", digits, recipe.epochs, cache_folder("dbnet-mnist-clauses"))
    return as_model(recipe.net, result.state.params, PIXELS, recipe.log_odds)
