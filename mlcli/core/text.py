"""Make users' text safe to show or to use as a file name, and write numbers for people."""

import math
import re
import sys
import unicodedata
from datetime import datetime, timedelta

LONGEST_STEM = 55  # at four bytes a letter, a file's name still fits in 255


def printable(text: str) -> str:
    """Spell out control characters, which would otherwise act on a terminal or break a figure."""
    return re.sub(
        r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]",
        lambda found: " " if found[0].isspace() else found[0].encode("unicode_escape").decode(),
        text,
    )


def file_stem(text: str) -> str:
    """A name that stays inside its folder on any system. Letters of every script are kept."""
    letters = unicodedata.normalize("NFC", text)
    kept = (
        each if unicodedata.category(each)[0] in "LMN" or each in "_." else "-" for each in letters
    )
    stem = re.sub(r"[-.]{2,}", "-", "".join(kept)).strip("-.")
    if sys.platform == "win32":  # where these name devices, whatever follows the dot
        stem = re.sub(r"(?i)^(con|prn|aux|nul|(com|lpt)[0-9¹²³])(?=\.|$)", r"\1_", stem)
    return stem[:LONGEST_STEM].rstrip("-.") or "unnamed"


def distinct_stems(labels: list[str]) -> dict[str, str]:
    """A file stem for each label, no two alike even where case does not count."""
    stems: dict[str, str] = {}
    taken: set[str] = set()
    for label in labels:
        stem = first = file_stem(label)
        number = 1
        while stem.casefold() in taken:
            number += 1
            stem = f"{first}-{number}"
        stems[label] = stem
        taken.add(stem.casefold())
    return stems


def value_label(value: object) -> str:
    """An option's value as a config spells it."""
    if isinstance(value, list | tuple):
        return ",".join(map(value_label, value))
    if isinstance(value, bool) or value is None:
        return {True: "true", False: "false", None: "null"}[value]
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def date_label(days: float) -> str:
    """Days since 1970, as an ISO date."""
    return (
        (datetime(1970, 1, 1) + timedelta(seconds=round(days * 86_400)))
        .isoformat(" ")
        .removesuffix(" 00:00:00")
    )


def short_number(value: float, decimals: int = 4) -> str:
    """A fixed number of decimals, or significant digits where those would show too little."""
    if isinstance(value, int) or not math.isfinite(value):
        return str(value)
    if value != 0 and not 10.0 ** (1 - decimals) <= abs(value) < 1e10:
        return f"{value:.{decimals}g}"
    return f"{value + 0.0:.{decimals}f}"
