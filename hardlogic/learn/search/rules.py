"""A rule as a small tree. AND, OR, at-least-k and parity are kinds of one gate.

A leaf is a literal of a circuit under construction. A *template* is a rule with one `HOLE`, which
any condition may fill. Every way to lengthen or alter a rule is a template.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeAlias

HOLE = 0
PARITY = -1


class Gate(NamedTuple):
    """At least `needed` of the inputs hold or, for `PARITY`, an odd number."""

    needed: int
    inputs: tuple["Rule", ...]

    @property
    def is_and(self) -> bool:
        return self.needed == len(self.inputs)

    @property
    def is_or(self) -> bool:
        return self.needed == 1


Rule: TypeAlias = int | Gate


def gate(needed: int, inputs: Iterable[Rule]) -> Rule:
    """The gate in its one spelling: sorted, with an AND in an AND or an OR in an OR opened."""
    parts = list(inputs)
    if needed in (1, len(parts)):
        is_and = needed > 1
        opened = (
            part.inputs
            if type(part) is Gate and (part.is_and if is_and else part.is_or)
            else [part]
            for part in parts
        )
        parts = list({inner for part in opened for inner in part})
        needed = len(parts) if is_and else 1
    return parts[0] if len(parts) == 1 else Gate(needed, tuple(sorted(parts, key=hash)))


def all_of(*rules: Rule) -> Rule:
    return gate(len(rules), rules)


def any_of(*rules: Rule) -> Rule:
    return gate(1, rules)


def leaves(rule: Rule) -> list[int]:
    return [rule] if isinstance(rule, int) else [x for part in rule.inputs for x in leaves(part)]


def has_hole(rule: Rule) -> bool:
    return rule == HOLE if isinstance(rule, int) else any(map(has_hole, rule.inputs))


def replace_leaves(rule: Rule, new: Callable[[int], Rule]) -> Rule:
    if isinstance(rule, int):
        return new(rule)
    return gate(rule.needed, [replace_leaves(part, new) for part in rule.inputs])


def fill(template: Rule, literal: int) -> Rule:
    return replace_leaves(template, lambda leaf: leaf or literal)


def negate(rule: Rule, opposite: Callable[[int], int]) -> Rule:
    """By De Morgan's laws, which hold for graded truth too."""
    if isinstance(rule, int):
        return opposite(rule)
    if rule.needed == PARITY:
        return gate(PARITY, [negate(rule.inputs[0], opposite), *rule.inputs[1:]])
    return gate(len(rule.inputs) - rule.needed + 1, [negate(r, opposite) for r in rule.inputs])


def extensions(rule: Rule) -> list[Rule]:
    """Templates that give a gate one more input, and need as many of them as before or one more."""
    if isinstance(rule, int):
        return [all_of(rule, HOLE), any_of(rule, HOLE)]
    counts = [PARITY] if rule.needed == PARITY else [rule.needed + 1, rule.needed]
    return [gate(count, (*rule.inputs, HOLE)) for count in counts]


def shortenings(rule: Rule) -> Iterator[Rule]:
    """The rule less one input of any of its gates."""
    if isinstance(rule, Gate):
        for at, part in enumerate(rule.inputs):
            rest = rule.inputs[:at] + rule.inputs[at + 1 :]
            for count in (rule.needed - 1, rule.needed):
                if count == rule.needed == PARITY or 0 < count <= len(rest):
                    yield gate(count, rest)
            yield from (gate(rule.needed, (*rest, shorter)) for shorter in shortenings(part))


def other_kinds(rule: Rule, opposite: Callable[[int], int]) -> list[Rule]:
    """The same inputs under a gate that needs one more or one fewer, or under parity."""
    if isinstance(rule, int) or rule.needed == PARITY:
        return []
    counts = [n for n in (rule.needed - 1, rule.needed + 1) if 0 < n <= len(rule.inputs)]
    odd = gate(PARITY, rule.inputs)
    return [*(gate(count, rule.inputs) for count in counts), odd, negate(odd, opposite)]


def replacements(rule: Rule) -> Iterator[tuple[int, Rule]]:
    """Each leaf, and the template with a hole in its place."""
    if isinstance(rule, int):
        yield rule, HOLE
        return
    for at, part in enumerate(rule.inputs):
        rest = rule.inputs[:at] + rule.inputs[at + 1 :]
        yield from ((leaf, Gate(rule.needed, (*rest, inner))) for leaf, inner in replacements(part))


def conjuncts(rule: Rule) -> tuple[Rule, ...]:
    """The inputs of an AND, or else the rule itself."""
    return rule.inputs if isinstance(rule, Gate) and rule.is_and else (rule,)


def and_templates(rule: Rule, is_set: Callable[[Rule], bool]) -> list[Rule]:
    """Every edit by one condition that leaves an AND of conditions and of sets of categories."""
    found, parts = [template for _, template in replacements(rule)], conjuncts(rule)
    for at, part in enumerate(parts):
        if is_set(part):
            found.append(all_of(*parts[:at], *parts[at + 1 :], any_of(part, HOLE)))
    return [*found, all_of(rule, HOLE)]


def templates(rule: Rule, is_set: Callable[[Rule], bool]) -> list[Rule]:
    """Every edit by one condition. New gates are nested only so far that the rule stays an OR of
    ANDs, or an AND of sets of categories."""
    if isinstance(rule, int) or rule.is_and:
        return list(dict.fromkeys(and_templates(rule, is_set) + extensions(rule)))
    found = [template for _, template in replacements(rule)] + extensions(rule)
    if rule.is_or:
        for at, part in enumerate(rule.inputs):
            found.append(any_of(*rule.inputs[:at], *rule.inputs[at + 1 :], all_of(part, HOLE)))
    return found
