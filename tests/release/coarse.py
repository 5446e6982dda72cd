"""Networks small enough to store. Their weights are random floats, which no archive can compress.

`python -m release.coarse ARGUMENTS` is the command, but saves such weights in its checkpoints.
"""

import io
import pickle
import sys

import numpy as np

from hardlogic.cli import main


def coarse(array):
    """A large array of weights with only two values: the means of its lower and its upper part."""
    if array.dtype != np.float32 or array.size < 2048 or not np.ptp(array) > 0:
        return array
    upper = array > array.mean(dtype=float)
    return np.where(upper, array[upper].mean(), array[~upper].mean())


class _Pickler(pickle.Pickler):
    def reducer_override(self, value):
        return coarse(value).__reduce__() if type(value) is np.ndarray else NotImplemented


def pickled(estimator):
    _Pickler(content := io.BytesIO(), protocol=4).dump(estimator)
    return content.getvalue()


if __name__ == "__main__":
    from train import _checkpoints

    exact = _checkpoints._storable
    _checkpoints._storable = lambda members: {k: coarse(v) for k, v in exact(members).items()}
    sys.exit(main())
