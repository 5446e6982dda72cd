"""The paper's MNIST net on a whole batch at a tenth of the cost, with the same loss and gradient.

Its votes are a sum over 49 runs of 16 pixels, and the 60,000 images hold only about 32,000
distinct runs. So each step scores each distinct run once, and an image adds up its 49 scores.
"""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

_BLOCK = 64


class RunTable(NamedTuple):
    """The distinct runs, in blocks that each belong to one place in the image.

    Attributes:
        bits: `(_BLOCK, blocks × group)`, which reads as a batch of wide images.
        places: For each block, which run of the image it stands for.
    """

    bits: np.ndarray
    places: np.ndarray


def tabulate(x: np.ndarray, group: int) -> tuple[RunTable, np.ndarray]:
    """The table, and for each image its runs' positions in the table, block by block."""
    blocks, places, positions = [], list[int](), []
    for place, runs in enumerate(x.reshape(len(x), -1, group).swapaxes(0, 1)):
        codes = runs @ (1 << np.arange(group))
        _, first, position = np.unique(codes, return_index=True, return_inverse=True)
        positions.append(position + _BLOCK * len(places))
        blocks.append(np.pad(runs[first], ((0, -len(first) % _BLOCK), (0, 0))))
        places += [place] * (len(blocks[-1]) // _BLOCK)
    bits = np.concatenate(blocks).reshape(-1, _BLOCK, group).swapaxes(0, 1).reshape(_BLOCK, -1)
    return RunTable(bits, np.array(places)), np.stack(positions, axis=1).astype(np.int32)


def votes(net: Any, variables: Any, table: RunTable, positions: jax.Array) -> jax.Array:
    """What `net.apply` gives for the images at `positions`."""
    front: Any = net.layers[0]
    head: Any = net.layers[-1]
    masks, signs = (variables["params"][name]["w_bits"] for name in ("layers_0", "layers_2"))
    masks = masks.reshape(front.width, -1, front.group)[:, table.places].reshape(front.width, -1)
    signs = signs.reshape(head.width, front.width, -1)[..., table.places]

    majorities = front.apply({"params": {"w_bits": masks}}, table.bits)
    of_block = jax.vmap(lambda w, bits: head.apply({"params": {"w_bits": w}}, bits), in_axes=-1)
    of_runs = of_block(signs, majorities).reshape(-1, head.classes)
    return jnp.sum(of_runs[positions], axis=1)
