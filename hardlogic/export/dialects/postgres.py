"""PostgreSQL."""

from ..spellings import PADDING
from .dialect import (
    DATE_PATTERN,
    DURATION_PATTERN,
    INSTANT_PATTERN,
    TIME_PATTERN,
    ZONE_PATTERN,
    Dialect,
)

_WIDE_PADDING = "".join(c for c in PADDING if not c.isascii()).encode().hex()
_IF_UTF8 = (
    "(SELECT CASE WHEN GETDATABASEENCODING() = 'UTF8'"
    " THEN CONVERT_FROM(DECODE('{hex}', 'hex'), 'UTF8') ELSE '' END)"
)

POSTGRES = Dialect(
    name="postgres",
    caveats=("A REAL is read through its text, so keep extra_float_digits above 0, the default.",),
    folds_case=False,
    name_bytes=63,
    escaped="E",
    non_ascii=_IF_UTF8,
    materialized="MATERIALIZED ",
    lateral=", LATERAL (SELECT{columns}\n  OFFSET 0) AS once",
    ranked="(SELECT k FROM UNNEST(ARRAY[{keys}]) AS k ORDER BY k DESC LIMIT 1 OFFSET {skip})",
    double="FLOAT8",
    find="STRPOS({whole}, {part})",
    as_text="CASE PG_TYPEOF({cell}) WHEN 'bytea'::REGTYPE"
    " THEN CONVERT_FROM(CAST(CAST({cell} AS TEXT) AS BYTEA), 'UTF8') ELSE CAST({cell} AS TEXT) END",
    padding=r"E' \t\n\x0b\f\r\x1c\x1d\x1e\x1f' || " + _IF_UTF8.format(hex=_WIDE_PADDING),
    trim="BTRIM({}, padding)",
    fail="CAST({message} AS INTEGER)",
    # JSON sees through a domain, and spells dates alike under every DateStyle.
    is_number="JSON_TYPEOF(TO_JSON({cell})) = 'number'",
    is_wide="PG_TYPEOF({cell}) = ANY('{{float8, int8, int4}}'::REGTYPE[])",
    is_float="PG_TYPEOF({cell}) = ANY('{{float8, float4}}'::REGTYPE[])",
    is_float32="PG_TYPEOF({cell}) = 'float4'::REGTYPE",
    is_boolean="JSON_TYPEOF(TO_JSON({cell})) = 'boolean'",
    is_temporal="CAST(PG_TYPEOF({cell}) AS TEXT) ~ '^(date|time|interval)'",
    is_numeral="{text} ~* '^[-+]?([0-9.e+-]+|inf|infinity)$'",
    wide="NULLIF(CAST({cell} AS FLOAT8), 'NaN')",
    number="CAST({text} AS FLOAT8)",
    date_text="(TO_JSON({cell}) #>> '{{}}')",
    has_zone=f"{{text}} ~ '{ZONE_PATTERN}'",
    is_instant=f"{{text}} ~ '{INSTANT_PATTERN}'",
    instant="CAST(REGEXP_REPLACE({text}, '[.][0-9]+', '') AS TIMESTAMPTZ)",
    at_offset="TO_JSON(TIMEZONE('UTC', {instant}) + MAKE_INTERVAL(secs => {by})) #>> '{{}}'",
    in_zone="TO_JSON(TIMEZONE({zone}, {instant})) #>> '{{}}'",
    is_date=f"{{text}} ~ '{DATE_PATTERN}'",
    is_time=f"{{text}} ~ '{TIME_PATTERN}'",
    is_duration=f"{{text}} ~ '{DURATION_PATTERN}'",
)
