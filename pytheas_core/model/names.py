"""Column names that are safe in every warehouse, and the same whatever the header's letter case and spacing."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

# PostgreSQL truncates longer names.
MAX_NAME_BYTES = 63
# Warehouses reserve these names for their own hidden columns.
_SYSTEM_COLUMNS = frozenset({"cmax", "cmin", "ctid", "tableoid", "xmax", "xmin", "rowid"})

_SIGNS = {"%": "percent", "#": "number", "£": "gbp", "€": "eur", "$": "dollars", "<": "under", ">": "over"}
_PLAIN = str.maketrans(
    {sign: f" {word} " for sign, word in _SIGNS.items()}
    | {"'": "", "’": "", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ı": "i"}
)
_LATIN_ACCENTS = re.compile("(?<=[a-z])[\u0300-\u036f]+")


class _WordCharacters(dict[int, str]):
    """A table for `str.translate` that turns all but letters, marks and digits into spaces. It fills lazily."""

    def __missing__(self, point: int) -> str:
        # Many scripts write their vowels as marks.
        return self.setdefault(point, chr(point) if unicodedata.category(chr(point))[0] in "LMN" else " ")


_WORD_CHARACTERS = _WordCharacters()


@lru_cache(maxsize=1 << 12)
def safe_name(text: str) -> str:
    """Return a snake_case name for `text`, or "" if it has no word. Only added columns start with "_"."""
    text = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold()).translate(_PLAIN)
    text = unicodedata.normalize("NFC", _LATIN_ACCENTS.sub("", text))
    name = "_".join(text.translate(_WORD_CHARACTERS).split())
    if name and (not name[0].isalpha() or name in _SYSTEM_COLUMNS):
        name = f"col_{name}"
    return _shortened(name)


def unique_names(wanted: Sequence[str], taken: Iterable[str] = ()) -> list[str]:
    """Return the names with _2, _3 and so on after repeats. A name that occurs once and is not taken is kept."""
    given = set(taken)
    reserved = given | set(wanted)
    counts: dict[str, int] = {}
    names = []
    for stem in wanted:
        name = stem
        while name in given or (name != stem and name in reserved):
            counts[stem] = counts.get(stem, 1) + 1
            name = _shortened(f"{stem}_{counts[stem]}")
        given.add(name)
        names.append(name)
    return names


def _shortened(name: str) -> str:
    """Return the name cut to the limit. It then ends in a digest, so that it does not depend on other names."""
    encoded = name.encode()
    if len(encoded) <= MAX_NAME_BYTES:
        return name
    suffix = "_" + hashlib.sha256(encoded).hexdigest()[:6]
    return f"{encoded[: MAX_NAME_BYTES - len(suffix)].decode(errors='ignore').rstrip('_')}{suffix}"
