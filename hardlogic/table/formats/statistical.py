"""SAS, Stata and SPSS data sets, through ReadStat."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import count
from typing import IO, Any

import numpy as np

from ..._errors import listing, note
from ..._optional import optional
from ..cells import Cells, Table, Words, as_words, joined
from ..cells.numbers import parse_number
from ..cells.series import as_cells
from ..cells.table import clean_names
from ..cells.values import word_of
from ..layout import Expected
from ..limits import check_columns
from .sources import library_errors
from .statistical_dates import kind_of, text_of

_MAKERS = {"sas7bdat": "SAS", "xport": "SAS", "dta": "Stata", "sav": "SPSS", "por": "SPSS"}
# Even a whole file is read in parts, since the library would set aside as many rows as it claims.
_PART_CELLS = 2_000_000


def data_set(
    file: IO[bytes],
    kind: str,
    source: str,
    encoding: str | None,
    expect: Expected,
    cells: int | None,
) -> Iterator[Table]:
    """The file's own missing values, such as `.a` or a declared 99, are missing."""
    maker = _MAKERS[kind]
    function = getattr(optional("pyreadstat", f"reading a {maker} file"), f"read_{kind}")
    options = {"encoding": encoding} if encoding and kind != "por" else {}

    def read(**more: Any) -> Any:
        file.seek(0)
        with library_errors(source, f"not valid as a {maker} file"):
            return function(
                file, output_format="dict", disable_datetime_conversion=True, **options, **more
            )

    def parts(size: int, **more: Any) -> Iterator[dict[str, list[Any]]]:
        for start in count(0, size):
            columns = read(row_offset=start, row_limit=size, **more)[0]
            n_rows = _n_rows(columns)
            if n_rows or not start:
                yield columns
            if n_rows < size or start + size == about.number_rows:
                return

    about = read(metadataonly=True)[1]
    names = about.column_names
    check_columns(source, len(names))
    displays = {name: about.original_variable_types.get(name) or "" for name in names}
    labels = _labels(about, parts, source, expect)

    def column(columns: dict[str, list[Any]], at: int) -> Cells:
        name = names[at]
        values, stored = columns[name], about.readstat_variable_types[name]
        if stored == "string":
            cells: Cells = Words.of(value or "" for value in values)
        elif dated := kind_of(displays[name], maker):
            texts = {value: text_of(value, dated, displays[name], maker) for value in set(values)}
            return Words.of(map(texts.__getitem__, values))
        else:
            cells = as_cells(np.array(values, np.float32 if stored == "float" else np.float64))
        if name not in labels:
            return cells
        return _labelled(cells, labels[name], about.variable_measure.get(name) == "ordinal")

    tables = (
        Table(source, clean_names(names), _n_rows(part), cache(partial(column, part)))
        for part in parts(max(1, (cells or _PART_CELLS) // max(1, len(names))))
    )
    yield from tables if cells else [joined([joined([table]) for table in tables])]


def _n_rows(columns: dict[str, list[Any]]) -> int:
    return len(next(iter(columns.values()), ()))


def _labels(
    about: Any, parts: Callable[..., Iterator[dict[str, list[Any]]]], source: str, expect: Expected
) -> dict[str, dict[str, str]]:
    """For each column that is read by its value labels, the label of each code."""
    labels = {}
    for name, given in about.variable_value_labels.items():
        uses = Counter(label.strip() for label in given.values())
        labels[name] = {
            word_of(code).strip(): label.strip() + f" ({word_of(code)})" * (uses[label.strip()] > 1)
            for code, label in given.items()
        }
    settled = {name: expect.categories[name] for name in labels if name in expect.categories}
    chosen = {name for name, known in settled.items() if set(known) & set(labels[name].values())}
    if unsettled := [name for name in labels if name not in settled]:
        # A scale may label only its ends, and an age only "refused". Those stay numbers.
        first = next(parts(max(1, _PART_CELLS // len(unsettled)), usecols=unsettled))
        found = {name: {word_of(v).strip() for v in set(first[name])} - {""} for name in unsettled}
        whole = [n for n in unsettled if 5 * len(found[n] & labels[n].keys()) >= 4 * len(found[n])]
        chosen.update(whole)
        if whole and not expect.names:
            note(
                f"{source}: read {listing(whole)} by their value labels; "
                "--type COLUMN=number takes the codes"
            )
        partly = [
            name for name in unsettled if name not in chosen and found[name] & labels[name].keys()
        ]
        if partly and not expect.names:
            note(
                f"{source}: {listing(partly)} have labels for only some values, so they are read "
                "by their codes; see --missing and --codes for those that are no amounts"
            )
    return {name: labels[name] for name in chosen}


def _labelled(cells: Cells, labels: dict[str, str], ordered: bool) -> Words:
    codes = as_words(cells)
    words = Words.of(labels.get(word) or word for word in codes.words).take(codes.codes)
    # A point of a scale that has no label is a level all the same.
    scale = sorted({*labels, *codes.words} - {""}, key=lambda code: (parse_number(code) or 0, code))
    order = tuple(str(labels.get(code) or code) for code in scale)
    return replace(words, declared=True, order=order if ordered else ())
