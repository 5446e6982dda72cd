"""SQL Server, from version 2022, which brought LEAST, GREATEST and LTRIM of any characters."""

from ..spellings import PADDING
from .dialect import NEVER_RUN, Dialect

_EXACT = "COLLATE Latin1_General_100_BIN2"
_DAY = "TRY_CONVERT(DATE, {iso}, 23)"
_CLOCK = "[0-2][0-9]:[0-5][0-9]"
# SQL_VARIANT_PROPERTY refuses a VARCHAR(MAX). But COALESCE gives '00' the type of the column.
_IS_NUMBER = "CAST(COALESCE(NULLIF({cell}, {cell}), '00') AS NVARCHAR(40)) <> '00'"

SQLSERVER = Dialect(
    name="sqlserver",
    sqlglot="tsql",
    caveats=(
        NEVER_RUN,
        "It needs the compatibility level 160.",
        'A BIT is 1 or 0, so those match the categories "True" and "False".',
    ),
    longest_name=128,
    integer_bits=64,
    decimal="{scientific}",
    literal="N{}",
    # It drops a line break after a backslash, and its clients end a batch at a line with GO.
    escapes=(("\n", "' + NCHAR(10) + N'"), ("\r", "' + NCHAR(13) + N'")),
    has_booleans=False,
    lateral=" CROSS APPLY (SELECT TOP 1{columns}\n  ) AS once",
    ranked="(SELECT k FROM (VALUES {rows}) AS keys (k)"
    " ORDER BY k DESC OFFSET {skip} ROWS FETCH NEXT 1 ROWS ONLY)",
    double="FLOAT",
    text="NVARCHAR(40)",
    join="+",
    substring="SUBSTRING",
    length="LEN",
    # Two columns of different collations cannot be compared.
    find=f"CHARINDEX({{part}}, {{whole}} {_EXACT})",
    # Style 126 is ISO for dates and times.
    as_text=f"CONVERT(NVARCHAR(4000), {{cell}}, 126) {_EXACT}",
    # Every text has its collation from `as_text`, and a second COLLATE is not allowed.
    exact="{}",
    padding=" + ".join(f"NCHAR({ord(character)})" for character in PADDING),
    trim="TRIM(padding FROM {})",
    fail="CAST({message} AS INTEGER)",
    is_number=_IS_NUMBER,
    is_wide=_IS_NUMBER,
    is_float="{text} LIKE '%e%'",
    is_numeral="{text} LIKE '%[0-9]%' AND LOWER({text}) NOT LIKE '%[^0-9.e+-]%'"
    " AND TRY_CAST({text} AS FLOAT) IS NOT NULL",
    wide="TRY_CAST({cell} AS FLOAT)",
    number="TRY_CAST({cell} AS FLOAT)",
    has_zone="SUBSTRING({text}, 12, 99) LIKE '%[-+Zz]%'"
    " OR UPPER({text}) LIKE '%UTC' OR UPPER({text}) LIKE '%GMT'",
    is_instant=f"{{text}} LIKE '____-__-__[T ]{_CLOCK}:[0-5][0-9]%' AND {{text}} NOT LIKE '%M%'",
    instant="TRY_CAST(SUBSTRING({text}, 1, 19)"
    " + LTRIM(SUBSTRING({text}, 20, 99), '.0123456789') AS DATETIMEOFFSET)",
    at_offset="CONVERT(NVARCHAR(40), DATEADD(SECOND, {by},"
    f" CAST(SWITCHOFFSET({{instant}}, '+00:00') AS DATETIME2)), 126) {_EXACT}",
    is_date=f"{{iso}} LIKE '____-__-__' AND {_DAY} IS NOT NULL"
    " AND SUBSTRING({text}, 11, 1) IN ('', ' ', 'T')",
    is_time=f"{{text}} LIKE '{_CLOCK}%' AND {{text}} NOT LIKE '%[^0-9:.Z +-]%'"
    " AND TRY_CAST({text} AS TIME) IS NOT NULL",
    day=_DAY,
    days="DATEDIFF(DAY, DATEFROMPARTS(1970, 1, 1), {day})",
    weekday="DATEDIFF(DAY, DATEFROMPARTS(1, 1, 1), {day}) % 7",
)
