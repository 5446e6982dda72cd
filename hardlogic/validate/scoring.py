"""One model on labelled rows, as a whole and by segment."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from .._errors import listing, note
from .._model import Model
from ..model.cards import training_counts
from ..model.metrics import unit_of
from ..model.quality import count_holding, holding, mean_quality, overlaps
from ..model.survival import excess_events
from ..table.cells import Table
from ..table.columns.quiet import QUIET
from .batch import Batch
from .metrics import Evaluation, Task, evaluate_rows
from .segments import Segments
from .source import Roles, Source

MISSING_SEGMENT = "(missing)"
IN_TRAINING = "these seem to be the training rows, so the figures are optimistic"


class Score(NamedTuple):
    """`of_rules` has the model's size and `quality`. A segment of missing values is None.
    `in_training` says whether the rows seem to be those that the model was fitted to."""

    overall: Evaluation
    of_rules: dict[str, float | None]
    segments: dict[str | None, Evaluation]
    in_training: bool


def score_chunks(
    model: Model, chunks: Iterable[Table], roles: Roles, horizons: Any = None
) -> Score:
    task = Task.of(model, horizons=horizons)
    source = Source([model], chunks, roles, labelled_only=True)
    segments, chunk = None if roles.by is None else Segments(roles.by), None
    batches, rules, row_segments = [], [], []
    for part in source.parts():
        batches.append(source.batch(part, task.outputs_of(model, part.values[0], part.labels)))
        rules.append(np.packbits(holding(model, part.values[0], len(part.rows)), axis=1))
        if segments:
            if part.table is not chunk:
                chunk, numbers = part.table, segments.numbers(part.table)
            row_segments.append(numbers[part.rows])
    source.finish()
    rows = Batch.joined(batches)
    size = {"n_rules": model.n_rules, "n_literals": model.n_literals}
    counts, both = _count_rules(model, rows, zip(batches, rules, strict=True))
    quality, in_training = (
        mean_quality(model, counts, both),
        _are_training(model, source.cases, counts),
    )
    batches.clear()
    rows = rows.normalised()
    found = Score(evaluate_rows(task, rows), size | quality, {}, in_training)
    if segments:
        numbers = np.concatenate(row_segments)
        for name, number in segments.in_order():
            found.segments[name] = evaluate_rows(task, rows.take(numbers == number), gains=False)
    if not QUIET.get():
        _note_gaps(found)
    return found


def _note_gaps(score: Score) -> None:
    for message in score.overall.notes:
        note(message)
    names = defaultdict(list)
    for name, segment in score.segments.items():
        for message in segment.notes:
            names[message].append(MISSING_SEGMENT if name is None else name)
    for message, own in names.items():
        note(f"segment(s) {listing(own)}: {message}")


def _are_training(model: Model, cases: int, counts: dict[str, Any]) -> bool:
    """Other rows would hardly give each rule the same coverage and hits."""
    keys = ("rule_rows", "rule_hits")
    before = [training_counts(model, key) for key in keys]
    if None in before or not model.n_rules or model.metadata["rows"] != cases:
        return False
    now = np.array([counts[key] for key in keys]) * cases / counts["rows"]
    return np.allclose(np.array(before), now)


def _count_rules(
    model: Model, rows: Batch, parts: Iterable[tuple[Batch, np.ndarray]]
) -> tuple[dict[str, Any], np.ndarray]:
    """Each part comes with the packed bits of the rules that hold. What a regression's rule is
    right about depends on the mean of all targets, so they are counted only now."""
    if rows.events is not None:
        rows = rows._replace(labels=excess_events(rows.labels, rows.events, rows.counts))
    unit, start = unit_of(rows.labels), 0
    total, cases = rows.totals(lambda batch: batch.labels / unit, lambda batch: 1)
    both, hits = np.zeros((model.n_rules,) * 2), np.zeros(model.n_rules)
    for batch, bits in parts:
        holds = np.unpackbits(bits, axis=1, count=len(batch.labels)).view(bool)
        labels = rows.labels[start : (start := start + len(batch.labels))]
        found = count_holding(model, holds, labels, batch.counts, total / cases * unit)
        both += overlaps(holds, batch.counts)
        hits += found["rule_hits"]
    counts = {"rows": cases, "rule_rows": both.diagonal().tolist(), "rule_hits": hits.tolist()}
    return counts, both
