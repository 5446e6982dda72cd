"""SQLite."""

from ..spellings import PADDING
from .dialect import Dialect

SQLITE = Dialect(
    name="sqlite",
    caveats=('SQLite stores Booleans as 1 and 0, which match the categories "True" and "False".',),
    integer_bits=64,
    exact_decimals=False,
    materialized="MATERIALIZED ",
    fence=" LIMIT -1 OFFSET 0",
    ranked="(SELECT * FROM (VALUES {rows}) ORDER BY 1 DESC LIMIT 1 OFFSET {skip})",
    double="REAL",
    stores_as_text=True,
    least="MIN",
    greatest="MAX",
    # It may lack FLOOR, and its CAST cuts a fraction off.
    floor="CAST({} AS INTEGER)",
    padding=f"CHAR({','.join(str(ord(character)) for character in PADDING)})",
    trim="TRIM({}, padding)",
    exact="{} COLLATE BINARY",
    # RAISE works only in a trigger, but the error for a bad JSON path quotes the path.
    fail="JSON_EXTRACT('0', {message})",
    is_number="TYPEOF({cell}) IN ('integer', 'real')",
    is_wide="TYPEOF({cell}) IN ('integer', 'real')",
    is_float="TYPEOF({cell}) = 'real'",
    # The comparison converts the text only if all of it is a number.
    is_numeral="CAST({text} AS NUMERIC) = {text}",
    wide="CAST({cell} AS REAL)",
    number="CAST({cell} AS REAL)",
    has_zone="SUBSTR({text}, 12) GLOB '*[-+Zz]*' OR {text} LIKE '%UTC' OR {text} LIKE '%GMT'",
    is_instant="DATE({iso}, '+0 days') = {iso} AND {text} GLOB '??????????[T ]??:*'"
    " AND SUBSTR({text}, 12, 2) < '24'",
    instant="SUBSTR({text}, 1, CASE SUBSTR({text}, 17, 1) WHEN ':' THEN 19 ELSE 16 END)"
    " || REPLACE(LTRIM(SUBSTR({text}, 17), ':.0123456789'), 'UTC', 'Z')"
    " || CASE WHEN {text} GLOB '*[-+]??' THEN ':00' ELSE '' END",
    at_offset="DATETIME({instant}, '{by} seconds')",
    is_date="DATE({iso}, '+0 days') = {iso} AND SUBSTR({text}, 11, 1) IN ('', ' ', 'T')",
    is_time="{text} GLOB '??:*' AND SUBSTR({text}, 1, 5) <= '24:00' AND TIME({text}) IS NOT NULL",
    day="{iso}",
    days="JULIANDAY({day}) - JULIANDAY('1970-01-01')",
    weekday="(STRFTIME('%w', {day}) + 6) % 7",
    is_duration=(
        "({text} GLOB '*[0-9] days'"
        " OR {text} GLOB '*[0-9] days *[0-9][0-9]:[0-5][0-9]:[0-5][0-9]*')"
        " AND {text} LIKE CAST({text} AS INTEGER) || ' days%'"
    ),
    seconds=(
        "(86400 * CAST({text} AS INTEGER) + CASE WHEN INSTR({text}, ':') THEN"
        " 3600 * SUBSTR({text}, INSTR({text}, ':') - 2, 2)"
        " + 60 * SUBSTR({text}, INSTR({text}, ':') + 1, 2)"
        " + SUBSTR({text}, INSTR({text}, ':') + 4) ELSE 0 END)"
    ),
)
