"""The nodes of formulas. Equal nodes are one object, so a formula is a graph and never a tree."""

import threading
from collections.abc import Callable, Iterable
from typing import Any, Literal, Self, TypeVar
from weakref import WeakValueDictionary

Operator = Literal["variable", "true", "false", "not", "and", "or", "implies", "at_least"]
T = TypeVar("T")

_known: "WeakValueDictionary[tuple[Any, ...], Any]" = WeakValueDictionary()
_lock = threading.Lock()


class Node:
    """An immutable, interned node. Comparing and hashing take no walk through its arguments."""

    operator: Operator
    arguments: tuple[Self, ...]
    name: str
    count: int

    def __new__(
        cls, operator: Operator, arguments: Iterable[Self] = (), name: str = "", count: int = 0
    ) -> Self:
        fields = {"operator": operator, "arguments": tuple(arguments), "name": name, "count": count}
        key = (cls, *fields.values())
        with _lock:
            if (node := _known.get(key)) is None:
                node = _known[key] = super().__new__(cls)
                vars(node).update(fields)
        return node

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError("a formula cannot be changed")

    def __reduce__(self) -> tuple[Any, ...]:
        # A flat list, since a formula may be deeper than Python's stack.
        position = {node: index for index, node in enumerate(bottom_up(self))}
        rows = [(n.operator, [position[a] for a in n.arguments], n.name, n.count) for n in position]
        return _restored, (type(self), rows)


N = TypeVar("N", bound=Node)


def bottom_up(*roots: N) -> list[N]:
    """Each node once, after its arguments."""
    order: dict[N, None] = {}
    pending = [(root, False) for root in reversed(roots)]
    while pending:
        node, ready = pending.pop()
        if ready:
            order[node] = None
        elif node not in order:
            pending += [(node, True), *((argument, False) for argument in reversed(node.arguments))]
    return list(order)


def fold(root: N, visit: Callable[[N, list[T]], T]) -> T:
    """`visit(node, results for its arguments)` from the leaves up, once for each node."""
    results: dict[N, T] = {}
    for node in bottom_up(root):
        results[node] = visit(node, [results[argument] for argument in node.arguments])
    return results[root]


def as_neuron(node: Node) -> tuple[list[int], int]:
    """The weights of the arguments, and the bias, of any node but a variable."""
    width = len(node.arguments)
    if node.operator in ("not", "implies"):
        return [-1, 1][:width], 1
    needed = {"true": 0, "false": 1, "and": width, "or": 1, "at_least": node.count}[node.operator]
    return [1] * width, 1 - needed


def _restored(cls: type[N], rows: list[Any]) -> N:
    nodes: list[N] = []
    for operator, arguments, name, count in rows:
        nodes.append(cls(operator, [nodes[index] for index in arguments], name, count))
    return nodes[-1]
