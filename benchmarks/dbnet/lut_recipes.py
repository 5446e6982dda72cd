"""Nets of lookup tables for images, each with the target that it is made for."""

from dataclasses import dataclass
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np

import dbnets
import hardlogic
import train

from .digits import shifted
from .training import Recipe

_SIDE = 28


@dataclass(frozen=True, kw_only=True)
class ImageRecipe(Recipe):
    """A net that reads a bit for each pixel and threshold, `(28, 28, thresholds)`.

    Attributes:
        images: The data set.
        thresholds: Grey levels, from 0 to 255.
        shift_share: The share of training images that are moved by up to one pixel.
    """

    images: str
    thresholds: tuple[int, ...]
    shift_share: float
    ours: bool = True
    batch_size: int = 500
    learning_rate: float = 0.07
    margin: float = 2.0

    def bits(self, grey: Any) -> Any:
        return grey.reshape(-1, _SIDE, _SIDE, 1) > np.array(self.thresholds, np.uint8)

    def algorithm(self, rows: int) -> train.Algorithm:
        def loss(variables: Any, key: jax.Array, batch: Any, hyper: Any) -> jax.Array:
            (grey, labels), (which, where, key) = batch, jax.random.split(key, 3)
            moves = jax.random.bernoulli(which, self.shift_share, (len(grey), 1))
            x = self.bits(jnp.where(moves, shifted(where, grey), grey))
            return self.loss(variables, key, x, labels)

        return train.from_optax(
            lambda key, batch: self.net.init(key, self.bits(batch[0])), loss, self.optimizer(rows)
        )

    def model(self, variables: Any) -> hardlogic.Model:
        """Over the grey levels of the pixels, in row-major order."""
        shape = (_SIDE, _SIDE, len(self.thresholds))
        return hardlogic.to_model(
            self.net, variables, _SIDE**2, thresholds=self.thresholds, shape=shape
        )


def _lookups(width: int) -> nn.Sequential:
    return nn.Sequential([dbnets.Reshape(axes=3), *dbnets.lookup_net(width, 10).layers])


RECIPES = {
    "fashion": ImageRecipe(
        images="fashion",
        net=_lookups(10_000),
        thresholds=(8, 40, 90, 150, 205),
        epochs=40,
        batch_size=250,
        shift_share=0.3,
        log_odds=0.05,
    ),
}
