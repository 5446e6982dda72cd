"""A logic gate network for MNIST in torchlogix. It reads its settings as JSON, and prints a record.

The images come as a file of bits, so that this needs nothing but torchlogix.
"""

import json
import sys
import time
from importlib.metadata import version
from typing import Any

import numpy as np
import torch
from torchlogix.layers import GroupSum, LogicDense  # type: ignore[import-not-found, unused-ignore]


def measure(
    path: str,
    *,
    widths: list[int],
    epochs: int,
    batch_size: int,
    learning_rate: float,
    tau: float,
    layers: list[dict[str, Any]],
) -> dict[str, Any]:
    with np.load(path) as file:
        x, x_test = (torch.tensor(file[name]).float() for name in ("x", "x_test"))
        y, y_test = (torch.tensor(file[name]).long() for name in ("y", "y_test"))
    began = time.process_time()
    torch.manual_seed(0)
    torch.set_flush_denormal(True)  # as XLA does, since they are slow
    sizes = zip([x.shape[1], *widths], widths, layers, strict=False)
    gates = [LogicDense(inputs, width, **options) for inputs, width, options in sizes]
    net = torch.nn.Sequential(*gates, GroupSum(10, tau))
    batches = len(x) // batch_size
    optimizer = torch.optim.Adam(net.parameters(), learning_rate, fused=True)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, epochs * batches)
    for _ in range(epochs):
        for rows in torch.randperm(len(x))[: batches * batch_size].view(batches, -1):
            optimizer.zero_grad()
            torch.nn.functional.cross_entropy(net(x[rows]), y[rows]).backward()
            optimizer.step()
            schedule.step()
    seconds = time.process_time() - began
    net.eval()  # the gates are now discrete
    with torch.no_grad():
        classes = torch.cat([net(rows).argmax(dim=1) for rows in x_test.split(500)])
    return {
        "accuracy": round(100 * (classes == y_test).double().mean().item(), 2),
        "cpu_s": round(seconds, 1),
        "library": f"torchlogix {version('torchlogix')} with PyTorch {version('torch')}",
    }


if __name__ == "__main__":
    print(json.dumps(measure(sys.argv[1], **json.loads(sys.argv[2]))))
