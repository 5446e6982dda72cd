"""Spark SQL, from version 3.4, with ANSI mode on or off."""

from .dialect import (
    DATE_PATTERN,
    ESCAPED_PADDING,
    NUMERAL_PATTERN,
    PLAIN_INSTANT_PATTERN,
    TIME_PATTERN,
    ZONE_PATTERN,
    Dialect,
)

_IS_TIMESTAMP = "TYPEOF({cell}) = 'timestamp'"
# Only a TIMESTAMP_NTZ prints the same in every session.
_UTC_CLOCK = "TIMESTAMP_NTZ '1970-01-01 00:00:00' + MAKE_DT_INTERVAL(0, 0, 0, {})"

SPARK = Dialect(
    name="spark",
    integer_bits=64,
    decimal="{scientific}",
    # It puts settings in the place of ${...} before it parses.
    escapes=(("${", r"$\u007b"),),
    lateral=" LATERAL VIEW OUTER INLINE(ARRAY(STRUCT({columns}\n  ))) once",
    ranked="SORT_ARRAY(ARRAY({keys}), FALSE)[{skip}]",
    text="STRING",
    # Bytes have no collation.
    as_text="CAST(CAST(CAST({cell} AS STRING) AS BINARY) AS STRING)",
    exact="{}",
    padding=ESCAPED_PADDING,
    trim="BTRIM({}, padding)",
    fail="RAISE_ERROR({message})",
    is_number="TYPEOF({cell}) RLIKE '^([a-z]*int|float|double|decimal.*)$'",
    is_wide="TYPEOF({cell}) IN ('double', 'bigint', 'int')",
    is_float="TYPEOF({cell}) IN ('float', 'double')",
    is_float32="TYPEOF({cell}) = 'float'",
    is_nan="{text} = 'NaN'",
    is_boolean="TYPEOF({cell}) = 'boolean'",
    is_temporal="TYPEOF({cell}) RLIKE '^(date|time|interval)'",
    is_numeral=f"LOWER({{text}}) RLIKE '{NUMERAL_PATTERN}'",
    wide="NANVL(TRY_CAST({cell} AS DOUBLE), NULL)",
    number="TRY_CAST({text} AS DOUBLE)",
    session_text=f"CASE WHEN {_IS_TIMESTAMP} THEN SUBSTR({{text}}, 1, 19) END",
    has_zone=f"{_IS_TIMESTAMP} OR {{text}} RLIKE '{ZONE_PATTERN}'",
    is_instant=f"{_IS_TIMESTAMP} OR {{text}} RLIKE '{PLAIN_INSTANT_PATTERN}'",
    instant=f"UNIX_SECONDS(CASE WHEN {_IS_TIMESTAMP} THEN TRY_CAST({{cell}} AS TIMESTAMP)"
    " ELSE TRY_CAST({text} AS TIMESTAMP) END)",
    at_offset=f"CAST({_UTC_CLOCK.format('{instant} + {by}')} AS STRING)",
    in_zone=f"CAST(CONVERT_TIMEZONE('UTC', {{zone}}, {_UTC_CLOCK.format('{instant}')}) AS STRING)",
    is_date=f"{{text}} RLIKE '{DATE_PATTERN}' AND TRY_CAST({{iso}} AS DATE) IS NOT NULL",
    is_time=f"{{text}} RLIKE '{TIME_PATTERN}'",
    days="UNIX_DATE({day})",
    weekday="WEEKDAY({day})",
)
