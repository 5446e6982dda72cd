"""BigQuery's GoogleSQL."""

import unicodedata

from .dialect import (
    DATE_PATTERN,
    ESCAPED_PADDING,
    NUMERAL_PATTERN,
    PLAIN_INSTANT_PATTERN,
    TIME_PATTERN,
    ZONE_PATTERN,
    Dialect,
)


def _in_names(character: str) -> bool:
    """As its manual lists them, under "Flexible column names"."""
    kind = unicodedata.category(character)
    return kind[0] in "LNM" or kind in ("Pc", "Pd") or character in "&%=+:'<>#| "


BIGQUERY = Dialect(
    name="bigquery",
    caveats=("This dialect has been run on ZetaSQL's reference evaluator, but not on BigQuery.",),
    longest_name=300,
    longest_query=1_024_000,
    in_names=_in_names,
    integer_bits=64,
    ranked="(SELECT k FROM UNNEST([{keys}]) AS k ORDER BY k DESC LIMIT 1 OFFSET {skip})",
    integer="INT64",
    double="FLOAT64",
    text="STRING",
    floor="CAST(FLOOR({}) AS INT64)",
    find="STRPOS({whole}, {part})",
    as_text="COLLATE(CAST({cell} AS STRING), '')",
    exact="{}",
    padding=ESCAPED_PADDING,
    trim="TRIM({}, padding)",
    fail="ERROR({message})",
    is_number="TYPEOF({cell}) IN ('INT64', 'FLOAT64', 'NUMERIC', 'BIGNUMERIC')",
    is_wide="TYPEOF({cell}) IN ('INT64', 'FLOAT64')",
    is_float="TYPEOF({cell}) = 'FLOAT64'",
    is_nan="IS_NAN(SAFE_CAST({text} AS FLOAT64))",
    is_boolean="TYPEOF({cell}) = 'BOOL'",
    is_temporal="REGEXP_CONTAINS(TYPEOF({cell}), '^(DATE|TIME|INTERVAL)')",
    loaded_as_boolean=(("false", "f", "no", "n"), ("true", "t", "yes", "y")),
    is_numeral=f"REGEXP_CONTAINS(LOWER({{text}}), '{NUMERAL_PATTERN}')",
    wide="IF(IS_NAN(SAFE_CAST({cell} AS FLOAT64)), NULL, SAFE_CAST({cell} AS FLOAT64))",
    number="SAFE_CAST({text} AS FLOAT64)",
    has_zone=f"REGEXP_CONTAINS({{text}}, '{ZONE_PATTERN}')",
    is_instant=f"REGEXP_CONTAINS({{text}}, '{PLAIN_INSTANT_PATTERN}')",
    instant="CAST(REGEXP_REPLACE({text}, '[.][0-9]+', '') AS TIMESTAMP)",
    at_offset="CAST(DATETIME(TIMESTAMP_ADD({instant}, INTERVAL {by} SECOND), 'UTC') AS STRING)",
    in_zone="CAST(DATETIME({instant}, {zone}) AS STRING)",
    is_date=f"REGEXP_CONTAINS({{text}}, '{DATE_PATTERN}')",
    is_time=f"REGEXP_CONTAINS({{text}}, '{TIME_PATTERN}')",
    days="UNIX_DATE({day})",
    weekday="MOD(DATE_DIFF({day}, DATE '0001-01-01', DAY), 7)",
)
