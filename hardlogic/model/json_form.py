"""The JSON form. Unknown keys are refused, outside the metadata: they might change the function."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

from .._errors import InputError, listing
from .._plain import plain
from ..table.columns import Column
from ..table.conditions import Compare, Missing, OneOf, Ramp
from .circuit import AtLeast, Builder, Circuit, Node, Parity, inputs_of, signed
from .column_text import TRENDS
from .gates import Lookup
from .plain import AnyModel, PlainModel
from .ports import AnyCircuit, PlainCircuit
from .tokens import VERSION, NewerVersion, NotAModel, check_version

# Each kind's class and keys. The keys are the format, so they are spelled out here.
_NODES: dict[str, tuple[type, tuple[str, ...]]] = {
    "compare": (Compare, ("column", "op", "value")),
    "one_of": (OneOf, ("column", "values")),
    "missing": (Missing, ("column",)),
    "ramp": (Ramp, ("column", "low", "high")),
    "at_least": (AtLeast, ("count", "inputs", "weights")),
    "parity": (Parity, ("inputs",)),
    "lookup": (Lookup, ("table", "inputs")),
}
_KINDS = {cls: kind for kind, (cls, _) in _NODES.items()}
_COLUMN_LISTS = ("categories", "codes", "missing", "levels")
_COLUMN_KEYS = (*_COLUMN_LISTS, "written", "source", "part", "zone", "narrow")
# Later formats add these. Each is written only where it differs from the class's default.
_OPTIONAL = ("shape", "origin", *TRENDS, "power", "floor", "exposure", "event", "baseline")
_LISTS = frozenset([*_COLUMN_LISTS, "values", "inputs", "weights", "classes", "points", "base",
                    "offsets", *TRENDS, "baseline", "columns", "nodes", "rules",
                    "outputs", "state"])  # fmt: skip


def to_json(model: PlainModel) -> bytes:
    head = {
        "task": "regress" if model.is_regression else "classify",
        "target": model.target,
        "classes": model.classes,
        "positive": model.positive,
        "scale": model.scale,
        "base": model.base,
        "offsets": model.offsets,
        **{
            key: value
            for key in _OPTIONAL
            if (value := getattr(model, key)) != getattr(PlainModel, key)
        },
    }
    pairs = zip(model.circuit.outputs, model.rule_points, strict=True)
    rules = [{"node": literal, "points": points} for literal, points in pairs]
    return _written(head, model.circuit, {"rules": rules}, {"metadata": model.metadata})


def ports_to_json(circuit: PlainCircuit) -> bytes:
    width = len(circuit.output_names)
    outputs = zip(circuit.output_names, circuit.outputs[:width], strict=True)
    state = zip(circuit.initial, circuit.outputs[width:], strict=True)
    # The bits of state are the last columns.
    tables: dict[str, list[Any]] = {
        "outputs": [{"name": name, "node": literal} for name, literal in outputs],
        "state": [{"initial": bit, "node": literal} for bit, literal in state],
    }
    return _written({"task": "circuit"}, circuit, tables, {})


def _written(
    head: dict[str, Any], circuit: Circuit, tables: dict[str, list[Any]], tail: dict[str, Any]
) -> bytes:
    head = {"format": "hardlogic", "version": VERSION, **head}
    tables = {
        "columns": [
            {key: value for key, value in asdict(column).items() if key == "name" or value}
            for column in circuit.columns
        ],
        "nodes": list(map(_entry, circuit.nodes)),
        **tables,
    }

    def dumps(value: Any) -> str:
        return json.dumps(value, ensure_ascii=False, allow_nan=False, default=_plain_metadata)

    # One entry to a line, so that two models can be compared with diff.
    parts = [f'"{key}": {dumps(value)}' for key, value in head.items()]
    for key, entries in tables.items():
        parts.append(f'"{key}": [' + ",".join(f"\n    {dumps(item)}" for item in entries) + "\n  ]")
    parts += [f'"{key}": {dumps(value)}' for key, value in tail.items()]
    return ("{\n  " + ",\n  ".join(parts) + "\n}\n").encode("utf-8", "backslashreplace")


def _entry(node: Node) -> dict[str, Any]:
    kind = _KINDS[type(node)]
    return {"kind": kind} | {key: getattr(node, key) for key in _NODES[kind][1]}


def _plain_metadata(value: Any) -> Any:
    if (converted := plain(value)) is value:
        raise InputError(f"the metadata holds a {type(value).__name__}, which JSON cannot")
    return converted


def from_json(text: str, source: str, kind: type[AnyModel]) -> AnyModel:
    with _opened(text, source) as document:
        if document.get("task") != "circuit":
            return _model(document, kind)
    raise NotAModel.at(source)


def ports_from_json(text: str, source: str, kind: type[AnyCircuit]) -> AnyCircuit:
    with _opened(text, source) as document:
        if document.get("task") == "circuit":
            keys = ("format", "version", "task", "columns", "nodes", "outputs", "state")
            builder, renamed = _graph(fields := _fields(document, keys))
            outputs = _readers(fields["outputs"], "output", "name", renamed)
            state = _readers(fields["state"], "state", "initial", renamed)
            logic = builder.finish([signed(entry["node"], renamed) for entry in outputs + state])
            return kind._of(logic, [x["name"] for x in outputs], [x["initial"] for x in state])
    raise InputError(f"{source} is a model, and not a circuit")


@contextmanager
def _opened(text: str, source: str) -> Iterator[dict[str, Any]]:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source} is damaged: it is not valid JSON ({error})") from None
    if not isinstance(document, dict) or document.get("format") != "hardlogic":
        raise InputError(f'{source} is not a model: it lacks "format": "hardlogic"')
    try:
        check_version(document.get("version"))
        yield document
    except NewerVersion as error:
        raise InputError(f"{source}: {error}") from None
    except InputError as error:
        raise InputError(f"{source} is damaged: {error}") from None


def _model(document: dict[str, Any], kind: type[AnyModel]) -> AnyModel:
    simple = ("target", "classes", "positive", "scale", "base", "offsets")
    required = ("format", "version", "task", *simple, "columns", "nodes", "rules")
    fields = _fields(document, required, (*_OPTIONAL, "metadata"))
    if fields["task"] != ("classify" if fields["classes"] else "regress"):
        raise InputError('"task" must be "classify" with classes, or "regress" without')
    if not isinstance(metadata := fields.get("metadata", {}), dict):
        raise InputError('"metadata" must be an object')

    builder, renamed = _graph(fields)
    rules = _readers(fields["rules"], "rule", "points", renamed)
    return kind(
        circuit=builder.finish([signed(rule["node"], renamed) for rule in rules]),
        rule_points=tuple(rule["points"] for rule in rules),
        metadata=metadata,
        **{key: fields[key] for key in (*simple, *_OPTIONAL) if key in fields},
    )


def _graph(fields: dict[str, Any]) -> tuple[Builder, list[int]]:
    """The columns and the nodes, and the literal that each node's number became."""
    columns = []
    for index, entry in enumerate(fields["columns"], 1):
        with _inside(f"column {index}"):
            columns.append(Column(**_fields(entry, ("name", "kind"), _COLUMN_KEYS)))
    builder, renamed = Builder(columns), [0]
    for index, entry in enumerate(fields["nodes"], 1):
        with _inside(f"node {index}"):
            node = _node(entry)
            _check_references(inputs_of(node), index)
            renamed.append(builder.add(node, renamed))
    return builder, renamed


def _readers(entries: list[Any], word: str, key: str, renamed: list[int]) -> list[dict[str, Any]]:
    """Entries that each have this key, and read a node."""
    found = []
    for index, entry in enumerate(entries, 1):
        with _inside(f"{word} {index}"):
            found.append(_fields(entry, ("node", key)))
            _check_references((found[-1]["node"],), len(renamed))
    return found


def _node(entry: Any) -> Node:
    kind = entry.get("kind") if isinstance(entry, dict) else None
    if not isinstance(kind, str) or kind not in _NODES:
        raise InputError(f'"kind" must be one of {listing(_NODES)}')
    cls, keys = _NODES[kind]
    fields = _fields(entry, ("kind", *keys))
    return cls(*(fields[key] for key in keys))


def _check_references(literals: tuple[Any, ...], limit: int) -> None:
    if not all(type(literal) is int and 0 < abs(literal) < limit for literal in literals):
        raise InputError("it refers to a node that does not come before it")


def _fields(
    entry: Any, required: tuple[str, ...], optional: tuple[str, ...] = ()
) -> dict[str, Any]:
    if not isinstance(entry, dict):
        raise InputError("expected an object")
    if absent := [key for key in required if key not in entry]:
        raise InputError(f"it lacks {listing(absent)}")
    if unknown := [key for key in entry if key not in required + optional]:
        raise InputError(f"it has the unknown key {listing(unknown)}")
    if wrong := [key for key in entry if key in _LISTS and not isinstance(entry[key], list)]:
        raise InputError(f"{listing(wrong)} must be a list")
    return {key: tuple(value) if key in _LISTS else value for key, value in entry.items()}


@contextmanager
def _inside(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
