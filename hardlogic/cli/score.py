"""hardlogic score"""

import json
from argparse import Namespace
from collections.abc import Iterator, Sequence
from typing import Any

from .._literals import literal, number
from .._model import Model, load_model
from ..validate.intervals import Figure
from ..validate.metrics import Evaluation, Record
from ..validate.scoring import IN_TRAINING, MISSING_SEGMENT, Score, score_chunks
from ..validate.source import expected_by_all
from ..validate.titles import MAIN_FIGURES, OF_CLASSES, OF_RISK_GROUPS, segment_tables, title
from .inputs import chunks_of, roles_of
from .output import emit
from .text_tables import aligned, figures_table, shown, with_interval


def run(arguments: Namespace) -> None:
    model = load_model(arguments.model)
    roles = roles_of(arguments)
    with chunks_of(arguments, expected_by_all([model], roles)) as chunks:
        score = score_chunks(model, chunks(), roles, arguments.horizons)
    if not arguments.json:
        emit(_headline(score) + "".join(_tables(model, score, arguments.by)))
        return
    record = score.overall.record() | score.of_rules | {"training_rows": score.in_training}
    if arguments.by is not None:
        record["segments"] = [{"segment": k} | own.record() for k, own in score.segments.items()]
    emit(json.dumps(record) + "\n")


def _headline(score: Score) -> str:
    """One figure to a line, under its key, for scripts."""
    figures = {k: each.value for k, each in score.overall.figures.items() if k in MAIN_FIGURES}
    lines = {"rows": score.overall.rows} | figures | score.of_rules
    return "".join(f"{name:<16} {_plain(value)}\n" for name, value in lines.items())


def _plain(value: float | None) -> str:
    return (
        "undefined" if value is None else f"{value:.4f}" if isinstance(value, float) else str(value)
    )


def _tables(model: Model, score: Score, by: str | None) -> Iterator[str]:
    overall = score.overall
    heading = "All rows" + ("" if overall.groups is None else f", in {overall.groups:,} group(s)")
    heading += "" if model.positive is None else f", with {literal(model.positive)} as positive"
    heading += f" ({IN_TRAINING})" if score.in_training else ""
    yield figures_table(heading, overall.figures)
    yield _gains(overall.gains, not model.is_regression)
    yield aligned(
        "The risk by each time, riskiest group first; what was observed is by Kaplan-Meier",
        list(map(title, OF_RISK_GROUPS)),
        ([_cell(line[key]) for key in OF_RISK_GROUPS] for line in overall.survival),
    )
    classes = (
        [literal(line["class"]), *map(_cell, (line[key] for key in ("rows", *OF_CLASSES)))]
        for line in overall.classes
    )
    yield aligned(
        "Each class against the rest", ["class", "rows", *map(title, OF_CLASSES)], classes
    )
    if by is not None:
        yield from _segments(f"By {literal(by)}", score)


def _gains(bands: Sequence[Record], classifies: bool) -> str:
    keys = ["rows", "expected", "observed"] + ["cumulative_share", "gain"] * classifies
    keys += ["lift"] * any("lift" in band for band in bands)
    lowest = number if classifies else shown
    return aligned(
        "Gains and calibration, highest first",
        ["points from" if classifies else "prediction from", *map(title, keys)],
        ([lowest(band["min_score"]), *(_cell(band[key]) for key in keys)] for band in bands),
    )


def _segments(heading: str, score: Score) -> Iterator[str]:
    def table(heading: str, header: Sequence[str], figures_of: Any) -> str:
        lines = (
            [MISSING_SEGMENT if name is None else literal(name), shown(own.rows)]
            + (list(map(_cell, figures_of(own))) if own.rows else ["-"] * len(header))
            for name, own in score.segments.items()
        )
        return aligned(heading, ["segment", "rows", *header], lines)

    def selection_rates(segment: Evaluation) -> list[Figure]:
        return [line["selection_rate"] for line in segment.classes]

    for caption, keys in segment_tables(score.overall.figures).items():
        header = list(map(title, keys))
        yield table(f"{heading}: {caption}", header, lambda own, k=keys: map(own.figures.get, k))
    if labels := [literal(line["class"]) for line in score.overall.classes]:
        yield table(f"{heading}: selection rates", labels, selection_rates)


def _cell(cell: Figure | float | None) -> str:
    return with_interval(cell) if isinstance(cell, Figure) else shown(cell)
