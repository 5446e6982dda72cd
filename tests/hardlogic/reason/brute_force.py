"""Every row that the random models can tell apart, as a grid with one axis per column."""

import numpy as np

from ..random_models import CELLS, TABLE

NAMES = list(CELLS)
SHAPE = [len(cells) for cells in CELLS.values()]


def predictions(model):
    return model.predict(TABLE).reshape(SHAPE)


def points(model):
    """With one more axis, for the class."""
    scores = model.points(TABLE).reshape(*SHAPE, -1)
    if len(model.classes) > 2:
        return scores
    return scores * np.array([1 if label == model.positive else -1 for label in model.classes])


def ordinary(name):
    """The positions of the values that are neither missing, unseen nor a code, in order."""
    odd = (None, "unseen", -7)
    return sorted(
        (i for i, v in enumerate(CELLS[name]) if v not in odd), key=CELLS[name].__getitem__
    )
