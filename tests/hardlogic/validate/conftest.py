from functools import partial

import numpy as np
import pandas as pd
import pytest

from hardlogic.table import files
from hardlogic.validate import source

from ..cli.conftest import run as run


@pytest.fixture
def people():
    rng = np.random.default_rng(0)
    age, job = rng.integers(18, 70, 600), rng.choice(list("abcd"), 600)
    odds = (age - 45) / 12 + (job == "a") + rng.logistic(size=600)
    return pd.DataFrame(
        {"age": age, "job": job, "y": np.where(odds > 0, "yes", "no"), "amount": odds}
        | {"who": rng.integers(80, size=600), "n": rng.integers(4, size=600)}
    )


@pytest.fixture
def in_pieces(monkeypatch):
    """Call it to make small tables take the paths of large ones: chunks and parts."""

    def shrink():
        for module in ("hardlogic.cli.inputs", "hardlogic.validate.inputs"):
            monkeypatch.setattr(f"{module}.read_chunks", partial(files.read_chunks, cells=900))
        monkeypatch.setattr(source, "_PART_CELLS", 2000)

    return shrink


def leaves(value, path=""):
    """Nested JSON as one mapping, which `pytest.approx` can compare."""
    if not isinstance(value, dict | list):
        return {path: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {k: v for key, item in items for k, v in leaves(item, f"{path}/{key}").items()}
