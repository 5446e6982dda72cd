"""Rows with a teacher's predictions in place of their labels."""

from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from ..losses import Loss, SquaredError
from .dataset import Dataset


@dataclass(frozen=True, kw_only=True)
class DistillationSet(Dataset):
    """Real rows, and after them any synthetic ones. A synthetic row stands for no case, so it
    supports no rule, and all rows together weigh what the real ones did.

    Attributes:
        soft_targets: The teacher's `targets`.
        shares: The rows' `weights`.
        noise: The dispersion of a regression's labels around the soft targets.
    """

    soft_targets: np.ndarray
    shares: np.ndarray
    noise: float = 0.0

    @classmethod
    def from_rows(
        cls, rows: Dataset, soft_targets: np.ndarray, shares: np.ndarray, noise: float = 0.0
    ) -> "DistillationSet":
        own = {field.name: getattr(rows, field.name) for field in fields(Dataset)}
        return cls(**own, soft_targets=soft_targets.astype(np.float32), shares=shares, noise=noise)

    @property
    def targets(self) -> np.ndarray:
        return self.soft_targets

    @property
    def weights(self) -> np.ndarray:
        return self.shares

    @cached_property
    def loss(self) -> Loss:
        """That of the labels, if it takes means as its targets. A user's loss and Cox's become the
        squared error of the scores."""
        if self.classes:
            return super().loss
        kind = self.loss_type if self.power else None
        weights, resolution = self.shares.astype(np.float32), self._resolution()
        return (kind or SquaredError)(
            self.targets, weights, noise=self.noise, resolution=resolution
        )

    def take(self, rows: np.ndarray, counts: np.ndarray | None = None) -> "DistillationSet":
        part = super().take(rows, counts)
        assert isinstance(part, DistillationSet)
        return replace(part, soft_targets=self.soft_targets[:, rows], shares=self.shares[rows])
