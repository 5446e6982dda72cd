"""What differs between databases. A query cannot know its columns' types, so each template here
must compile on a column of any type."""

from collections.abc import Callable
from dataclasses import dataclass

from ..spellings import PADDING

DATE_PATTERN = "^[0-9]{{4}}-[0-9][0-9](-[0-9][0-9]([T ]+[0-9].*)?)?$"
TIME_PATTERN = (
    "^(([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?|24:00(:00)?) ?(Z|UTC|[-+][0-9:]+)?$"
)
ZONE_PATTERN = "^.{{11}}.*([-+Zz]|[Uu][Tt][Cc]|[Gg][Mm][Tt])"
INSTANT_PATTERN = (
    "^[0-9-]{{10}}[T ]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?"
    " ?(Z|UTC|[-+](0[0-9]|1[0-5])(:?[0-5][0-9]|:[0-5][0-9]:[0-5][0-9])?)$"
)
# The one form that every engine documents.
PLAIN_INSTANT_PATTERN = (
    "^[0-9-]{{10}}[T ]([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9]([.][0-9]+)?"
    "(Z|[-+](0[0-9]|1[0-4])(:[0-5][0-9])?)$"
)
NUMERAL_PATTERN = "^[-+]?(([0-9]+[.]?[0-9]*|[.][0-9]+)(e[-+]?[0-9]+)?|inf|infinity)$"
ESCAPED_PADDING = "'" + "".join(f"\\u{ord(character):04x}" for character in PADDING) + "'"
NEVER_RUN = "This dialect has never been run on its engine. Compare some rows with predict."
DURATION_PATTERN = "^(-?[0-9]+ days? ?)?([-+]?[0-9]+:[0-5][0-9]:[0-5][0-9]([.][0-9]+)?)?$"


@dataclass(frozen=True, kw_only=True)
class Dialect:
    """In a template, `cell` is a cell as it is stored, and `text` is its trimmed text.

    Attributes:
        sqlglot: The name of sqlglot's dialect, which quotes users' names and texts, if it differs.
        caveats: What the engine cannot know, for the query's header.
        name_bytes: Where it cuts a name off.
        longest_name: The most characters in a name, where a longer one is an error.
        longest_query: Likewise in a query.
        in_names: Whether an output's name may hold a character. Any other becomes `_`.
        integer_bits: The width of its widest integer.
        exact_decimals: Whether it reads each decimal literal as the nearest float.
        decimal: A float, from its `digits` or from its `scientific` form.
        escaped: The prefix of a literal in which a backslash escapes, if a setting decides whether
            it does so in a plain one.
        literal: A quoted text as a literal.
        escapes: What stands in a literal for a sequence that the engine would not take as text.
        has_booleans: Whether a test is a value, which a column can hold.
        materialized: What makes it compute a step once.
        non_ascii: A `literal` outside ASCII, whose UTF-8 is `hex`, or '' if the database lacks it.
        lateral: A join that adds `columns` as the table `once`, and computes each only once. A
            filter on the other columns still passes it by.
        fence: Or what it needs after a step for that, though no filter then passes the step.
        ranked: The largest of some integers but for `skip` of them. They are given as `keys`, and
            as the `rows` of a VALUES.
        stores_as_text: Whether a loader may turn times, floats and Booleans into its own text.
        low_bits: The bits of an integer `x` that are in `mask`.
        padding: The characters that `trim` removes, if it needs them.
        as_text: Any cell as a text that `trim` takes.
        exact: A text whose comparisons are those of its bytes.
        fail: Stops the query with a `message`.
        is_wide: Whether a cell is a number that a plain cast reads rightly.
        is_boolean: Empty where Booleans are stored as 0 and 1.
        is_temporal: Whether a cell is a date, a time or an interval. Empty where all are text.
        loaded_as_boolean: The words for false, and for true, that its loader makes Booleans of.
        number: A typed number as a float64: for a float32, that of its shortest decimal.
        date_text: A date or a timestamp as ISO text, if `as_text` does not give that.
        session_text: Where a loader takes times without a zone for those of the session's zone, a
            timestamp's text there. It is NULL for other cells.
        has_zone: Whether that text may end in a zone or an offset.
        is_instant: Whether it ends in one that `instant` reads. Its fraction is cut, not rounded.
        at_offset: The text of an `instant` on clocks that are `by` seconds ahead of UTC.
        in_zone: The same in an IANA `zone`. Empty where the engine knows none.
        day: The ISO text `iso` as a date, which `days`, since 1970, and `weekday` take.
        is_duration: Empty where a duration must be a number of seconds.
        seconds: The length of a duration.
    """

    name: str
    sqlglot: str = ""
    caveats: tuple[str, ...] = ()
    folds_case: bool = True
    name_bytes: int | None = None
    longest_name: int | None = None
    longest_query: int | None = None
    in_names: Callable[[str], bool] | None = None
    integer_bits: int | None = None
    exact_decimals: bool = True
    decimal: str = "{digits}"
    escaped: str = ""
    literal: str = "{}"
    escapes: tuple[tuple[str, str], ...] = ()
    has_booleans: bool = True
    materialized: str = ""
    non_ascii: str = "{literal}"
    lateral: str = ""
    fence: str = ""
    ranked: str
    integer: str = "BIGINT"
    double: str = "DOUBLE"
    text: str = "TEXT"
    stores_as_text: bool = False
    least: str = "LEAST"
    greatest: str = "GREATEST"
    floor: str = "CAST(FLOOR({}) AS BIGINT)"
    # Not %, which some drivers take for a parameter.
    low_bits: str = "({x} & {mask})"
    join: str = "||"
    substring: str = "SUBSTR"
    length: str = "LENGTH"
    find: str = "INSTR({whole}, {part})"
    as_text: str = "CAST({cell} AS TEXT)"
    padding: str = ""
    trim: str
    exact: str = '{} COLLATE "C"'
    fail: str

    is_number: str
    is_wide: str
    is_float: str
    is_float32: str = ""
    is_nan: str = ""
    is_boolean: str = ""
    is_temporal: str = ""
    loaded_as_boolean: tuple[tuple[str, ...], tuple[str, ...]] = ((), ())
    is_numeral: str
    wide: str
    number: str

    date_text: str = ""
    session_text: str = ""
    has_zone: str
    is_instant: str
    instant: str
    at_offset: str
    in_zone: str = ""
    is_date: str
    is_time: str
    day: str = "CAST({iso} AS DATE)"
    days: str = "{day} - DATE '1970-01-01'"
    weekday: str = "EXTRACT(ISODOW FROM {day}) - 1"
    is_duration: str = ""
    seconds: str = "EXTRACT(EPOCH FROM CAST(REPLACE({text}, '+', '') AS INTERVAL))"

    def output_name(self, name: str) -> str:
        allowed = self.in_names
        return "".join(each if allowed(each) else "_" for each in name) if allowed else name
