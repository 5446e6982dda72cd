"""What both libraries share in MNIST addition. It imports neither, since they may live apart."""

from pathlib import Path

import numpy as np

# Chosen on the last 10,000 training images.
EPOCHS, BATCH_SIZE, PEAK_RATE, WEIGHT_DECAY = 6, 64, 5e-3, 0.1
# The network: filters of 8 × 8 pixels at a stride of 4, and one hidden layer.
FILTERS, HIDDEN = 48, 128

Pairs = tuple[np.ndarray, np.ndarray]


def sums(folder: Path, *, validating: bool = False) -> tuple[Pairs, Pairs]:
    """Training and test pairs of images, `(pairs, 2, 30, 30)`, and their sums.

    Each image is in one pair. Its margin of one pixel lets a batch be shifted.
    """
    with np.load(folder / "mnist.npz") as file:
        x, y = file["x_train"], file["y_train"]
        parts = (x, y), (file["x_test"], file["y_test"])
    if validating:
        parts = (x[:50_000], y[:50_000]), (x[50_000:], y[50_000:])

    def paired(images: np.ndarray, labels: np.ndarray) -> Pairs:
        padded = np.pad(images, ((0, 0), (1, 1), (1, 1)))
        return padded.reshape(-1, 2, 30, 30), labels.reshape(-1, 2).sum(axis=1, dtype=np.int32)

    return paired(*parts[0]), paired(*parts[1])
