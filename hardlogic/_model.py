"""The public model. It stands above the packages that it calls, which know only `PlainModel`.

Each method imports its package when it is called, so that loading and predicting start quickly.
"""

import html
import os
from collections.abc import Collection
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

import numpy as np

from ._disk import PathLike, decode, read_bytes, write_atomically
from ._errors import InputError, excerpt, note
from .model.column_text import column_name
from .model.json_form import from_json, to_json
from .model.parsing import parse_model
from .model.plain import PlainModel
from .model.tokens import VERSION
from .model.trends import evidently_follows
from .table.labels import Label

if TYPE_CHECKING:
    from .model.losses import Wording
    from .reason.column_reasons import ColumnReason
    from .reason.explanations import Explanation
    from .reason.reasons import Reason
    from .reason.verdict import Verdict

TIME_LIMIT = 60.0


@dataclass(frozen=True, kw_only=True, repr=False)
class Model(PlainModel):
    """Rules with integer points. `str()` gives the text form, which is all that runs.

    Get one from an estimator's `model_`, from `hardlogic.load` or from `Model.from_text`. A model
    never changes: `refit` and its like return a new one. Loading and using it does not import JAX.

    Each tuple of points has one entry per class, or one in all for two classes or a regression.
    Arrays and NumPy's scalars are taken too, and kept as tuples of Python's values.

    Attributes:
        target: The name of the predicted column.
        classes: A tuple of the classes. A tie goes to the earlier one. A regression has none.
        positive: With two classes, the one that the points count towards. Otherwise None.
        circuit: A `Circuit` of the columns and the rules, with one output for each rule.
        rule_points: For each rule, the tuple of points that it adds when it holds.
        base: The tuple of points of a row for which no rule holds.
        offsets: A tuple that is added to the points for the decision, but not for probabilities.
        scale: Points per unit of the score, which `link` turns into the prediction.
        origin: The points at which the log-odds, or a regression's prediction, are 0. So either
            is `(points - origin) / scale`. With three or more classes it is 0.
        increasing: The columns declared never to lower the points as they rise. A model whose
            rules contradict that is refused, and `refit` keeps it true.
        decreasing: Likewise, those that never raise them.
        shape: The form in which it is printed and refitted: "rules", "scorecard", "score", "any" or
            "list". In a list, each rule also says that no earlier one holds.
        power: The Tweedie power of a regression with the log link: 1 for Poisson's loss, 2 for the
            Gamma's, or between them. Otherwise None.
        floor: The least prediction of a regression with the identity link, or None.
        exposure: If the prediction is a rate, the name of what it is per. Otherwise "".
        event: In a survival model, the name of the event's column. The `target` is then its time.
        baseline: In a survival model, pairs of a time and the cumulative hazard from then on, at a
            hazard ratio of 1. The last time ends the follow-up.
        peak: A scorecard's columns whose points rise and then fall.
        valley: Those whose points fall and then rise.
        metadata: A dict of facts about training. No part of the model's function or equality.

    Examples:
        >>> model = Model.from_text('''
        ... hardlogic 3
        ... predict risk: "high" if points > 0, else "low"
        ... scale 2
        ... base        -3
        ... age > 60    +2
        ... dose > 1.5  +2
        ... column age: number
        ... column dose: number
        ... ''')
        >>> table = {"age": [70, 70], "dose": [2.0, 1.0]}
        >>> model.points(table).tolist(), model.predict(table).tolist()
        ([1, -1], ['high', 'low'])
        >>> model.prove('age < 50 implies "low"').status
        'proved'
    """

    def __post_init__(self) -> None:
        super().__post_init__()
        _check_trends(self)

    @classmethod
    def from_text(cls, text: str) -> "Model":
        """Parse the text form.

        Args:
            text: What `str(model)` gives, as it is or edited.

        Returns:
            The model, with no metadata.

        Raises:
            InputError: If the text is not a valid model.
        """
        return parse_model(text, "the model's text", cls)

    def __str__(self) -> str:
        from .model.text_form import format_model

        return format_model(self)

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(str(self))}</pre>"

    def save(self, path: PathLike) -> None:
        """Write the model to a file, which `hardlogic.load` reads.

        Args:
            path: The file. It gets the JSON form or, if the name ends in .txt, the text form, which
                has no metadata. An existing file is replaced whole or not at all.
        """
        write_atomically(path, f"{self}\n".encode() if wants_text(path) else to_json(self))

    @property
    def format_version(self) -> int:
        """The version of the model format in which it is written, which is always the latest."""
        return VERSION

    def rule_table(
        self,
        table: Any = None,
        labels: Any = None,
        *,
        weights: Any = None,
        counts: Any = None,
        exposure: Any = None,
    ) -> Any:
        """Measure each rule.

        Args:
            table: The rows to measure on, as for `predict`. None is the training rows, as counted
                in `fit`.
            labels: `(rows,)`, or a column's name. None is the table's target column. For a
                survival model, as `RuleSurvival.fit` takes them.
            weights: How much each row matters, `(rows,)`, or a column's name. None is the column
                that the fit had, if any, and False weighs all alike.
            counts: The cases that each row stands for, likewise.
            exposure: Each row's exposure, likewise, if the model predicts a rate.

        Returns:
            A pandas frame with a row for each rule, and these columns.

            - `rule`, its text, and `literals`, its length.
            - `points`, or `points_CLASS` for each of three or more classes.
            - `favours`, the class that its points favour. A regression has none.
            - `coverage`, the share of rows for which it holds.
            - `precision`, the share of those that have that class or, in a regression, that lie on
              its side of the mean.
            - For the shape "any", `adds`, the positive cases that no earlier rule catches.

        Raises:
            InputError: If there is no table and the model has no training counts, as after
                `from_text`.
        """
        from .model.quality import rule_table

        return rule_table(self, table, labels, weights, counts, exposure)

    def card(self) -> Any:
        """List a scorecard's bins.

        Returns:
            A pandas frame with a row for each bin. A row's total also takes in `base`. The figures
            use the fit's weights and exposure.

            - `column`, `bin` and `points`.
            - `share`, of the training rows.
            - `rate`, that of the positive class among those, or a regression's mean target. A
              survival model has none.
            - With two classes, `woe`, the weight of evidence for the positive one, and `iv`, which
              adds up over a column's bins to its information value.
            - With the log link, `factor`, the bin's relativity or hazard ratio.

        Raises:
            InputError: If the shape is not "scorecard".
        """
        from .model.cards import card

        return card(self)

    def risk_table(self, horizons: Any = None) -> Any:
        """List the probability at each total of the points.

        Args:
            horizons: For a survival model, a list of times. None is three round ones.

        Returns:
            A pandas frame with each `total`, lowest first, and the positive class's `risk` at it.
            It has every sum of the rules' points, even of rules that cannot hold together. A
            survival model has a `risk_TIME` for each horizon, which is that of the event by then.

        Raises:
            InputError: Unless the model is of two classes or of survival, and has no ramps and at
                most 100,000 totals.
        """
        from .model.cards import risk_table

        return risk_table(self, horizons)

    def quality(
        self,
        table: Any,
        labels: Any = None,
        *,
        weights: Any = None,
        counts: Any = None,
        exposure: Any = None,
    ) -> dict[str, float | None]:
        """Measure the rules as a whole, as the RNS paper does.

        Args:
            table: The rows to measure on, as for `predict`.
            labels: `(rows,)`, or a column's name. None is the table's target column. For a
                survival model, as `RuleSurvival.fit` takes them.
            weights: How much each row matters, `(rows,)`, or a column's name. None is the column
                that the fit had, if any, and False weighs all alike.
            counts: The cases that each row stands for, likewise.
            exposure: Each row's exposure, likewise, if the model predicts a rate.

        Returns:
            A dict. `rule_accuracy`, `rule_coverage` and `rule_length` are the means of the
            precision, coverage and literals in `rule_table`. `rule_diversity` is one minus the mean
            Jaccard index of two rules' rows. `log_connections` is the natural logarithm of the
            number of rules and gates' inputs. What is undefined is None.
        """
        from .model.metrics import read_weighed
        from .model.quality import quality

        return quality(self, *read_weighed(self, table, labels, weights, counts, exposure))

    def explain(
        self,
        table: Any,
        row: int | None = None,
        *,
        change: Collection[str] | None = None,
        to: Label | None = None,
        time_limit: float | None = TIME_LIMIT,
    ) -> "Explanation":
        """Find the rules that hold for a row, the facts that force its class, and what changes it.

        Args:
            table: One row as a mapping or a pandas series, or a table as for `predict`.
            row: Which row of the table, counted from 0. None needs a table of one row.
            change: The names of the columns that may change. None is all.
            to: The class that the change must give. None is any other.
            time_limit: Seconds for the solver, or None for no limit.

        Returns:
            An `Explanation`, which prints in words. A regression's has no change.
        """
        from .reason.explanations import explain

        return explain(self, table, row, change, to, time_limit)

    def reasons(self, table: Any, top: int = 3) -> "list[list[Reason]]":
        """Find the rules that did most for each row's prediction, by holding or by failing.

        Args:
            table: As for `predict`.
            top: At most this many for a row.

        Returns:
            For each row, a list of `Reason(rule, holds, points)`, the strongest first.
        """
        from .reason.reasons import reasons

        return reasons(self, table, top)

    def column_reasons(
        self, table: Any, top: int = 4, *, to: Label | None = None, wording: "Wording | None" = None
    ) -> "list[list[ColumnReason]]":
        """Find the columns that have cost each row the most points, as for adverse action codes.

        Args:
            table: As for `predict`.
            top: At most this many for a row.
            to: The class on the way to which the points were lost, such as "good". None is each
                row's runner-up. A regression's points are lost towards a higher value.
            wording: A mapping from a column's name to a text, or to a pair of a code and a text.
                The key "NAME is missing" gives those for a missing value. Without an entry, the
                text is the row's fact, such as `age = 23`.

        Returns:
            For each row, a list of `ColumnReason(column, points, text, code)`, the largest loss
            first. No column is named twice.
        """
        from .reason.column_reasons import column_reasons

        return column_reasons(self, table, top, to, wording)

    def contributions(self, table: Any) -> Any:
        """Divide each row's points among the columns.

        A rule on several columns divides its points among those that make it hold.

        Args:
            table: As for `predict`.

        Returns:
            A pandas frame, `(rows, tested columns)`, whose rows add up with `base` to exactly
            `points`. With three or more classes, its columns are pairs of a class and a column.
        """
        from .reason.attribution import contributions

        return contributions(self, table)

    def covered(self, table: Any, rule: int) -> np.ndarray:
        """Find the rows for which a rule holds. A graded rule holds from ½ upward.

        Args:
            table: As for `predict`.
            rule: The rule's position, from 0.

        Returns:
            An array of the rows' positions, from 0.
        """
        from .reason.reasons import covered

        return covered(self, table, rule)

    def prove(self, claim: str, *, time_limit: float | None = TIME_LIMIT) -> "Verdict":
        """Decide a claim over all possible rows, with unseen categories and missing values too.

        Args:
            claim: `CONDITION implies [not] CLASS`, or one of `increasing`, `decreasing` and
                `ignores` with `COLUMN [for CLASS]`. A condition is written as in the text form. A
                regression has a bound in place of a class, as in `age < 18 implies price <= 10`.
            time_limit: Seconds after which the verdict is "undecided", or None for no limit.

        Returns:
            A `Verdict`, which is true only if the claim is proved. If it is refuted, `rows` holds
            a counterexample.

        Raises:
            InputError: If the claim cannot be parsed, or names an unknown column or class.
        """
        from .reason.proofs import prove

        return prove(self, claim, time_limit)

    def diff(
        self, other: "Model", *, points: bool = False, time_limit: float | None = TIME_LIMIT
    ) -> "Verdict":
        """Prove that two models predict alike on all possible rows, or find one where they differ.

        Args:
            other: The model to compare with. A regression compares only with a regression.
            points: Require the points to agree too.
            time_limit: Seconds after which the verdict is "undecided", or None for no limit.

        Returns:
            A `Verdict`, which is true only if the models are proved equivalent. If they differ,
            `rows` holds a row that shows it.
        """
        from .reason.differences import diff

        return diff(self, other, points, time_limit)

    def export(self, to: str, path: PathLike | None = None, **options: Any) -> str | bytes:
        """Write the model as a program that needs no hardlogic.

        Args:
            to: "python", "sql", "c", "onnx", "pmml", "verilog", "testbench" (for the Verilog) or
                "aiger". For a scorecard, also "csv" or "xlsx".
            path: A file to write it to as well, or None. For AIGER, one that ends in .aig is
                binary.
            **options: Those that the format takes.

                - SQL: `dialect` is "sqlite" (the default), "duckdb", "postgres", "spark",
                  "bigquery", "snowflake" or "sqlserver". `table` ("data") is the table to read.
                  `keep` lists columns to pass on. `probabilities=True` adds each class's.
                - SQL, and a scorecard's PMML: `reasons` (0), `reasons_to` and `wording` are the
                  `top`, `to` and `wording` of `column_reasons`.
                - Python, SQL, C, ONNX and PMML: `float32` lists columns that will hold float32,
                  beside those that did in training.
                - C and Verilog: `name` ("hardlogic") is the prefix of their names. `inputs` is
                  "floats" (the default) or "integers" for C, and "conditions" (the default) or
                  "values" for Verilog. With the latter of each, `ranges` maps a number column's
                  name, or None for all others, to `(lowest, highest)` or
                  `(lowest, highest, step)`.
                - Verilog: `pipeline` (0) is the number of clocked stages.
                - A test bench: Verilog's options, and `rows`, a table of the cases to try.

        Returns:
            The program as text, or as bytes for ONNX, xlsx and binary AIGER.

        Raises:
            InputError: If the format cannot hold this model, or has no such option.
        """
        from .export import export

        return export(self, to, path, options)

    def refit(
        self,
        table: Any,
        labels: Any = None,
        *,
        weights: Any = None,
        counts: Any = None,
        groups: Any = None,
        exposure: Any = None,
    ) -> "Model":
        """Fit new points to the rules as they stand.

        The loss, the trends, the class weights, the scale, the origin and the cut-off stay. A
        `DataWarning` says where the scale is too coarse or had to change, or where the cut-off now
        selects quite other rows.

        Args:
            table: The rows to fit, as for `predict`. Each class must occur.
            labels: `(rows,)`, or a column's name. None is the table's target column. For a
                survival model, as `RuleSurvival.fit` takes them.
            weights: How much each row matters, `(rows,)`, or a column's name. None is the column
                that the fit had, if any, and False weighs all alike.
            counts: The cases that each row stands for, likewise.
            groups: Each row's group, likewise. A group's rows count as less evidence.
            exposure: Each row's exposure, likewise, if the model predicts a rate.

        Returns:
            A new model with the same rules, in the same order.
        """
        from .learn.refit import refit

        given = {"weights": weights, "counts": counts, "group": groups, "exposure": exposure}
        return public(refit(self, table, labels, given))

    def calibrate(
        self,
        table: Any,
        labels: Any = None,
        *,
        weights: Any = None,
        counts: Any = None,
        groups: Any = None,
    ) -> "Model":
        """Fit the probabilities to some rows, by changing only the scale and the origin.

        A survival model gets a new scale and a new baseline, in which censored rows count for as
        long as they were followed.

        Args:
            table: The rows to fit, as for `predict`. Both classes must occur.
            labels: `(rows,)`, or a column's name. None is the table's target column. For a
                survival model, as `RuleSurvival.fit` takes them.
            weights: How much each row matters, `(rows,)`, or a column's name. None is the column
                that the fit had, if any, and False weighs all alike.
            counts: The cases that each row stands for, likewise.
            groups: Each row's group, likewise. A group's rows count as less evidence.

        Returns:
            A new model with the same rules, points and cut-off.

        Raises:
            InputError: Unless the model is of two classes or of survival.
        """
        from .learn.refit import calibrate

        given = {"weights": weights, "counts": counts, "group": groups}
        return public(calibrate(self, table, labels, given))


def public(model: PlainModel) -> Model:
    """What the learner gave, as users get it."""
    return Model(**{each.name: getattr(model, each.name) for each in fields(model)})


def load_model(path: PathLike) -> Model:
    """`hardlogic.load`, for a job that needs a model."""
    return from_any_form(read_text(path), str(path))


def read_text(path: PathLike) -> str:
    content = read_bytes(path)
    try:
        text = decode(content, str(path))
    except InputError:
        raise InputError(f"{path} is damaged or not a model: it is not UTF-8 text") from None
    if not text.strip():
        raise InputError(f"{path} is empty, so it is damaged or not a model")
    return text


def is_json(text: str) -> bool:
    return text.lstrip().startswith("{")


def from_any_form(text: str, source: str) -> Model:
    return (from_json if is_json(text) else parse_model)(text, source, Model)


def wants_text(path: PathLike) -> bool:
    return isinstance(path, str | os.PathLike) and os.fspath(path).lower().endswith(".txt")


def _check_trends(model: Model) -> None:
    """Learned rules show their trends one by one. Only rules written by hand need the solver."""
    for column in model.circuit.columns if model.trends else ():
        points, trend = [amounts[0] for amounts in model.rule_points], model.trends.get(column.name)
        if not trend or evidently_follows(model.circuit, points, column.name, trend):
            continue
        word = "increasing" if trend > 0 else "decreasing"
        declared = f"column {excerpt(column.name)} is declared {word}"
        try:
            verdict = model.prove(f"{word} {column_name(column)}")
        except InputError as error:
            note(f"{declared}, which could not be checked: {error}")
            continue
        if verdict.status == "undecided":
            note(f"{declared}, which could not be checked in time; use prove with more time")
        elif not verdict:
            raise InputError(
                f'{declared}, but it is not; correct the points, or remove "{word}". {verdict}'
            )
