"""DuckDB."""

from .dialect import (
    DATE_PATTERN,
    DURATION_PATTERN,
    INSTANT_PATTERN,
    TIME_PATTERN,
    ZONE_PATTERN,
    Dialect,
)

_RE2_PADDING = r"[\pZ\t-\r\x1c-\x1f\x85]+"

DUCKDB = Dialect(
    name="duckdb",
    caveats=('read_csv makes Booleans of "Yes" and "No", so Booleans match such categories.',),
    integer_bits=128,
    decimal="{scientific}",
    materialized="MATERIALIZED ",
    ranked="LIST_REVERSE_SORT([{keys}])[{skip} + 1]",
    # A cast escapes the bytes of a BLOB that are not ASCII.
    as_text="CASE TYPEOF({cell}) WHEN 'BLOB' THEN DECODE(CAST(CAST({cell} AS TEXT) AS BLOB))"
    " ELSE CAST({cell} AS TEXT) END",
    # Its TRIM of a set of characters is fifteen times slower.
    trim=f"REGEXP_REPLACE({{}}, '^{_RE2_PADDING}|{_RE2_PADDING}$', '', 'g')",
    fail="ERROR({message})",
    is_number="TYPEOF({cell}) SIMILAR TO '[A-Z]*INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL.*'",
    is_wide="TYPEOF({cell}) IN ('DOUBLE', 'BIGINT', 'INTEGER')",
    is_float="TYPEOF({cell}) IN ('FLOAT', 'DOUBLE')",
    is_float32="TYPEOF({cell}) = 'FLOAT'",
    is_nan="ISNAN(CAST({text} AS DOUBLE))",
    is_boolean="TYPEOF({cell}) = 'BOOLEAN'",
    is_temporal="TYPEOF({cell}) SIMILAR TO 'DATE|TIME.*|INTERVAL'",
    loaded_as_boolean=(("false", "f", "no"), ("true", "t", "yes")),
    is_numeral="NOT ISNAN(TRY_CAST({text} AS DOUBLE))",
    # It ranks NaN above every number.
    wide="NULLIF(CAST({cell} AS DOUBLE), 'NaN')",
    number="CAST({text} AS DOUBLE)",
    has_zone=f"REGEXP_MATCHES({{text}}, '{ZONE_PATTERN}')",
    is_instant=f"TYPEOF({{cell}}) = 'TIMESTAMP WITH TIME ZONE'"
    f" OR REGEXP_MATCHES({{text}}, '{INSTANT_PATTERN}')",
    # It reads an offset only directly after the seconds.
    instant="CASE WHEN TYPEOF({cell}) = 'TIMESTAMP WITH TIME ZONE' THEN CAST({cell} AS TIMESTAMPTZ)"
    " ELSE CAST(SUBSTR(REGEXP_EXTRACT({text}, '^.{{11}}[0-9:]+') || ':00', 1, 19)"
    " || REPLACE(LTRIM(SUBSTR({text}, 17), ' :.0123456789'), 'UTC', 'Z') AS TIMESTAMPTZ) END",
    at_offset="CAST(MAKE_TIMESTAMP(EPOCH_US({instant})) + TO_SECONDS({by}) AS TEXT)",
    in_zone="CAST(TIMEZONE({zone}, {instant}) AS TEXT)",
    is_date=f"REGEXP_MATCHES({{text}}, '{DATE_PATTERN}')",
    is_time=f"REGEXP_MATCHES({{text}}, '{TIME_PATTERN}')",
    is_duration=f"REGEXP_MATCHES({{text}}, '{DURATION_PATTERN}')",
)
