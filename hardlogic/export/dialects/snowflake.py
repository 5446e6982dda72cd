"""Snowflake. A cast from a VARIANT compiles whatever the column's type."""

from .dialect import (
    DATE_PATTERN,
    ESCAPED_PADDING,
    NEVER_RUN,
    NUMERAL_PATTERN,
    PLAIN_INSTANT_PATTERN,
    TIME_PATTERN,
    ZONE_PATTERN,
    Dialect,
)

_TYPE, _CLOCK = "TYPEOF(TO_VARIANT({cell}))", "YYYY-MM-DD HH24:MI:SS"
_IS_NUMBER = f"{_TYPE} IN ('INTEGER', 'DECIMAL', 'DOUBLE')"
_NUMBER = f"CASE WHEN {_IS_NUMBER} THEN CAST(TO_VARIANT({{cell}}) AS DOUBLE) END"


def _as_text(**forms: str) -> str:
    """A plain cast of these types would follow the session's formats."""
    cases = (
        f"WHEN '{kind}' THEN TO_VARCHAR(CAST(TO_VARIANT({{cell}}) AS {kind}), '{form}')"
        for kind, form in forms.items()
    )
    return f"COLLATE(CASE {_TYPE} {' '.join(cases)} ELSE TO_VARCHAR({{cell}}) END, '')"


SNOWFLAKE = Dialect(
    name="snowflake",
    caveats=(
        NEVER_RUN,
        "Names are quoted, so their case counts unless QUOTED_IDENTIFIERS_IGNORE_CASE is set.",
    ),
    folds_case=False,
    longest_name=255,
    integer_bits=127,
    # A bare literal would be a fixed-point number.
    decimal="CAST('{digits}' AS DOUBLE)",
    ranked="CAST(GET(ARRAY_SORT(ARRAY_CONSTRUCT({keys}), FALSE), {skip}) AS BIGINT)",
    low_bits="BITAND({x}, {mask})",
    find="CHARINDEX({part}, {whole})",
    as_text="COLLATE(TO_VARCHAR({cell}), '')",
    exact="{}",
    padding=ESCAPED_PADDING,
    trim="TRIM({}, padding)",
    fail="CAST({message} AS INTEGER)",
    is_number=_IS_NUMBER,
    is_wide=_IS_NUMBER,
    is_float=f"{_TYPE} = 'DOUBLE'",
    is_nan="{text} = 'NaN'",
    is_boolean=f"{_TYPE} = 'BOOLEAN'",
    is_temporal=f"REGEXP_LIKE({_TYPE}, '(DATE|TIME).*')",
    is_numeral=f"REGEXP_LIKE(LOWER({{text}}), '{NUMERAL_PATTERN}')",
    wide=f"NULLIF({_NUMBER}, CAST('NaN' AS DOUBLE))",
    number=_NUMBER,
    date_text=_as_text(
        DATE="YYYY-MM-DD",
        TIME="HH24:MI:SS",
        TIMESTAMP_NTZ=_CLOCK,
        TIMESTAMP_LTZ=f"{_CLOCK}TZH:TZM",
        TIMESTAMP_TZ=f"{_CLOCK}TZH:TZM",
    ),
    # Its patterns must match the whole text.
    has_zone=f"REGEXP_LIKE({{text}}, '{ZONE_PATTERN}.*')",
    is_instant=f"REGEXP_LIKE({{text}}, '{PLAIN_INSTANT_PATTERN}')",
    instant="TRY_TO_TIMESTAMP_TZ(SUBSTR({text}, 1, 10) || ' ' || SUBSTR({text}, 12, 8) || ' '"
    " || RPAD(REPLACE(LTRIM(SUBSTR({text}, 20), '.0123456789'), 'Z', '+00'), 6, ':00'),"
    f" '{_CLOCK} TZH:TZM')",
    at_offset="TO_VARCHAR(DATEADD(SECOND, {by}, CONVERT_TIMEZONE('UTC', {instant})),"
    f" '{_CLOCK}')",
    in_zone=f"TO_VARCHAR(CONVERT_TIMEZONE({{zone}}, {{instant}}), '{_CLOCK}')",
    is_date=f"REGEXP_LIKE({{text}}, '{DATE_PATTERN}')",
    is_time=f"REGEXP_LIKE({{text}}, '{TIME_PATTERN}')",
    day="TO_DATE({iso}, 'YYYY-MM-DD')",
    days="DATEDIFF(DAY, DATE '1970-01-01', {day})",
    weekday="DAYOFWEEKISO({day}) - 1",
)
