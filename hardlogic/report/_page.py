"""The report: one page with no script, which loads nothing."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

from .._errors import note
from .._literals import literal, quote
from .._model import Model
from .._optional import optional
from .._version import __version__
from ..model.plain import outcome
from ..table.cells import Table
from ..table.labels import find_class
from ..validate.comparison import class_order, compare_chunks
from ..validate.drift import drift_chunks
from ..validate.inputs import chunks_and_roles
from ..validate.metrics import Task
from ..validate.scoring import IN_TRAINING, Score, score_chunks
from ..validate.source import Roles, Source
from ..validate.titles import MAIN_FIGURES, title
from . import _changes, _performance, _rules, _validation
from ._blocks import Block, Cell, Text, amount, measured, picture, remark
from ._figures import Key
from ._making import fingerprint, making
from ._notes import for_filing, noting
from ._rows import Scored
from ._structure import draw_circuit

Sections = dict[str, Iterable[Block]]


def to_html(
    model: Model,
    table: Any,
    labels: Any = None,
    *,
    by: Any = None,
    groups: Any = None,
    counts: Any = None,
    weights: Any = None,
    exposure: Any = None,
    horizons: Any = None,
    against: Model | None = None,
    validation: Any = None,
) -> str:
    """Write the page of `hardlogic report`, on a model's rules, performance and drift.

    Without labels it leaves out what needs them.

    Args:
        model: A `Model`, from an estimator's `model_` or from `hardlogic.load`.
        table: As for `Model.predict`. It is read once, and held in memory.
        labels: `(rows,)`, or a column's name. None is the model's target column.
        by: Each row's segment, `(rows,)`, or a column's name. Each segment is measured separately.
        groups: As for `hardlogic.score`.
        counts: Likewise.
        weights: Likewise.
        exposure: Likewise.
        horizons: Likewise.
        against: A model to compare with, such as the one that this would replace, or None.
        validation: The path of what `hardlogic validate --json` printed, or its parsed content.
            None leaves out cross-validation and stability.

    Returns:
        The text of one HTML page, which has no script and loads nothing.
    """
    models = [model] if against is None else [model, against]
    given = {"target": labels, "by": by, "group": groups, "counts": counts, "weights": weights}
    with chunks_and_roles(models, table, **given, exposure=exposure) as (chunks, roles):
        return page_of(model, chunks, roles, against, validation, horizons)


def page_of(
    model: Model,
    chunks: Iterable[Table],
    roles: Roles,
    against: Model | None,
    validation: Any,
    horizons: Any = None,
) -> str:
    jinja = optional("jinja2", "the report")
    record = None if validation is None else _validation.read_validation(model, validation)
    horizons = Task.of(model, horizons=horizons).horizons
    if against is not None:
        class_order(model, against)
    said: set[str] = set()
    with noting(said) as guesses:
        tables = list(chunks)
    # Whoever runs this can still correct how the file was read, so they are told too.
    for guess in guesses:
        note(guess)
    with noting(said) as notes:
        needs_labels = bool(roles.target or roles.by or roles.group)
        if any(table.n_rows for table in tables):
            roles = roles.resolved([model] if against is None else [model, against], tables[0])
        rows, score = _measure(model, tables, roles, needs_labels, horizons or None)
    with noting(said) as limits:
        drift = drift_chunks(model, tables, replace(roles, by=None)) if len(rows.counts) else None

    notes += [IN_TRAINING] if score and score.in_training else []
    overall = score.overall if score else None
    sections: Sections = {
        _rules.HEADINGS[model.shape]: _rules.rules(model, rows, bool(score), horizons)
    }
    sections["Operating point"] = _performance.operating_point(model, rows, overall)
    if score:
        sections["Performance"] = _performance.performance(model, rows, score.overall)
        sections["Decision curve"] = _performance.decision_curve(model, rows)
    if score and roles.by is not None:
        sections["Segments"] = _performance.segments(model, score, roles.by)
    if record is not None:
        sections["Cross-validation"] = _validation.validation(model, record)
        sections["Stability"] = _validation.stability(model, record)
    if against is not None:
        sections["Comparison"] = _comparison(model, against, tables, roles, bool(score), said)
    sections |= {
        "Drift": [*_changes.drift(model, drift), *map(remark, limits)] if drift else (),
        "Monotone claims": _rules.claims(model),
        "Each column's effect": _rules.column_effects(model, rows),
        "How it was made": making(model),
        "Circuit": _circuit(model),
        "Full text": [
            Text("This text is the model. Saved in a file, it makes exactly these predictions."),
            Text(str(model), "code"),
        ],
        "The other model": () if against is None else _changes.other_text(against),
    }

    source = files(__package__).joinpath("page.html").read_text("utf-8")
    layout = {"trim_blocks": True, "lstrip_blocks": True}
    environment = jinja.Environment(autoescape=True, finalize=_printable, **layout)
    environment.filters["kind"] = lambda block: type(block).__name__
    path, new = tables[0].source, drift.new_categories.values() if drift else ()
    names = [model.target, *model.classes, *tables[0].names, *(k for x in new for k in x["values"])]
    environment.filters["for_filing"] = lambda text: for_filing(text, path, names)
    return environment.from_string(source).render(
        heading=f"{_rules.HEADINGS[model.shape]} for {model.target}",
        origin=f"Measured on {Path(path).name} by hardlogic {__version__}{_roles_text(roles)}.",
        fingerprint=fingerprint(model),
        headline=_headline(model, rows, score),
        # The section on segments has their notes, with every name in full.
        notes=[remark(text) for text in guesses + notes if not text.startswith("segment(s) ")],
        sections={name: own for name, blocks in sections.items() if (own := list(blocks))},
    )


def _measure(
    model: Model, tables: Sequence[Table], roles: Roles, needs_labels: bool, horizons: Any
) -> tuple[Scored, Score | None]:
    if roles == Roles() and not any(table.n_rows for table in tables):
        note("the table has no rows, so this page shows only the model")
        values, none = model.circuit.read(tables[0])[0], np.zeros(0, int)
        return Scored(values, none, none, *outcome(model, values, 0)), None
    source = Source([model], tables, roles, labelled_only=False)
    parts = list(source.parts())
    if source.labelled or needs_labels:
        score = score_chunks(model, tables, roles, horizons)
        return Scored.of(model, parts, labelled_only=True), score
    source.finish()
    note(f"the table has no labels in {literal(model.target)}, so what needs them is left out")
    return Scored.of(model, parts, labelled_only=False), None


def _comparison(
    model: Model,
    other: Model,
    tables: Sequence[Table],
    roles: Roles,
    labelled: bool,
    said: set[str],
) -> list[Block]:
    # The comparison takes its target and positive class from its first model, which is the other.
    own = replace(roles, target=roles.target or (model.target if labelled else None), by=None)
    with noting(said) as notes:
        found = compare_chunks([other, model], tables, own)
    positives = [each.positive for each in (other, model) if each.positive is not None]
    if positives and find_class(positives[0], positives[1:]) is None:
        notes.append(f"this section takes the other model's {literal(positives[0])} as positive")
    return [*_changes.comparison(other, found), *map(remark, notes)]


def _headline(model: Model, rows: Scored, score: Score | None) -> dict[str, Cell]:
    figures = score.overall.figures if score else {}
    sizes = {"rows": round(rows.counts.sum()), "rules": model.n_rules, "literals": model.n_literals}
    return {title(key): measured(figures[key]) for key in MAIN_FIGURES if key in figures} | {
        name: Cell(amount(size)) for name, size in sizes.items()
    }


def _roles_text(roles: Roles) -> str:
    named = {"labels": roles.target, "groups": roles.group, "counts": roles.counts}
    named |= {"weights": roles.weights, "exposure": roles.exposure, "events": roles.event}
    return "".join(f", {role} from {name}" for role, name in named.items() if name)


def _circuit(model: Model) -> Iterator[Block]:
    if model.shape == "rules" and model.n_rules:
        yield Text("Conditions are on the left and points on the right. A dashed wire negates.")
        yield picture("", draw_circuit(model, key := Key()), key.lines)


def _printable(value: Any) -> Any:
    """Control characters, and those that reorder text, as their escapes."""
    if type(value) is not str or value.isprintable():
        return value
    return "".join(c if c.isprintable() or c == "\n" else quote(c)[1:-1] for c in value)
