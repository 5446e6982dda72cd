"""Random changes to a batch of images, `(rows, height, width, channels)`, that keep its labels."""

import jax
import jax.numpy as jnp

# The most by which each entry of a warp's matrix differs from the identity's.
_WARP = 0.12
# In an image with a shorter side than this, a whole pixel is too large a step.
_SIDE_FOR_A_PIXEL = 24


def shifted(key: jax.Array, images: jax.Array) -> jax.Array:
    """Each moved by up to one pixel, across and down. Small images are `warped` instead."""
    if min(images.shape[1:3]) < _SIDE_FOR_A_PIXEL:
        return warped(key, images)
    framed = jnp.pad(images, ((0, 0), (1, 1), (1, 1), (0, 0)), "edge")

    def cropped(image: jax.Array, corner: jax.Array) -> jax.Array:
        return jax.lax.dynamic_slice(image, (corner[0], corner[1], 0), images.shape[1:])

    return jax.vmap(cropped)(framed, jax.random.randint(key, (len(images), 2), 0, 3))


def warped(key: jax.Array, images: jax.Array) -> jax.Array:
    """Each turned, stretched and sheared a little about its centre, and moved by up to a pixel."""
    sides = images.shape[1:3]
    centre = (jnp.array(sides)[:, None, None] - 1) / 2
    offsets = jnp.indices(sides) - centre
    step = min(1, min(sides) / _SIDE_FOR_A_PIXEL)

    def one(image: jax.Array, draws: jax.Array) -> jax.Array:
        bent = _WARP * jnp.tensordot(draws[:, :2], offsets, 1) + step * draws[:, 2, None, None]
        places = list(centre + offsets + bent)
        return jax.vmap(
            lambda plane: jax.scipy.ndimage.map_coordinates(plane, places, 1, "nearest"), 2, 2
        )(image)

    return jax.vmap(one)(images, jax.random.uniform(key, (len(images), 2, 3), minval=-1))
