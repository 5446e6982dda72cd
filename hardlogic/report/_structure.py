"""Plots of the model itself: its circuit, its columns' effects and its training."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .._errors import InputError
from .._model import Model
from ..model.circuit import Circuit, Values
from ..model.gates import AtLeast, inputs_of
from ..model.plain import outcome
from ..model.points_text import points_text
from ..model.ports import PlainCircuit
from ..model.printing import Printer
from ..model.profile import cases, tests_of
from ._figures import BLUE, GREY, ORANGE, Labeller, axes, figure, shown
from ._rows import spaced

MOST_DRAWN_RULES, MOST_EFFECTS = 25, 12
_MOST_DRAWN_NODES, _MOST_CASES, _EFFECT_ROWS = 140, 14, 1000
_MOST_CIRCUIT_NODES = 400


def plot_circuit(model: Model | PlainCircuit) -> Any:
    """Draw the logic, with conditions on the left, gates between, and results on the right.

    A dashed wire negates.

    Args:
        model: A `Model`, whose results are its rules' points. Of a large one, it shows up to 25 of
            the rules with the most points. Or a `NamedCircuit`, whose results are its outputs and
            its next state. Of a large one, it shows the first that fit.

    Returns:
        A matplotlib `Figure`.

    Raises:
        InputError: If each output of a circuit has more than 400 gates and tests behind it.
    """
    if not isinstance(model, PlainCircuit):
        return draw_circuit(model, shown)
    names = [*model.output_names, *(f"next {name}" for name in model.state_names)]
    if not (chosen := _fitting(model, range(len(names)), _MOST_CIRCUIT_NODES)):
        raise InputError(f"each output has over {_MOST_CIRCUIT_NODES} nodes, too many to draw")
    colours = [BLUE] * len(model.output_names) + [ORANGE] * len(model.initial)
    part = model.only([model.outputs[at] for at in chosen])
    title = "" if len(chosen) == len(names) else f"{len(chosen)} of {len(names)} signals"
    results = [(names[at], colours[at]) for at in chosen]
    return _draw(part, Printer(part, bits=True), results, title, shown)


def draw_circuit(model: Model, label: Labeller) -> Any:
    order = sorted(range(model.n_rules), key=lambda at: -max(map(abs, model.rule_points[at])))
    rules = _fitting(model.circuit, order, _MOST_DRAWN_NODES)
    part = model.circuit.only([model.circuit.outputs[at] for at in rules])
    amounts = [model.rule_points[at] for at in rules]
    results = [(points_text(model, own), BLUE if max(own) > 0 else ORANGE) for own in amounts]
    return _draw(part, Printer(part), results, f"{len(rules)} of {model.n_rules} rules", label)


def _fitting(circuit: Circuit, order: Sequence[int], most_nodes: int) -> list[int]:
    """The positions of the outputs that there is room for, taken in this order."""
    chosen: list[int] = []
    for at in order[: 4 * MOST_DRAWN_RULES]:
        trial = circuit.only([circuit.outputs[index] for index in [*chosen, at]])
        chosen += [at] * (len(trial.nodes) <= most_nodes and len(chosen) < MOST_DRAWN_RULES)
    return sorted(chosen)


def _draw(
    circuit: Circuit, printer: Printer, results: list[tuple[str, str]], title: str, label: Labeller
) -> Any:
    """Each output has a result, which is a text and its colour."""
    leaves = [number for number, node in enumerate(circuit.nodes, 1) if not inputs_of(node)]
    height = max(len(leaves), len(results), 1)
    places = {number: (0, (row + 0.5) * height / len(leaves)) for row, number in enumerate(leaves)}
    ends = [(row + 0.5) * height / len(results) for row in range(len(results))]
    own_row = dict(zip(map(abs, circuit.outputs), ends, strict=True))
    for number, node in enumerate(circuit.nodes, 1):
        if sources := [places[abs(literal)] for literal in inputs_of(node)]:
            depths, rows = zip(*sources, strict=True)
            places[number] = 1 + max(depths), own_row.get(number, float(np.mean(rows)))
    last = max((depth for depth, _ in places.values()), default=0) + 0.5

    ax = (made := figure(8, 0.7 + 0.19 * height)).add_subplot()
    ax.set(xlim=(0, last), ylim=(height, 0))
    ax.set_axis_off()
    ax.set_title(title, size=9)

    def wire(literal: int, x: float, y: float) -> None:
        start = places[abs(literal)]
        ax.plot([start[0], x], [start[1], y], "-" if literal > 0 else "--", color=GREY, lw=0.7)

    box = {"boxstyle": "round", "fc": "white", "ec": BLUE}
    for number, node in enumerate(circuit.nodes, 1):
        for literal in inputs_of(node):
            wire(literal, *places[number])
        if inputs_of(node):
            name = type(node).__name__.lower()
            if isinstance(node, AtLeast):
                name = "and" if node.is_and else f"≥{node.count}"
            ax.text(*places[number], name, ha="center", va="center", size=7, bbox=box)
        else:
            text = label(printer.expression(number), 48)
            ax.text(*places[number], text + " ", ha="right", va="center", size=8)
    for (text, colour), literal, row in zip(results, circuit.outputs, ends, strict=True):
        wire(literal, last, row)
        ax.text(last, row, " " + label(text, 30), va="center", size=8, color=colour)
    return made


def plot_effects(model: Model, table: Any) -> Any:
    """Plot the partial dependence of the points on up to 12 columns that move them most.

    A bar is the change in the mean points if all rows had one range or category of the column.
    With three or more classes, each column shows the class that it moves most.

    Args:
        model: A `Model`.
        table: The rows to average over, as for `Model.predict`. It needs no labels.

    Returns:
        A matplotlib `Figure`.
    """
    values, n_rows = model.circuit.read(table)
    found = effects(model, values, np.ones(n_rows, int))
    made = figure(9, 2.3 * max(1, -(-len(found) // 3)))
    for index, effect in enumerate(found, 1):
        _draw_effect(axes(made, -(-len(found) // 3), 3, index), *effect)
    return made


def effects(
    model: Model, values: Values, weights: np.ndarray
) -> list[tuple[str, list[str], np.ndarray]]:
    """Titles, the names of the cases, and the points in each, less the mean."""
    rows = spaced(weights, _EFFECT_ROWS)
    sample, found = {name: column[rows] for name, column in values.items()}, []
    tests = tests_of(model.circuit)
    for name in sorted(tests, key=lambda name: -len(tests[name]))[
        : 3 * MOST_EFFECTS * bool(len(rows))
    ]:
        labels, case = cases(model.circuit.tested[name], tests[name], values[name])
        counts = np.bincount(case, weights)
        shown_cases = sorted(at for at in np.argsort(-counts)[:_MOST_CASES] if counts[at])
        members = (np.sort(values[name][case == at]) for at in shown_cases)
        typical = [own[len(own) // 2] for own in members]
        changed = (sample | {name: np.full(len(rows), value)} for value in typical)
        means = np.array([outcome(model, each, len(rows))[1].mean(axis=0) for each in changed])
        means = means.reshape(len(typical), -1)
        means -= np.average(means, axis=0, weights=counts[shown_cases])
        sizes = counts[shown_cases] @ abs(means)
        score = int(sizes.argmax())
        title = f"{name} → {model.classes[score]}" if len(sizes) > 1 else name
        found.append((sizes[score], (title, [labels[at] for at in shown_cases], means[:, score])))
    return [effect for _, effect in sorted(found, key=lambda pair: -pair[0])[:MOST_EFFECTS]]


def _draw_effect(ax: Any, title: str, labels: list[str], points: np.ndarray) -> None:
    ax.barh(range(len(labels)), points, color=np.where(points > 0, BLUE, ORANGE))
    ax.set_yticks(range(len(labels)), [shown(label, 22) for label in labels])
    ax.invert_yaxis()
    ax.axvline(0, color=GREY, lw=0.7)
    ax.set_title(shown(title, 39), size=10)


def training_losses(model: Model) -> list[float]:
    # Metadata is optional and unchecked, so anything unexpected counts as absent.
    history = model.metadata.get("history")
    losses = history.get("loss") if isinstance(history, dict) else None
    return (
        losses if isinstance(losses, list) and all(type(x) in (int, float) for x in losses) else []
    )


def plot_training(model: Model) -> Any:
    """Plot the network's loss in each epoch, before its rules were chosen and edited.

    Args:
        model: A `Model` from a fit that trained a network, or from its JSON file.

    Returns:
        A matplotlib `Figure`.

    Raises:
        InputError: If the model has no record of training, as after `effort="quick"`.
    """
    if not (losses := training_losses(model)):
        raise InputError("this model has no record of its training")
    ax = axes(made := figure(), xlabel="epoch", ylabel="training loss")
    ax.plot(range(1, len(losses) + 1), losses, color=BLUE)
    return made
