"""Writing formulas as Unicode, ASCII and LaTeX."""

import json
import re
from collections import Counter
from itertools import count
from typing import NamedTuple

from ._graph import Node, bottom_up

NAME = r"[^\W\d]\w*"
KEYWORDS = ("at_least", "let")

_SYMBOLS = {
    "unicode": {"not": "¬", "and": " ⊗ ", "or": " ⊕ ", "implies": " ⇒ "},
    "ascii": {"not": "~", "and": " & ", "or": " | ", "implies": " -> "},
    "latex": {"not": r"\neg ", "and": r" \otimes ", "or": r" \oplus ", "implies": r" \Rightarrow "},
}
_LATEX_ESCAPES = {character: "\\" + character for character in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}
# A part is defined once with `let` if it is shared and longer than this, or deeper than that.
_LONGEST_REPEATED, _DEEPEST = 4, 30


class _Text(NamedTuple):
    text: str
    literals: int = 0
    leaves: int = 1
    depth: int = 0
    infix: bool = False

    @property
    def operand(self) -> str:
        return f"({self.text})" if self.infix else self.text


def written(formula: Node, style: str) -> _Text:
    if style not in _SYMBOLS:
        raise ValueError(f"style must be one of {', '.join(map(repr, _SYMBOLS))}, not {style!r}")
    nodes = bottom_up(formula)
    uses = Counter(argument for node in nodes for argument in node.arguments)
    taken = {node.name for node in nodes}
    unused_names = (f"g{number}" for number in count(1) if f"g{number}" not in taken)
    texts: dict[Node, _Text] = {}
    definitions: list[_Text] = []
    for node in nodes:
        text = _text(node, [texts[argument] for argument in node.arguments], style)
        repeated = uses[node] > 1 and text.leaves > _LONGEST_REPEATED
        if node is not formula and (repeated or text.depth >= _DEEPEST):
            name = _name(next(unused_names), style)
            form = r"\text{{let }} {} = {};\; " if style == "latex" else "let {} = {}; "
            definitions.append(text._replace(text=form.format(name, text.text)))
            text = _Text(name)
        texts[node] = text
    lines = [*definitions, texts[formula]]
    return _Text("".join(line.text for line in lines), sum(line.literals for line in lines))


def _text(node: Node, parts: list[_Text], style: str) -> _Text:
    if node.operator == "variable":
        return _Text(_name(node.name, style), literals=1)
    if not parts:
        return _Text("1" if node.operator == "true" else "0")
    _, literals, leaves, depths, _ = zip(*parts, strict=True)
    size = sum(literals), sum(leaves), 1 + max(depths)
    if node.operator == "at_least":
        word = r"\operatorname{at\_least}" if style == "latex" else "at_least"
        return _Text(f"{word}({node.count}; {', '.join(part.text for part in parts)})", *size)
    symbol = _SYMBOLS[style][node.operator]
    if node.operator == "not":
        return _Text(symbol + parts[0].operand, *size)
    return _Text(symbol.join(part.operand for part in parts), *size, infix=True)


def _name(name: str, style: str) -> str:
    if style == "latex":
        if short := re.fullmatch(r"([A-Za-z])([0-9]*)", name):
            return f"{short[1]}_{{{short[2]}}}" if short[2] else name
        return rf"\text{{{''.join(_LATEX_ESCAPES.get(letter, letter) for letter in name)}}}"
    plain = re.fullmatch(NAME, name) and name not in KEYWORDS
    ascii_only = style == "ascii"
    if plain and (name.isascii() or not ascii_only):
        return name
    return json.dumps(name, ensure_ascii=ascii_only)
