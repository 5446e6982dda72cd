"""hardlogic validate"""

import json
from argparse import Namespace
from statistics import mean

from .._errors import note
from ..learn.streaming import sample_chunks
from ..table.layout import Expected
from ..validate.estimates import Validation, check_count, cross_validate, fold_records
from ..validate.stability import Stability, stability
from ..validate.titles import change_text, title
from .inputs import chunks_of
from .learning import dataset_of, options_of
from .output import emit, say
from .text_tables import aligned, figures_table, shown


def run(arguments: Namespace) -> None:
    options = options_of(arguments)
    if arguments.resamples is not None:
        check_count("--resamples", arguments.resamples)
    with chunks_of(arguments, Expected(target=arguments.target)) as chunks:
        table, n_rows = sample_chunks(chunks, arguments.target, options.seed)
        data = dataset_of(table, arguments, options.knowledge)
    if table.n_rows < n_rows:
        say(f"Validating on a sample of {table.n_rows:,} of the {n_rows:,} rows.")
    found = cross_validate(data, options, arguments.folds, arguments.jobs)
    for message in (notes := found.overall.notes + found.scope):
        note(message)
    stable = arguments.resamples and stability(data, options, arguments.resamples, arguments.jobs)
    if not arguments.json:
        emit((_figures(found) + (_stability(stable) if stable else "")).lstrip("\n"))
        return
    record = found.overall.record() | {"notes": notes, "folds": fold_records(found)}
    if stable:
        record["stability"] = {"changed": mean(stable.changed), "rules": stable.rules}
    emit(json.dumps(record) + "\n")


def _figures(found: Validation) -> str:
    overall, records = found.overall, fold_records(found)
    heading = f"{overall.rows:,} held-out rows"
    heading += "" if overall.groups is None else f", in {overall.groups:,} groups"
    header = list(map(title, records[0]))
    return figures_table(heading, overall.figures) + aligned(
        "By fold", header, ([shown(value) for value in record.values()] for record in records)
    )


def _stability(found: Stability) -> str:
    lines = (
        [
            f"{x['returns']:.0%}",
            f"{x['points']:+}",
            "{:+.1f} to {:+.1f}".format(*x["points_interval"]),
            x["rule"],
        ]
        for x in found.rules
    )
    heading = f"Stability of the rules, over {len(found.changed)} resamples"
    table = aligned(heading, ["returns", "points", "95% interval", "rule"], lines)
    return f"{table}\n{change_text(mean(found.changed), found.model.is_regression)}\n"
