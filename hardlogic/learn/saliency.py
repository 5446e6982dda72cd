"""Second-order estimates of what a rule is worth to a fitted head."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from .head import Likelihood, scores_of, weighted_gram


class Quadratic:
    """The loss near fitted weights. All scores are taken to share one pattern of overlap between
    rules, which is exact for two classes and keeps the matrices small for more."""

    def __init__(
        self, likelihood: Likelihood, design: np.ndarray, weights: np.ndarray, ridge: float
    ) -> None:
        self._design, self._weights, self._ridge = design, weights, ridge
        self.gradient, self.curvature = likelihood.derivatives(scores_of(design, weights))
        self._gram = weighted_gram(design, self.curvature.mean(axis=0), ridge)

    def gains(self, truth: np.ndarray) -> np.ndarray:
        """How far the loss would fall with each of these rules added, and all weights refitted."""
        width = len(self.gradient)
        weighted = self._design * self.curvature.mean(axis=0)
        sums = truth @ np.vstack([self.gradient, self.curvature, weighted]).T
        pull, stiffness, overlap = np.split(sums, [width, 2 * width], axis=1)
        # Only the part of a rule that the others cannot imitate resists its weight.
        imitated = np.einsum("ij,ji->i", overlap, cho_solve(cho_factor(self._gram), overlap.T))
        own_share = np.clip(1 - imitated / (overlap[:, 0] + 1e-9), 1e-3, 1)
        return (pull**2 / (own_share[:, None] * stiffness + self._ridge)).sum(axis=1) / 2

    def joining_costs(self) -> np.ndarray:
        """How far the loss would rise if two rules had to share their weights, and a row that
        meets both got them only once. `(rules, rules)`."""
        inverse, weights = np.linalg.inv(self._gram)[1:, 1:], self._weights[1:]
        freedom = np.diag(inverse)[:, None] + np.diag(inverse) - 2 * inverse + 1e-12
        apart = ((weights[:, None] - weights) ** 2).sum(axis=-1)
        shared = (((weights[:, None] + weights) / 2) ** 2).sum(axis=-1)
        return (apart / freedom + shared * self._gram[1:, 1:]) / 2

    def without_weakest(
        self, charges: np.ndarray, count: int, fixed: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Remove `count` rules one by one, each the least worth its charge, letting the others
        make up for it (optimal brain surgeon). The first `fixed` rules are spared. Returns which
        rules stay, and the new weights."""
        stiffness = (self._design @ self.curvature.T + self._ridge) / np.diag(self._gram)[:, None]
        inverse, weights = np.linalg.inv(self._gram), self._weights.copy()
        kept = np.ones(len(charges), bool)
        for _ in range(count):
            rules = np.flatnonzero(kept)[fixed:]
            rise = (weights**2 * stiffness).sum(axis=1)[rules + 1] / np.diag(inverse)[rules + 1]
            weakest = rules[np.argmin(rise / np.maximum(charges[rules], 1e-9))]
            shift = inverse[:, weakest + 1] / inverse[weakest + 1, weakest + 1]
            weights -= np.outer(shift, weights[weakest + 1])
            inverse -= np.outer(shift, inverse[weakest + 1])
            kept[weakest] = False
        return kept, weights[np.r_[True, kept]]
