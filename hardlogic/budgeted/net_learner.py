"""Nets under votes, as wide as the budget allows. This imports JAX."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax

import dbnets

from .. import train
from ..export.hardware.luts import LUT_INPUTS
from ..learn.data.bins import bin_columns, sample_rows
from ..learn.data.dataset import Dataset
from ..learn.networks.inputs import network_inputs
from ..learn.networks.training import run_training
from ..model.circuit import Builder
from ..model.lowering import lower_onto
from ..model.plain import PlainModel
from ..nets.dbnet import lower_dbnet
from .augmentation import shifted, warped
from .candidates import Candidate, Task, constant_model, model_of_votes, with_fitted_scale
from .images import Image
from .threshold_net import SMALLEST_SIDE, n_voters, threshold_net
from .widths import trimmed, widest

# A table's AND nodes double with each input, so under a limit on those, narrow tables do better.
_FAN_IN_FOR_ANDS = 4
# The inputs among which each pin chooses. On images it gets more, up to so many for all pins.
_CHOICES, _ALL_CHOICES = 48, 400_000
_CONDITIONS, _MOST_THRESHOLDS, _THRESHOLDS_PER_PIXEL = 2400, 32, 3
# A layer of lookups has at most one gate for so many rows.
_ROWS_PER_GATE, _FEWEST_PER_CLASS, _MOST_GATES = 10, 16, 6000
# A convolution's circuit grows with the image, and with more gates than this it is too large.
_MOST_VOTERS = 5000
_FEWEST_STEPS, _FEWEST_BATCHES, _SMALLEST_BATCH = 1000, 100, 32
# In log-odds: the handicap of the right class in the loss.
_MARGIN = 2.0
# The rows for each lookup at which half of the images are moved. Wider nets need more variety.
_ROWS_AT_HALF = 50


class _Recipe(NamedTuple):
    """How a net is made and trained.

    Attributes:
        net: From the number of its inputs.
        log_odds: What a vote is worth in the loss.
        thresholds: For the pixels of these rows, at most so many.
        moves: A random change to images, and the share of them that get it in each epoch.
    """

    name: str
    net: Callable[[int], nn.Sequential]
    log_odds: float
    learning_rate: float
    epochs: int
    largest_batch: int
    thresholds: Callable[[Image, Dataset, int], list[float]]
    moves: tuple[Callable[[jax.Array, jax.Array], jax.Array], float]


class _Inputs(NamedTuple):
    """`encode` turns a batch of `rows` into the bits of the `literals`, with a key for training."""

    literals: list[int]
    rows: np.ndarray
    encode: Callable[[jax.Array, jax.Array], jax.Array]


def learn_nets(task: Task) -> Iterator[Candidate]:
    """Convolutions for images without a budget, and otherwise one layer of lookups."""
    if recipe := _convolutions(task) or _lookups(task):
        model = with_fitted_scale(_trained(task, recipe, 1, task.training), task.validation)
        yield Candidate(recipe.name, model, partial(_trained, task, recipe, model.scale))


def _convolutions(task: Task) -> _Recipe | None:
    if task.budget.is_limited or not task.image or min(task.image.shape[:2]) < SMALLEST_SIDE:
        return None
    if (voters := n_voters(*task.image.shape[:2])) > _MOST_VOTERS:
        return None
    net = threshold_net(len(task.training.classes))
    return _Recipe(
        name="convolutions",
        net=lambda _: net,
        log_odds=1.6 / math.sqrt(voters),
        learning_rate=0.02,
        epochs=30,
        largest_batch=100,
        thresholds=_even_thresholds,
        moves=(warped, 1.0),
    )


def _even_thresholds(image: Image, data: Dataset, most: int) -> list[float]:
    """A warp blurs an image, and so changes its bits the most at a threshold near either end."""
    return image.thresholds(data, len(image.best_thresholds(data, most)))


def _lookups(task: Task) -> _Recipe | None:
    data, n_classes = task.training, len(task.training.classes)
    fan_in = _FAN_IN_FOR_ANDS if task.budget.max_ands else LUT_INPUTS
    most = max(_FEWEST_PER_CLASS, min(_MOST_GATES, data.n_rows // _ROWS_PER_GATE) // n_classes)
    if not (each := widest(data, task.budget, fan_in, most)):
        return None
    width = n_classes * each

    def net(n_inputs: int) -> nn.Sequential:
        choices = _CHOICES
        if task.image:
            per_pixel = n_inputs // len(task.image.names)
            choices = max(per_pixel * _CHOICES, _ALL_CHOICES // (width * fan_in))
        lookups = dbnets.Lookup(width, min(fan_in, n_inputs), choices)
        flatten = dbnets.Reshape(axes=3 if task.image else 1)
        return nn.Sequential([flatten, lookups, dbnets.Votes(n_classes)])

    return _Recipe(
        name="lookups",
        net=net,
        log_odds=9 / each**0.75 if task.image else 2.5 / math.sqrt(each),
        learning_rate=0.03 if task.image else 0.07,
        epochs=60,
        largest_batch=500,
        thresholds=Image.best_thresholds,
        moves=(shifted, width / (width + data.n_rows / _ROWS_AT_HALF)),
    )


def _trained(task: Task, recipe: _Recipe, scale: float, data: Dataset) -> PlainModel:
    data, builder = sample_rows(data, task.options.seed), Builder(data.columns)
    inputs = (
        _of_images(task.image, recipe, data, builder) if task.image else _of_table(data, builder)
    )
    if not inputs.literals:
        return constant_model(data)
    net = recipe.net(len(inputs.literals))
    batch_size = np.clip(data.n_rows // _FEWEST_BATCHES, _SMALLEST_BATCH, recipe.largest_batch)
    batch_size = min(data.n_rows, int(batch_size))
    steps = data.n_rows // batch_size
    epochs = task.epochs or max(recipe.epochs, _FEWEST_STEPS // steps)
    result = run_training(
        _algorithm(net, inputs.encode, recipe, epochs * steps),
        (inputs.rows, data.labels, (data.weights / data.weights.mean()).astype(np.float32)),
        task.options,
        "net",
        epochs=epochs,
        batch_size=batch_size,
        seed=task.options.seed,
    )
    shape = jax.eval_shape(inputs.encode, jax.random.key(0), inputs.rows[:1]).shape[1:]
    lowered = lower_dbnet(net, jax.device_get(result.state.params), shape)
    model = model_of_votes(data, lower_onto(builder, inputs.literals, lowered.gates), lowered.head)
    return trimmed(replace(model, scale=scale), task.budget, data)


def _of_table(data: Dataset, builder: Builder) -> _Inputs:
    per_number = int(np.clip(_CONDITIONS // len(data.values), 1, _MOST_THRESHOLDS))
    conditions = network_inputs(data, bin_columns(data), per_number)
    literals = list(map(builder.condition, conditions))
    bits = builder.finish(literals).truth(data.values, data.n_rows)
    return _Inputs(literals, np.ascontiguousarray(bits.T), lambda key, rows: rows)


def _of_images(image: Image, recipe: _Recipe, data: Dataset, builder: Builder) -> _Inputs:
    thresholds, (move, share) = recipe.thresholds(image, data, _THRESHOLDS_PER_PIXEL), recipe.moves

    def encode(key: jax.Array, images: jax.Array) -> jax.Array:
        which, how = jax.random.split(key)
        is_moved = jax.random.bernoulli(which, share, (len(images), 1, 1, 1))
        images = jnp.where(is_moved, move(how, images), images)
        bits = images[..., None] > np.array(thresholds, np.float32)
        return bits.reshape(*images.shape[:3], -1)

    return _Inputs(image.literals(builder, thresholds), image.pixels(data), encode)


def _algorithm(
    net: nn.Module, encode: Callable[..., jax.Array], recipe: _Recipe, steps: int
) -> train.Algorithm:
    def loss(variables: Any, key: jax.Array, batch: Any, hyper: Any) -> tuple[Any, ...]:
        rows, labels, weights = batch
        votes, statistics = net.apply(variables, encode(key, rows), mutable="batch_stats")
        logits = recipe.log_odds * votes - _MARGIN * jax.nn.one_hot(labels, votes.shape[-1])
        losses = optax.softmax_cross_entropy_with_integer_labels(logits, labels)
        return jnp.mean(weights * losses), {}, statistics

    adam = optax.adam(optax.cosine_decay_schedule(recipe.learning_rate, steps))
    return train.from_optax(
        lambda key, batch: net.init(key, encode(key, batch[0])),
        loss,
        optax.chain(adam, dbnets.stay_in_range()),
    )
