"""What makes one run the same as another, in a form that can be stored and compared."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

import jax
import numpy as np

from ._epochs import Inputs, Plan

Identity = dict[str, str]


def identify(plan: Plan, inputs: Inputs, settings: Mapping[str, Any]) -> Identity:
    """A text for each part of a run. Its length, chunks and devices are no part of it."""
    ours = {
        name: digest(getattr(inputs, name)) for name in ("data", "validation", "seed", "patience")
    }
    for group in ("hyper", "sweep"):
        ours |= {
            f"{group}[{name!r}]": digest(value) for name, value in getattr(inputs, group).items()
        }
    ours |= {name: str(getattr(plan, name)) for name in ("batch_size", "monitor", "maximize")}
    # As JSON text, a tuple equals a list and NaN equals itself.
    given = {name: json.dumps(value, sort_keys=True) for name, value in settings.items()}
    return {name: given.get(name, "") + ours.get(name, "") for name in given | ours}


def differences(one: Identity, other: Identity) -> list[str]:
    return [name for name in one | other if one.get(name) != other.get(name)]


def digest(tree: Any) -> str:
    hashed = hashlib.sha256()
    for leaf in jax.tree.leaves(tree):
        array = np.ascontiguousarray(plain(leaf))
        hashed.update(f"{array.dtype}{array.shape}".encode())
        hashed.update(array.reshape(-1).view(np.uint8).data)
    return hashed.hexdigest()


def is_key(leaf: Any) -> bool:
    return isinstance(leaf, jax.Array) and jax.dtypes.issubdtype(leaf.dtype, jax.dtypes.prng_key)


def plain(leaf: Any) -> Any:
    """`leaf` in a form that NumPy can hold."""
    return jax.random.key_data(leaf) if is_key(leaf) else leaf
