"""The functions with which the C export reads its inputs. A file has only those that it calls."""

from ..table.cells.dates import FIRST_DAY, LAST_DAY
from ..table.conditions import GRID
from .spellings import PADDING
from .text import without_nul


def string(text: str) -> str:
    """Octal escapes, unlike hexadecimal ones, end by themselves. "?" might start a trigraph."""
    content = without_nul(text, "C").encode()
    plain = (chr(b) if 32 <= b < 127 and chr(b) not in '"\\?' else f"\\{b:03o}" for b in content)
    return f'"{"".join(plain)}"'


_WIDE_PADDING = [f"{string(character)}," for character in PADDING if not character.isascii()]
CONSTANTS = {
    "grid": GRID,
    "first_day": FIRST_DAY,
    "last_day": LAST_DAY,
    "wide_padding": "\n        ".join(
        " ".join(_WIDE_PADDING[start : start + 5]) for start in range(0, len(_WIDE_PADDING), 5)
    ),
}
# Each comes after those that it calls.
FUNCTIONS = {
    "unpadded": """
static inline const char *${name}_unpadded(const char *text) {
    static const char wide[][4] = {
        $wide_padding
    };
    for (;;) {
        const unsigned char byte = (unsigned char)*text;
        size_t size = (byte >= 9 && byte <= 13) || (byte >= 28 && byte <= 32);
        for (size_t i = 0; byte > 127 && i < sizeof wide / sizeof *wide; i++)
            if (strncmp(text, wide[i], strlen(wide[i])) == 0) size = strlen(wide[i]);
        if (size == 0) return text;
        text += size;
    }
}
""",
    "find": """
/* Which of the words a text is, padding apart, or -1. */
static inline long ${name}_find(const char *text, const char *const *words) {
    if (text == NULL) return -1;
    text = ${name}_unpadded(text);
    for (long i = 0; words[i]; i++) {
        const char *rest = text, *word = words[i];
        while (*word && *word == *rest) word++, rest++;
        if (!*word && !*${name}_unpadded(rest)) return i;
    }
    return -1;
}
""",
    "level": """
/* The words are the levels, and then any other spellings of them in the same order. */
static inline double ${name}_level(const char *text, const char *const *words, long levels) {
    const long found = ${name}_find(text, words);
    return found < 0 ? NAN : (double)(found % levels);
}
""",
    "decimal": """
/* A float counts as its shortest decimal. The pairs list those for which that matters. */
static inline double ${name}_decimal(double x, const double *pairs, size_t count) {
    for (size_t i = 0; sizeof x > 4 && i < count; i++)
        if (x == pairs[2 * i]) return pairs[2 * i + 1];
    return x;
}
""",
    "whole": """
/* Like floor, which may need a library of its own. */
static inline double ${name}_whole(double x) {
    if (!(x > -1e9 && x < 1e9)) return x;
    return (double)((int32_t)x - ((int32_t)x > x));
}
""",
    "weekday": """
/* Monday is 0, and the first day of the year 1 was one. */
static inline double ${name}_weekday(double days) {
    if (!(days >= $first_day && days <= $last_day)) return NAN;
    return (double)(((int32_t)days - ($first_day)) % 7);
}
""",
    "month": """
/* January is 0. Years are counted from March, in cycles of 400, so that leap days come last. */
static inline double ${name}_month(double days) {
    if (!(days >= $first_day && days <= $last_day)) return NAN;
    const int32_t day = ((int32_t)days + 719468) % 146097;
    const int32_t year = (day - day / 1460 + day / 36524 - day / 146096) / 365;
    return (double)(((5 * (day - 365 * year - year / 4 + year / 100) + 2) / 153 + 2) % 12);
}
""",
    "clip": """
static inline int64_t ${name}_clip(int64_t level) {
    return level < 0 ? 0 : level > $grid ? $grid : level;
}
""",
    "ramp": """
static inline int64_t ${name}_ramp(double x, double low, double high) {
    if (!(low < high ? x > low : x < low)) return 0;
    if (low < high ? x >= high : x <= high) return $grid;
    return (int64_t)($grid * ((x - low) / (high - low)) + 0.5);
}
""",
}
NEEDS = {"find": ["unpadded"], "level": ["find", "unpadded"]}
