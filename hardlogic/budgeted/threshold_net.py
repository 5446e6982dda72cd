"""A net for images at any size: two convolutions of threshold gates with small whole weights."""

import flax.linen as nn
import jax
import jax.numpy as jnp

import dbnets

# Each convolution's gates for a window, and the window's side. Both have a stride of 2.
_STAGES = (32, 6), (96, 4)
SMALLEST_SIDE = 12
_LARGEST_WEIGHT, _LARGEST_VOTE = 3, 7
# In standard deviations of a sum: the range of its threshold, and the width of the soft step.
_RANGE, _SOFTNESS = 6, 0.4
_MOMENTUM = 0.98


class _Exceeds(nn.Module):
    """Whether each whole sum exceeds a trained threshold, which is measured from the sum's mean.

    That is batch normalisation, without which such gates learn far more slowly. Once training has
    ended, the running statistics make each threshold a fixed number.
    """

    @nn.compact
    def __call__(self, sums: jax.Array) -> jax.Array:
        shape = sums.shape[-1:]
        place = self.param("place_reals", nn.initializers.constant(0.5), shape)
        moments = self.variable("batch_stats", "moments", jnp.ones, (2, *shape))
        offset = _RANGE * (place - 0.5)
        if not self.is_mutable_collection("batch_stats"):
            mean, spread = moments.value
            return sums > mean + offset * spread
        flat = sums.reshape(-1, *shape)
        mean, spread = flat.mean(axis=0), jnp.sqrt(flat.var(axis=0) + 1e-3)
        moments.value = _MOMENTUM * moments.value + (1 - _MOMENTUM) * jnp.stack([mean, spread])
        lead = (flat - mean) / spread - offset
        return jax.nn.sigmoid(lead / _SOFTNESS).reshape(sums.shape)


def threshold_net(n_classes: int) -> nn.Sequential:
    """From bits `(..., height, width, channels)` to votes. It trains with mutable "batch_stats"."""
    layers: list[nn.Module] = []
    for width, side in _STAGES:
        sums = dbnets.WeightedVotes(width, _LARGEST_WEIGHT, dbnets.uniform(0.3, 0.7))
        layers += [dbnets.Patches(side, stride=2), sums, _Exceeds()]
    head = dbnets.WeightedVotes(n_classes, _LARGEST_VOTE)
    return nn.Sequential([*layers, dbnets.Reshape(axes=3), head])


def n_voters(height: int, width: int) -> int:
    """The gates of the last convolution."""
    for _, side in _STAGES:
        height, width = (height - side) // 2 + 1, (width - side) // 2 + 1
    return height * width * _STAGES[-1][0]
