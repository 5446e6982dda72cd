"""One model on labelled rows, as a whole and by segment."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from .._errors import listing, note
from .._model import Model
from ..model.metrics import unit_of
from ..model.quality import count_holding, holding, mean_quality, overlaps
from ..table.cells import Table
from .metrics import Evaluation, Task, evaluate_rows
from .segments import Segments
from .source import Part, Roles, Source, outcome_of
from .store import Batch, Rows, Store

MISSING_SEGMENT = "(missing)"


class Score(NamedTuple):
    """`of_rules` has the model's size and `quality`. A segment of missing values is None."""

    overall: Evaluation
    of_rules: dict[str, float | None]
    segments: dict[str | None, Evaluation]


def score_chunks(model: Model, chunks: Iterable[Table], roles: Roles) -> Score:
    task, grouped = Task.of(model), roles.group is not None
    source = Source([model], chunks, roles, labelled_only=True)
    segments, chunk = None if roles.by is None else Segments(roles.by), None
    with Store(grouped) as store, Store(grouped) as by_segment, Store(False) as rules:
        for part in source.parts():
            outputs = task.outputs(*outcome_of(model, part))
            store.add(batch := Batch(part.labels, part.counts, part.groups, outputs))
            rules.add(_packed_rules(model, part))
            if segments:
                if part.table is not chunk:
                    chunk, numbers = part.table, segments.numbers(part.table)
                by_segment.add(batch, numbers[part.rows])
        source.finish()
        size = {"n_rules": model.n_rules, "n_literals": model.n_literals}
        found = Score(evaluate_rows(task, store.rows()), size | _quality(model, rules.rows()), {})
        for name, number in segments.in_order() if segments else ():
            found.segments[name] = evaluate_rows(task, by_segment.rows(number), gains=False)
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


def _packed_rules(model: Model, part: Part) -> Batch:
    """Which rules hold, 32 to a number. What a regression's rule is right about depends on the
    mean of all targets, so they are counted afterwards."""
    holds = np.zeros((len(part.rows), -(-model.n_rules // 32) * 32), bool)
    holds[:, : model.n_rules] = holding(model, part.values[0], len(part.rows)).T
    words = np.packbits(holds, axis=1).view(np.uint32)
    return Batch(part.labels, part.counts, np.zeros(len(words)), words.T)


def _quality(model: Model, rows: Rows) -> dict[str, float | None]:
    unit = max(unit_of(batch.labels) for batch in rows)
    total, cases = rows.totals(lambda batch: batch.labels / unit, lambda batch: 1)
    both, hits = np.zeros((model.n_rules,) * 2), np.zeros(model.n_rules, np.int64)
    for batch in rows:
        words = np.ascontiguousarray(batch.outputs.T, np.uint32).view(np.uint8)
        holds = np.unpackbits(words.T, axis=0, count=model.n_rules).view(bool)
        found = count_holding(model, holds, batch.labels, batch.counts, total / cases * unit)
        both += overlaps(holds, batch.counts)
        hits += np.array(found["rule_hits"], np.int64)
    counts = {"rows": cases, "rule_rows": both.diagonal().tolist(), "rule_hits": hits.tolist()}
    return mean_quality(model, counts, both)
