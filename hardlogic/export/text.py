"""Users' text in source files: as names, and in comments that it cannot leave."""

import re
import unicodedata
from collections.abc import Iterable

from .._errors import InputError, excerpt
from .._literals import literal
from .._version import __version__
from ..model.plain import PlainModel
from ..model.points_text import prediction_sentence
from ..model.printing import Printer


def variable_names(names: Iterable[str]) -> dict[str, str]:
    """A different plain name for each column."""
    names = list(names)
    return dict(zip(names, identifiers(names, "x", 40), strict=True))


def identifiers(texts: Iterable[str], prefix: str, longest: int) -> list[str]:
    """A different plain name for each text. The prefix keeps them clear of every keyword."""
    taken: dict[str, None] = {}
    for text in texts:
        letters = unicodedata.normalize("NFKD", text.casefold()).encode("ascii", "ignore").decode()
        plain = stem = "_".join([prefix, *re.findall("[a-z0-9]+", letters)])[:longest]
        while plain in taken:
            plain = f"{plain}_{len(taken) + 1}" if plain == stem else plain + "x"
        taken[plain] = None
    return list(taken)


def check_prefix(name: str) -> None:
    if not (isinstance(name, str) and re.fullmatch("[A-Za-z][A-Za-z0-9_]*", name)):
        raise InputError(f"the name {excerpt(name)} must be a letter, then letters, digits or _")


def without_nul(text: str, language: str) -> str:
    if "\0" in text:
        raise InputError(f"{excerpt(text)} holds a NUL character, which ends a text in {language}")
    return text


def comment(text: str) -> str:
    """Make a line of the text form safe in any comment. It still parses to the same."""
    return re.sub(
        r"(?<=\*)/|/(?=\*)|(?<=\?)\?|(?<=\$)\{", lambda match: f"\\u{ord(match[0]):04x}", text
    )


def indented(lines: Iterable[str]) -> str:
    return "\n".join(f"    {line}" for line in lines)


def title(model: PlainModel) -> str:
    return comment(f"A model of {literal(model.target)}, exported by hardlogic {__version__}.")


def formula_lines(model: PlainModel) -> list[str]:
    """How a regression's prediction follows from its points."""
    return [prediction_sentence(model)] if model.is_regression else []


def class_lines(model: PlainModel, applies_formula: bool = False) -> list[str]:
    lines = [f"class {index}: {literal(label)}" for index, label in enumerate(model.classes)]
    if model.is_regression and not applies_formula:
        lines.append("This gives only the points.")
    lines += formula_lines(model)
    if model.positive is not None:
        lines.append(f"The points count towards class {model.classes.index(model.positive)}.")
    return list(map(comment, lines))


def condition_lines(model: PlainModel) -> list[str]:
    """The list of input bits."""
    conditions = model.circuit.conditions()
    texts = map(Printer(conditions).expression, conditions.outputs)
    return [comment(f"condition {index}: {text}") for index, text in enumerate(texts)]
