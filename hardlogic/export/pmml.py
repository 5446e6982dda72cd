"""PMML 4.4: a Scorecard where the shape allows, and otherwise the circuit as derived fields."""

import re
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element, indent, tostring

from .._errors import InputError, excerpt
from .._version import __version__
from ..model.losses import Wording, rules_on_one_column
from ..model.plain import PlainModel
from ..table.labels import Label
from .float32 import for_float32
from .pmml_circuit import scores
from .pmml_fields import NUMBER, WORD, Fields, Term, apply, constant, element, expression
from .pmml_reasons import ReasonCodes
from .pmml_scorecard import characteristics
from .reason_options import check_reasons
from .text import formula_lines, title

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_TYPES = {str: "string", bool: "boolean", int: "integer", float: "double"}


def write(
    model: PlainModel,
    *,
    float32: Sequence[str] = (),
    reasons: int = 0,
    reasons_to: Label | None = None,
    wording: Wording | None = None,
) -> str:
    check_reasons(reasons, reasons_to, wording)
    model = for_float32(model, float32)
    fields = Fields(model.circuit)
    if _is_scorecard(model):
        codes = ReasonCodes(model, reasons_to, wording) if reasons else None
        target, body = _scorecard(model, fields, reasons, codes)
    elif reasons:
        raise InputError(
            "PMML has reason codes only for a scorecard, or a score whose items each test one "
            "column, with plain words as classes; SQL has them for every shape"
        )
    else:
        target, body = _general(model, fields)
    used = (element("MiningField", name=column.name) for column in fields.inputs)
    aim = element("MiningField", name=target.get("name"), usageType="target")
    body.insert(0, element("MiningSchema", *used, aim))
    if fields.derived:
        body.insert(2, element("LocalTransformations", *fields.derived))
    application = element("Application", name="hardlogic", version=__version__)
    root = element(
        "PMML",
        element("Header", application, description=" ".join([title(model), *formula_lines(model)])),
        element("DataDictionary", *fields.dictionary(), target),
        body,
        xmlns="http://www.dmg.org/PMML-4_4",
        version="4.4",
    )
    indent(root)
    text = tostring(root, "unicode")
    if found := _NOT_IN_XML.search(text):
        raise InputError(f"the model holds the character {excerpt(found[0])}, which XML cannot")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'


def _is_scorecard(model: PlainModel) -> bool:
    """Its classes stand in an element's text, where only plain words are safe."""
    alone = sum(map(len, rules_on_one_column(model.circuit).values()))
    plain = all(text and text == " ".join(text.split()) for text in map(str, model.classes))
    return model.shape in ("scorecard", "score") and 0 < alone == model.n_rules and plain


def _scorecard(
    model: PlainModel, fields: Fields, reasons: int, codes: ReasonCodes | None
) -> tuple[Element, Element]:
    points = fields.fresh("points")
    total = element("OutputField", name=points, feature="predictedValue", **NUMBER)
    outputs = element("Output", total)
    if model.is_regression:
        outputs.append(_output(fields, "prediction", _prediction(model, points), **NUMBER))
    else:
        kind = _class_type(model)
        first, second = (constant(_class_text(label), kind) for label in model.classes)
        choice = apply("if", _is_second_class(model, points), second, first)
        outputs.append(_output(fields, "prediction", choice, optype="categorical", dataType=kind))
        outputs.extend(list(_probabilities(model, fields, [points])))
    for rank, code in enumerate(codes.ranked(fields, reasons) if codes else (), 1):
        outputs.append(_output(fields, f"reason_{rank}_code", code, **WORD))
    bins = characteristics(model, fields, codes)
    options = {"initialScore": model.base[0], "useReasonCodes": str(bool(codes)).lower()}
    options |= {"reasonCodeAlgorithm": codes.algorithm} if codes else {}
    body = element("Scorecard", outputs, bins, functionName="regression", **options)
    return element("DataField", name=fields.fresh("score"), **NUMBER), body


def _prediction(model: PlainModel, points: Element | str) -> Element:
    score = apply("/", apply("-", points, model.origin), model.scale)
    if model.link == "log":
        return apply("exp", score)
    return score if model.floor is None else apply("max", score, model.floor)


def _general(model: PlainModel, fields: Fields) -> tuple[Element, Element]:
    """The model's own element only hands on the decision, which the derived fields make."""
    typed = (
        NUMBER if model.is_regression else {"optype": "categorical", "dataType": _class_type(model)}
    )
    prediction = fields.fresh("prediction")
    outputs = element(
        "Output", element("OutputField", name=prediction, feature="predictedValue", **typed)
    )
    totals = scores(model, fields)
    names = ["points"] if len(totals) == 1 else [f"points_{label}" for label in model.classes]
    outputs.extend([_output(fields, *pair, **NUMBER) for pair in zip(names, totals, strict=True)])
    labels = list(map(_class_text, model.classes))
    values = (element("Value", value=label) for label in labels)
    if not labels:
        value = fields.derive("value", _prediction(model, totals[0]))
        term = element("NumericPredictor", name=value, coefficient=1)
        table = element("RegressionTable", term, intercept=0)
        body = element("RegressionModel", outputs, table, functionName="regression")
    else:
        outputs.extend(list(_probabilities(model, fields, totals)))
        root = element("Node", element("True"), *_choices(model, fields, totals))
        body = element("TreeModel", outputs, root, functionName="classification")
    return element("DataField", *values, name=fields.fresh(model.target or "y"), **typed), body


def _choices(model: PlainModel, fields: Fields, totals: list[str]) -> Iterator[Element]:
    """The first class whose lead is 0 wins."""
    if len(totals) == 1:
        leads: list[Term] = [apply("if", _is_second_class(model, totals[0]), -1, 0), 0]
    else:
        shifted = [apply("+", *pair) for pair in zip(totals, model.offsets, strict=True)]
        most = fields.derive("most points", apply("max", *shifted))
        leads = [apply("-", total, most) for total in shifted]
    for index, (label, lead) in enumerate(zip(model.classes, leads, strict=True)):
        field = fields.derive(f"lead {index}", lead)
        test = element("SimplePredicate", field=field, operator="greaterOrEqual", value=0)
        yield element("Node", test, score=_class_text(label))


def _is_second_class(model: PlainModel, points: str) -> Element:
    beyond = "greaterThan" if model.positive == model.classes[1] else "lessThan"
    return apply(beyond, points, -model.offsets[0])


def _probabilities(model: PlainModel, fields: Fields, totals: list[str]) -> Iterator[Element]:
    points: list[Term] = [*totals]
    if len(totals) == 1:
        own = apply("-", totals[0], model.origin)
        points = [own if label == model.positive else 0 for label in model.classes]
    for label, mine in zip(model.classes, points, strict=True):
        # Some evaluators refuse an infinite result.
        logs = (apply("min", apply("/", apply("-", x, mine), model.scale), 700) for x in points)
        odds = apply("sum", *(apply("exp", log) for log in logs))
        yield _output(fields, f"p_{label}", apply("/", 1, odds), **NUMBER)


def _output(fields: Fields, name: str, term: Term, **typed: str) -> Element:
    name = fields.fresh(name)
    return element("OutputField", expression(term), name=name, feature="transformedValue", **typed)


def _class_type(model: PlainModel) -> str:
    if any(isinstance(label, int) and abs(label) >= 2**31 for label in model.classes):
        raise InputError("PMML's evaluators have integers of 32 bits; make the classes text")
    return _TYPES[type(model.classes[0])]


def _class_text(label: Label) -> str:
    return str(label).lower() if isinstance(label, bool) else str(label)
