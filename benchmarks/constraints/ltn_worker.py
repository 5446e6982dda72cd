"""MNIST addition in LTNtorch, with our network and recipe. It prints one seed's record.

The axiom and its operators are those of LTNtorch's own example: the product, a p-mean for ∃ whose
p rises from 1 to 6, and the p-mean error for ∀. On validation images our peak rate suited it
better than 0.001.
"""

import json
import sys
import time
from importlib.metadata import version
from pathlib import Path
from typing import Any

import ltn  # type: ignore[import-not-found, import-untyped, unused-ignore]
import torch

from . import recipe


def measure(folder: Path, style: str, seed: int, *, validating: bool = False) -> dict[str, Any]:
    """In the style "example" the predicate holds the network, and so runs it for each digit.

    In the style "once" the network runs first, and the predicate only picks from its output.
    """
    training, test = recipe.sums(folder, validating=validating)
    (images, totals), (test_images, test_totals) = (map(torch.tensor, p) for p in (training, test))
    began = time.process_time()
    torch.manual_seed(seed)
    torch.set_flush_denormal(True)  # as XLA does, since they are slow
    net = torch.nn.Sequential(
        torch.nn.Conv2d(1, recipe.FILTERS, 8, stride=4),
        torch.nn.ReLU(),
        torch.nn.Flatten(),
        torch.nn.Linear(36 * recipe.FILTERS, recipe.HIDDEN),
        torch.nn.ReLU(),
        torch.nn.Linear(recipe.HIDDEN, 10),
        torch.nn.Softmax(dim=1),
    )
    before, within = (net, torch.nn.Identity()) if style == "once" else (torch.nn.Identity(), net)
    shows = ltn.Predicate(func=lambda x, digit: within(x).gather(1, digit))
    both = ltn.Connective(ltn.fuzzy_ops.AndProd())
    exists = ltn.Quantifier(ltn.fuzzy_ops.AggregPMean(), quantifier="e")
    forall = ltn.Quantifier(ltn.fuzzy_ops.AggregPMeanError(), quantifier="f")
    a, b = (ltn.Variable(name, torch.arange(10)) for name in "ab")

    batches = len(totals) // recipe.BATCH_SIZE
    steps = recipe.EPOCHS * batches
    optimizer = torch.optim.AdamW(net.parameters(), weight_decay=recipe.WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, recipe.PEAK_RATE, steps, cycle_momentum=False
    )
    for step in range(steps):
        if step % batches == 0:
            order = torch.randperm(len(totals))[: batches * recipe.BATCH_SIZE].view(batches, -1)
        rows, (top, left) = order[step % batches], torch.randint(3, (2,)).tolist()
        shifted = images[rows, :, top : top + 28, left : left + 28] / 255
        seen = before(shifted.reshape(-1, 1, 28, 28)).unflatten(0, (-1, 2))
        x, y = ltn.Variable("x", seen[:, 0]), ltn.Variable("y", seen[:, 1])
        total = ltn.Variable("total", totals[rows])
        pairs = ltn.diag(x, y, total)
        adds_up = exists(
            [a, b],
            both(shows(x, a), shows(y, b)),
            cond_vars=[a, b, total],
            cond_fn=lambda a, b, total: a.value + b.value == total.value,
            p=(1, 2, 4, 6, 6)[5 * step // steps],
        )
        optimizer.zero_grad()
        (1 - forall(pairs, adds_up).value).backward()
        optimizer.step()
        schedule.step()
    seconds = time.process_time() - began
    with torch.no_grad():
        digits = net(test_images[:, :, 1:29, 1:29].reshape(-1, 1, 28, 28) / 255).argmax(dim=1)
    return {
        "accuracies": [(digits.view(-1, 2).sum(dim=1) == test_totals).double().mean().item()],
        "cpu_s": seconds,
        "library": f"LTNtorch {version('LTNtorch')} with PyTorch {version('torch')}",
    }


if __name__ == "__main__":
    print(json.dumps(measure(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]))))
