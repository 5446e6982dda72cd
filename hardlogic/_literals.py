"""Values written so that they read back exactly and cannot act on a terminal."""

import re

_SHORT = {"\n": "n", "\r": "r", "\t": "t", "\\": "\\"}
_LONG = {short: character for character, short in _SHORT.items()} | {'"': '"', "`": "`"}
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|U00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4}|.)", re.DOTALL)


def literal(value: str | float) -> str:
    if isinstance(value, str):
        return quote(value)
    if isinstance(value, bool):
        return "true" if value else "false"
    return repr(value)


def number(value: float) -> str:
    """The shortest text that reads back as this float64."""
    return repr(float(value) + 0.0).removesuffix(".0")


def cell_text(value: str | float) -> str:
    """Like `literal`, but a whole float goes without its ".0"."""
    return number(value) if isinstance(value, float) else literal(value)


def quote(text: str, mark: str = '"') -> str:
    def escaped(character: str) -> str:
        if character == mark or character in _SHORT:
            return "\\" + _SHORT.get(character, mark)
        if character.isprintable():
            return character
        code = ord(character)
        return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"

    return mark + "".join(map(escaped, text)) + mark


def unquote(quoted: str) -> str:
    """The inverse of `quote`. Raises ValueError for an unknown escape."""

    def unescaped(match: re.Match[str]) -> str:
        if len(match[1]) > 1:
            return chr(int(match[1][1:], 16))
        if match[1] not in _LONG:
            raise ValueError("unknown escape; write a backslash as \\\\")
        return _LONG[match[1]]

    return _ESCAPE.sub(unescaped, quoted[1:-1])
