"""The RNS layer as the paper states it, in plain PyTorch."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import torch


def _sign(weights: torch.Tensor) -> torch.Tensor:
    return torch.where(weights > 0, 1.0, -1.0) + (weights - weights.detach())


class Network(torch.nn.Module):
    """One logic layer and a head, with the parameters of an `rns_jax.RNS`."""

    def __init__(self, params: Mapping[str, Any]) -> None:
        super().__init__()
        arrays = {**params["logic_0"], **params["head"]}
        self.weights = torch.nn.ParameterDict(
            {name: torch.from_numpy(np.array(array)) for name, array in arrays.items()}
        )

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        op, polarity = _sign(self.weights["w_op"]), _sign(self.weights["w_neg"])
        connected = (_sign(self.weights["w_conn"]) + 1) / 2
        literals = x[:, :, None] * (connected * polarity)
        # amin and amax share the gradient among ties, which is the paper's uniform gradient.
        conjunction = (literals + (1 - connected)).amin(dim=1)
        disjunction = (literals - (1 - connected)).amax(dim=1)
        rules = (1 + op) / 2 * conjunction + (1 - op) / 2 * disjunction
        # As in our head, a neuron in its usual state reads as 0.
        return (rules + op.detach()) @ self.weights["kernel"] + self.weights["bias"]


def stepper(params: Mapping[str, Any], x: np.ndarray, labels: np.ndarray) -> Callable[[], None]:
    """A function that takes one Adam step on this batch."""
    net = Network(params)
    optimizer = torch.optim.Adam(net.parameters(), lr=3e-3)
    inputs, targets = torch.from_numpy(x), torch.from_numpy(labels).long()

    def step() -> None:
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(net(inputs), targets).backward()
        optimizer.step()

    return step
