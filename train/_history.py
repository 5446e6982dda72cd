"""A run's history as rows, one for each member and epoch, and as a plot."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ._identity import is_key
from ._sweeps import Roster

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Row = dict[str, Any]


def columns(
    history: Mapping[str, np.ndarray], roster: Roster, ran: np.ndarray, after: int = 0
) -> dict[str, np.ndarray]:
    """Epoch by epoch, a row for each member that ran it, which `ran` counts.

    `history` is as a `Result` has it. The first `after` epochs are left out.
    """
    lone, ran = not ran.ndim, np.atleast_1d(ran)
    epoch, member = np.nonzero(np.arange(after, ran.max())[:, None] < ran)
    epoch += after
    table = {"member": member, "epoch": epoch + 1}
    if roster.seed is not None:
        table["seed"] = np.atleast_1d(roster.seed).astype(np.int64)[member]
    metrics = {}
    for name, values in history.items():
        for label, series in _elements(name, values[None] if lone else values).items():
            metrics[f"metric_{label}" if label in table else label] = series[member, epoch]
    for name, values in _settings(roster).items():
        table[f"sweep_{name}" if name in table | metrics else name] = values[member]
    return table | metrics


def rows(table: Mapping[str, np.ndarray]) -> Iterator[Row]:
    """In Python's own numbers, which every logger takes."""
    for values in zip(*(column.tolist() for column in table.values()), strict=True):
        yield dict(zip(table, values, strict=True))


def draw(
    history: Mapping[str, np.ndarray], roster: Roster, names: Sequence[str], axes: "Axes"
) -> None:
    """`history` leads with the members. Those with the same settings share a line and its band."""
    settings, groups = _settings(roster), dict[str, list[int]]()
    for member in range(len(history[names[0]])):
        label = "".join(f", {name}={values[member]:g}" for name, values in settings.items())
        groups.setdefault(label, []).append(member)
    for name in names:
        for metric, series in _elements(name, history[name]).items():
            for label, members in groups.items():
                values = np.ma.masked_invalid(series[members])
                epochs = 1 + np.arange(values.shape[1])
                marker = "o" if len(epochs) == 1 else ""
                (line,) = axes.plot(
                    epochs, values.mean(axis=0), marker=marker, label=metric + label
                )
                if len(members) > 1:
                    band = values.min(axis=0), values.max(axis=0)
                    axes.fill_between(epochs, *band, color=line.get_color(), alpha=0.2, lw=0)
    axes.set(xlabel="epoch", ylabel=names[0] if len(names) == 1 else "")
    axes.locator_params(axis="x", integer=True)
    axes.legend()


def _elements(name: str, values: np.ndarray) -> dict[str, np.ndarray]:
    """A metric, `(members, epochs, ...)`, as scalar ones: "recall[0]", "recall[1]" and so on."""
    return {
        name + (str(list(index)) if index else ""): values[:, :, *index]
        for index in np.ndindex(values.shape[2:])
    }


def _settings(roster: Roster) -> dict[str, np.ndarray]:
    """The swept values that are single numbers, since a sweep may hold each member's whole data."""
    axes = 1 if roster.seed is None else np.ndim(roster.seed)
    return {
        str(name): np.atleast_1d(values)
        for name, values in roster.sweep.items()
        if not is_key(values) and np.ndim(values) == axes
    }
