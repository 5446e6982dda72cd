"""Every call and command line that a release documented is still taken, with the same meaning."""

import pytest

from . import api
from .stored import recorded

# Defaults that have changed on purpose, with the value that is allowed beside the old one.
NEW_DEFAULTS = {"ands_only": "auto", "--ands-only": "auto", "--family": "auto", "--task": None}


def parsed(parameters):
    """By name: the kind, the default or None, and the position."""
    found = {}
    for position, text in enumerate(parameters or ()):
        head, equals, default = text.partition("=")
        kind, name = head.split()
        found[kind if kind.startswith("var_") else name] = kind, equals + default or None, position
    return found


def is_allowed(name, default):
    return name in NEW_DEFAULTS and default == f"={NEW_DEFAULTS[name]!r}"


def breaks(old, new):
    old, new = parsed(old), parsed(new)
    for name, (kind, default, position) in old.items():
        if name not in new:
            yield f"{name} is gone"
        elif new[name][0] not in (kind, "positional_or_keyword"):
            yield f"{name} is now {new[name][0]}"
        elif "positional" in kind and new[name][2] != position:
            yield f"{name} has moved"
        elif default not in (None, new[name][1]) and not is_allowed(name, new[name][1]):
            yield f"{name} has another default"
    for name, (kind, default, _) in new.items():
        if name not in old and default is None and name != kind:
            yield f"{name} is new and required"


@pytest.mark.parametrize("package", api.PACKAGES)
def test_names_and_signatures(release, package):
    old, new = recorded(release, "api")[package], api.exported(package)
    assert [name for name in old if name not in new] == []
    signed = [name for name in old if old[name] is not None]
    assert [f"{name}: {each}" for name in signed for each in breaks(old[name], new[name])] == []


@pytest.mark.parametrize(
    ("new", "broken"),
    [
        ("a b=1 c=2", False),
        ("a=0 b=1", False),
        ("a", True),
        ("a b", True),
        ("a b=2", True),
        ("a b='auto'", True),
        ("a c=2 b=1", True),
        ("a b=1 c", True),
    ],
)
def test_what_counts_as_a_break(new, broken):
    old, new = ([f"positional_or_keyword {p}" for p in text.split()] for text in ("a b=1", new))
    assert any(breaks(old, new)) == broken


def test_flags(release):
    commands = api.commands()
    for command, flags in recorded(release, "commands").items():
        for flag, old in flags.items():
            new, where = commands[command][flag], (command, flag)
            assert (new["values"], new["repeats"]) == (old["values"], old["repeats"]), where
            assert new["required"] <= old["required"], where
            assert new["default"] in (old["default"], NEW_DEFAULTS.get(flag, old["default"])), where
            if new["choices"] is not None:
                assert old["choices"] is not None, where
                assert set(old["choices"]) <= set(new["choices"]), where
        required = {flag for flag, new in commands[command].items() if new["required"]}
        assert required <= set(flags), command
