"""The exported names and the command's flags, in a form that JSON can hold."""

import argparse
import dataclasses
import importlib
import inspect
import re
from contextlib import suppress
from functools import cached_property
from types import FunctionType
from unittest import mock

from hardlogic.cli import main

PACKAGES = ("hardlogic", "hardlogic.report", "hardlogic.train", "rns_jax", "dbnets", "lnn", "train")
# Flax adds these to every module, and they are Flax's to change.
_FLAX = ("parent", "name", "scope")
_SPECIAL = ("__call__", "__len__", "__iter__", "__getitem__")


def exported(package):
    """For each name and each public member, its parameters, or None if it has none."""
    module, found = importlib.import_module(package), {}
    for name in module.__all__:
        value = getattr(module, name)
        found[name] = _parameters(value) if _is_ours(value) else None
        if inspect.isclass(value) and _is_ours(value):
            found |= {f"{name}.{member}": each for member, each in _members(value)}
    return found


def documented(package, source):
    """The part of `exported` that the manual in the checkout `source` shows."""
    module = importlib.import_module(package)
    page = "train" if package == "hardlogic.train" else package
    reference = (source / "docs" / "reference" / f"{page}.rst").read_text("utf-8")
    without_signature = re.findall(r"autoclass:: (\w+)\(\)", reference)
    without_members = re.findall(r"autoclass:: (\w+)\n +:no-members:", reference)
    manual = "".join(page.read_text("utf-8") for page in (source / "docs").glob("*.md"))
    to_set = re.findall(r"`(\w+) = ", manual)  # as a layer's `reads_reals = True`
    names = exported(package)
    members = [name.split(".") for name in names if "." in name]
    described = [
        (owner, each) for owner, each in members if _has_text(getattr(module, owner), each)
    ]
    # A class that is listed without members is said to have those of another, such as `Layer`.
    listed = {member for owner, member in described if owner not in without_members}
    shown = {
        f"{owner}.{member}"
        for owner, member in members
        if _is_attribute(getattr(module, owner), member)
        or ((owner, member) in described and member in listed)
        or member in to_set
    }
    found = {}
    for name, parameters in names.items():
        if "." in name and name not in shown:
            continue
        if parameters is None or name in without_signature:
            found[name] = None
        else:
            found[name] = [each for each in parameters if not each.split()[1].startswith("_")]
    return found


def _has_text(kind, member):
    """Whether it is a method or a property with a docstring of ours."""
    values = [
        vars(base)[member] for base in kind.__mro__ if _is_ours(base) and member in vars(base)
    ]
    if member == "setup" or member in getattr(kind, "__dataclass_fields__", ()):
        return False
    kinds = FunctionType | classmethod | staticmethod | property | cached_property
    return any(isinstance(value, kinds) and value.__doc__ for value in values)


def _is_attribute(kind, member):
    return bool(re.search(rf"^    {member}( \(.*\))?: ", inspect.getdoc(kind) or "", re.M))


def _is_ours(value):
    return callable(value) and str(getattr(value, "__module__", "")).split(".")[0] in PACKAGES


def _members(kind):
    names = {name for base in kind.__mro__ if _is_ours(base) for name in vars(base)}
    fields = {f.name for f in dataclasses.fields(kind)} if dataclasses.is_dataclass(kind) else set()
    for name in sorted((names | fields) - {*_FLAX * _is_flax(kind)}):
        # scikit-learn writes the set_*_request methods.
        if (name[0] != "_" or name in _SPECIAL) and not re.fullmatch(r"set_\w+_request", name):
            plain = name in fields or isinstance(getattr(kind, name), property | cached_property)
            yield name, None if plain else _parameters(getattr(kind, name))


def _is_flax(value):
    return any(base.__module__.startswith("flax.") for base in getattr(value, "__mro__", ()))


def _parameters(value):
    """Each as "kind name" or "kind name=default"."""
    try:
        parameters = inspect.signature(value).parameters.values()
    except (TypeError, ValueError):
        return None
    return [
        f"{each.kind.name.lower()} {each.name}"
        + ("" if each.default is each.empty else f"={text_of(each.default)}")
        for each in parameters
        if not (_is_flax(value) and each.name in _FLAX)
    ]


def text_of(value):
    """The same in every process, and wherever the value's class is defined."""
    if dataclasses.is_dataclass(value) and not inspect.isclass(value):
        return type(value).__name__
    if callable(value):
        name = getattr(value, "__name__", type(value).__name__)
        return "private" if name.startswith("_") else name
    return re.sub(r" at 0x\w+", "", repr(value))


def commands():
    """For each command, its flags by spelling and its positionals by position."""
    with (
        mock.patch.object(
            argparse.ArgumentParser, "parse_args", autospec=True, side_effect=SystemExit
        ) as parse,
        suppress(SystemExit),
    ):
        main([])
    root = parse.call_args.args[0]
    (parsers,) = (a.choices for a in root._actions if isinstance(a, argparse._SubParsersAction))
    return {name: dict(_flags(parser)) for name, parser in {"": root, **parsers}.items()}


def _flags(parser):
    positionals = [action for action in parser._actions if not action.option_strings]
    for action in parser._actions:
        described = {
            "required": action.required,
            "values": action.nargs,
            "repeats": isinstance(action, argparse._AppendAction),
            "default": action.default,
            "choices": action.choices and list(action.choices),
        }
        for flag in action.option_strings or [f"argument {positionals.index(action) + 1}"]:
            yield flag, described
