"""A user's fitted model as a teacher. It is asked in the user's own kind of table."""

import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._errors import InputError, listing
from ..table.cells.series import is_from
from ..table.frames import as_table, has_names
from ..table.labels import Label, find_class

# Probabilities may miss a sum of 1 by this much, as half-precision ones do.
_ROUNDING = 0.01


@dataclass(frozen=True)
class Teacher:
    """An `Oracle`.

    Attributes:
        table: The `X` of the fit.
        classes: Those of the fit, or none for a regression.
    """

    model: Any
    table: Any
    classes: tuple[Label, ...]

    @classmethod
    def of(cls, model: Any, table: Any, classes: tuple[Label, ...]) -> "Teacher":
        if isinstance(model, type) or not (callable(model) or _method(model, bool(classes))):
            raise InputError(f"a teacher is a fitted model or a function, not {model!r}")
        if isinstance(table, str | os.PathLike):
            raise InputError("a teacher needs X as a frame or an array, and not as a file's path")
        return cls(model, table, classes)

    @property
    def name(self) -> str:
        return getattr(self.model, "__name__", type(self.model).__name__)

    def __call__(self, sources: Mapping[str, np.ndarray]) -> np.ndarray:
        """Probabilities `(rows, classes)` or numbers `(rows,)`, for the table whose columns have
        the cells of these rows."""
        names = as_table(self.table).names
        if absent := [name for name in sources if name not in names]:
            raise InputError(f"the teacher needs every column, and X lacks {listing(absent)}")
        table = _take_cells(self.table, {names.index(name): rows for name, rows in sources.items()})
        method = _method(self.model, bool(self.classes))
        try:
            answers = np.asarray(
                getattr(self.model, method)(table) if method else self.model(table)
            )
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            raise InputError(f"the teacher {self.name} failed on rows like X's: {cause}") from error
        n_rows = len(next(iter(sources.values())))
        if answers.shape == (n_rows, 1):
            answers = answers[:, 0]
        if answers.shape[:1] != (n_rows,) or answers.ndim > 1 + bool(self.classes):
            raise InputError(f"the teacher gave the shape {answers.shape} for {n_rows:,} rows")
        if answers.dtype.kind == "f" and (bad := np.sum(~np.isfinite(answers))):
            raise InputError(f"the teacher gave NaN or infinity, {bad:,} times for {n_rows:,} rows")
        return self._probabilities(answers) if self.classes else self._numbers(answers)

    def _numbers(self, answers: np.ndarray) -> np.ndarray:
        if hasattr(self.model, "classes_") or answers.dtype.kind not in "fiub":
            raise InputError("the teacher gives classes, but a regression needs numbers")
        return answers.astype(float)

    def _probabilities(self, answers: np.ndarray) -> np.ndarray:
        if answers.ndim == 1 and (answers.dtype.kind != "f" or not np.any(answers % 1)):
            labels, numbers = np.unique(answers.astype(object).astype(str), True, True)[1:]
            if None not in (places := self._places(answers[labels].tolist())):
                return np.eye(len(self.classes))[np.array(places)[numbers]]
            if answers.dtype.kind not in "fb":
                raise self._other_classes(answers[labels].tolist())
        if answers.dtype.kind not in "fiub":
            raise InputError("the teacher's probabilities must be numbers")
        chances = answers.astype(float)
        chances = np.column_stack([1 - chances, chances]) if chances.ndim == 1 else chances
        theirs = getattr(self.model, "classes_", getattr(self.model, "classes", self.classes))
        places = self._places(theirs := np.asarray(theirs, object).tolist())
        if len(places) != len(self.classes) or set(places) != set(range(len(places))):
            raise self._other_classes(theirs)
        if chances.shape[1] != len(places):
            count = chances.shape[1]
            raise InputError(f"the teacher has {count} classes, but y has {listing(self.classes)}")
        if chances.min() < 0 or np.any(abs(chances.sum(axis=1) - 1) > _ROUNDING):
            raise InputError("the teacher must give probabilities: none below 0, adding up to 1")
        return (chances / chances.sum(axis=1, keepdims=True))[:, np.argsort(np.array(places))]

    def _places(self, labels: list[Any]) -> list[int | None]:
        return [find_class(label, self.classes) for label in labels]

    def _other_classes(self, theirs: list[Any]) -> InputError:
        ours = listing(self.classes)
        return InputError(f"the teacher has the classes {listing(theirs)}, but y has {ours}")


def _method(model: Any, classifies: bool) -> str | None:
    names = ("predict_proba", "predict") if classifies else ("predict",)
    return next((name for name in names if hasattr(model, name)), None)


def _take_cells(table: Any, rows: dict[int, np.ndarray]) -> Any:
    """A table of the same kind and types, with these rows of the columns at these positions."""
    if is_from("pandas", table, "DataFrame"):
        parts = [table.iloc[own, [at]].reset_index(drop=True) for at, own in rows.items()]
        return sys.modules["pandas"].concat(parts, axis=1)
    if hasattr(table, "tocsr"):
        from scipy import sparse

        columns = table.tocsc()
        return sparse.hstack([columns[:, [at]].tocsr()[own] for at, own in rows.items()], "csr")
    if not has_names(table):
        array = np.asarray(table, object if isinstance(table, list | tuple) else None)
        return np.column_stack([array[own, at] for at, own in rows.items()])
    if isinstance(table, np.ndarray):
        names = [str(np.asarray(table.dtype.names)[at]) for at in rows]
        fields = [table[name][own] for name, own in zip(names, rows.values(), strict=True)]
        return np.rec.fromarrays(fields, [(name, table.dtype[name]) for name in names])
    if isinstance(table, list | tuple):
        names = list(dict.fromkeys(name for row in table for name in row))
        cells = [[table[row].get(names[at]) for row in own] for at, own in rows.items()]
        return [
            dict(zip([names[at] for at in rows], row, strict=True))
            for row in zip(*cells, strict=True)
        ]
    if isinstance(table, Mapping):
        names = list(table)
        return {names[at]: _take(table[names[at]], own) for at, own in rows.items()}
    import narwhals

    frame = narwhals.from_native(table, eager_only=True, pass_through=True)
    if frame is table:
        raise InputError(f"a teacher needs X as a frame or an array, not a {type(table).__name__}")
    parts = [frame.select(frame.columns[at])[own] for at, own in rows.items()]
    return narwhals.concat(parts, how="horizontal").to_native()


def _take(cells: Any, rows: np.ndarray) -> Any:
    if isinstance(cells, list | tuple):
        return [cells[row] for row in rows]
    return np.asarray(cells)[rows]
