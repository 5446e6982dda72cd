"""The words of the text form, and a cursor over them whose errors point at the place."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date
from typing import NamedTuple, TypeVar

from .._errors import InputError, excerpt
from .._literals import quote, unquote
from ..table.cells.dates import days_of
from ..table.cells.times import read_time

# The latest version of the model format, in both the text and the JSON form.
VERSION = 3
LONGEST_STATEMENT = 1_000_000

# Closed for good: a new keyword would break the files that have a column of its name. Later words
# stand only where no name can, such as before a bracket or after a comma.
KEYWORDS = frozenset(
    "hardlogic predict scale let base offsets column "  # noqa: SIM905
    "and or not in is missing true false at_least parity ramp".split()
)
_WORD = r"[^\W\d]\w*(?:[.-]\w+)*"
_TOKEN = re.compile(
    rf"""(?P<space>[ \t\r]+|\#[^\n]*)
       | (?P<newline>\n)
       | (?P<date>[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}(?![\w.]))
       | (?P<time>[0-9]{{1,2}}(?::[0-9]{{2}}){{1,2}}(?![\w.]))
       | (?P<number>[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?(?![\w.]))
       | (?P<word>{_WORD})
       | (?P<string>"(?:[^"\\\n]|\\.)*")
       | (?P<name>`(?:[^`\\\n]|\\.)*`)
       | (?P<symbol>->|[<>!]=|[<>=(){{}},;:*/])
       | (?P<other>.)""",
    re.VERBOSE,
)

T = TypeVar("T")


def name_text(name: str) -> str:
    plain = re.fullmatch(_WORD, name) and name not in KEYWORDS and name.isprintable()
    return name if plain else quote(name, "`")


def check_version(version: object) -> None:
    if type(version) is not int or version < 1:
        raise InputError("the format version must be a whole number from 1")
    if version > VERSION:
        raise NewerVersion(
            f"this model has format version {version}, which is newer than this hardlogic reads "
            f"(up to {VERSION}); upgrade hardlogic"
        )


class NewerVersion(InputError):
    pass


class NotAModel(InputError):
    """A circuit on its own, where a model is needed."""

    @classmethod
    def at(cls, source: str) -> "NotAModel":
        return cls(f"{source} is a circuit, which has no classes or points; this needs a model")


class ParseError(InputError):
    """An error that already names its place."""


class Clock(float):
    """Seconds since midnight that were written as a time of day."""


class Token(NamedTuple):
    kind: str
    text: str
    line: int
    column: int


def statements(text: str, source: str) -> Iterator["Cursor"]:
    """One cursor per line. A line goes on while a bracket is open."""
    tokens: list[Token] = []
    line, line_start, depth = 1, 0, 0
    for match in _TOKEN.finditer(text + "\n"):
        kind = match.lastgroup or "other"
        token = Token(kind, match[0], line, match.start() - line_start + 1)
        if kind == "newline":
            line, line_start = line + 1, match.end()
            if tokens and (depth <= 0 or match.end() > len(text)):
                yield Cursor([*tokens, token._replace(kind="end")], source)
                tokens, depth = [], 0
        elif kind != "space":
            tokens.append(token)
            depth += (token.text in ("(", "{")) - (token.text in (")", "}"))


def after_header(text: str, source: str) -> list["Cursor"]:
    """The statements of a file, after the one that gives its version."""
    lines = statements(text.removeprefix("\ufeff"), source)
    header = next(lines, None)
    if header is None or not header.accept("hardlogic"):
        raise InputError(
            f'{source} is not a model: one starts with "{{" or with "hardlogic {VERSION}"'
        )
    with header.located():
        check_version(header.integer())
    header.end()
    return list(lines)


def starts_circuit(lines: list["Cursor"]) -> bool:
    return bool(lines) and lines[0].peek().text == "circuit" and lines[0].peek(1).kind == "end"


def only_statement(text: object, source: str) -> "Cursor":
    """The cursor over a claim or a rule that a user gives on its own."""
    if not isinstance(text, str):
        raise InputError(f"{source} must be text, not {type(text).__name__}")
    if len(text) > LONGEST_STATEMENT:
        raise InputError(f"{source} is longer than {LONGEST_STATEMENT:,} characters")
    lines = statements(text, source)
    if (first := next(lines, None)) is None:
        raise InputError(f"{source} is empty")
    if (second := next(lines, None)) is not None:
        raise second.error("expected one statement; to go on over lines, put it in brackets")
    return first


class Cursor:
    def __init__(self, tokens: list[Token], source: str) -> None:
        self._tokens, self._source, self._at = tokens, source, 0

    def peek(self, ahead: int = 0) -> Token:
        return self._tokens[min(self._at + ahead, len(self._tokens) - 1)]

    def accept(self, *texts: str) -> str | None:
        if self.peek().text not in texts:
            return None
        return self._next().text

    def expect(self, *texts: str) -> str:
        if (text := self.accept(*texts)) is None:
            raise self.unexpected(" or ".join(map(quote, texts)))
        return text

    def end(self) -> None:
        if self.peek().kind != "end":
            raise self.unexpected("the end of the line")

    def name(self) -> str:
        token = self.peek()
        if token.kind == "name":
            return self._unquoted()
        if token.kind != "word" or token.text in KEYWORDS:
            raise self.unexpected("a name (unusual ones go in `backticks`)")
        return self._next().text

    def number(self) -> float:
        """A number, or a date as its days since 1970."""
        if self.peek().kind == "date":
            with self.located():
                return days_of(date.fromisoformat(self._next().text))
        if self.peek().kind != "number":
            raise self.unexpected("a number")
        return float(self._next().text)

    def integer(self) -> int:
        if not re.fullmatch(r"[+-]?[0-9]{1,40}", self.peek().text):
            raise self.unexpected("a whole number")
        return int(self._next().text)

    def bound(self) -> str | float:
        """What a column can be compared with: a number, a date, a time of day or a level."""
        if self.peek().kind == "string":
            return self._unquoted()
        if self.peek().kind != "time":
            return self.number()
        if (seconds := read_time(self.peek().text)) is None or self.peek().text.startswith("24"):
            raise self.unexpected("a time of day from 00:00 to 23:59:59")
        self._next()
        return Clock(seconds)

    def value(self) -> str | int | float | bool:
        token = self.peek()
        if token.kind in ("string", "time"):
            return self.bound()
        if token.kind in ("number", "date"):
            return self.integer() if token.text.lstrip("+-").isdigit() else self.number()
        if word := self.accept("true", "false"):
            return word == "true"
        raise self.unexpected('a number, "text" in double quotes, true or false')

    def separated(self, item: Callable[[], T], separator: str = ",") -> list[T]:
        items = [item()]
        while self.accept(separator):
            items.append(item())
        return items

    def value_set(self) -> tuple[str | int | float | bool, ...]:
        self.expect("{")
        values = [] if self.peek().text == "}" else self.separated(self.value)
        self.expect("}")
        return tuple(values)

    def unexpected(self, wanted: str) -> ParseError:
        token = self.peek()
        found = "the end of the line" if token.kind == "end" else excerpt(token.text)
        return self.error(f"expected {wanted}, but found {found}")

    def error(self, message: str, token: Token | None = None) -> ParseError:
        token = token or self.peek()
        return ParseError(f"{self._source}, line {token.line}, position {token.column}: {message}")

    @contextmanager
    def located(self) -> Iterator[None]:
        """Give errors from inside the block the place where it began."""
        start = self.peek()
        try:
            yield
        except ParseError:
            raise
        except ValueError as error:
            raise self.error(str(error), start) from None

    def _next(self) -> Token:
        self._at += 1
        return self.peek(-1)

    def _unquoted(self) -> str:
        with self.located():
            return unquote(self._next().text)
