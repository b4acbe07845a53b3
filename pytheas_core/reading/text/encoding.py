"""Detect a file's encoding with one call to chardet, and raise a doubt if chardet has other close candidates.

chardet's first answer alone garbles some ordinary files, because a table has few words that are not ASCII and their
scores are then mostly chance. So chardet sees only the lines that have such words, candidates that give obvious
mojibake are dropped, and Windows-1252 wins a near tie.
"""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise, takewhile
from typing import IO

from pytheas_core.errors import Refused
from pytheas_core.model import Doubt, Hints, Option
from pytheas_core.reading.limits import MIB
from pytheas_core.reading.messages import quote_cell
from pytheas_core.reading.text.decoding import MIXED, WESTERN, as_utf8, decoder_for, read_blocks
from pytheas_core.reading.text.sampling import non_ascii_lines, wide_or_binary_head

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
_LATIN = (WESTERN, "mac-roman", "cp850", "cp1250", "iso8859-2", "cp1254", "cp1257")
_OTHER_ALPHABETS = ("cp1251", "koi8-r", "cp866", "cp1253", "cp1255", "cp1256", "cp874")
_EAST_ASIAN = ("cp932", "euc_jis_2004", "gb18030", "big5hkscs", "cp949")

# A candidate is close if it has this share of the best score.
_CLOSE = 0.7
# Scores say less on a few words, on East Asian text, where Japanese names score as Chinese, and on ordinary Western
# text, which is mostly ASCII.
_CLOSE_IF_UNRELIABLE = 0.3
_FEW_WORDS = 4
# Windows-1252 is far commoner than the others, so with this share of the best score it is taken without a doubt.
_NEAR_TIE = 0.9
_MAX_OPTIONS = _MAX_EXAMPLES = 3

# The characters of ordinary Western European text, beyond ASCII.
_SYMBOLS = "\xa0£¥€°ºª¿¡©®™²½±×µ•·´–—‘’“”…«»"
_ORDINARY_WESTERN = re.compile(rf"[\0-\x7fÀ-ÏÑ-ÖØ-Üß-ïñ-öø-üŒœ{_SYMBOLS}]*")
# What may be another language's letter. The letters left out have the same byte in each Latin code page of Windows.
_AMBIGUOUS = re.compile(rf"[^\0-\x7féäöüÉÄÖÜß{_SYMBOLS}]|[A-Za-z][a-z](?!’(?:[dmst]|ll|re|ve)\b)[{_SYMBOLS}][A-Za-z]")
_MISPLACED = re.compile(
    r"""
      [^\W\d][£¥€°¡©®™½±×•“”…«»][^\W\d]                         # a symbol in a word
    | [£¥©®](?![bkmt])[a-zà-ÿ]{2}                               # one that starts a word, other than a unit like "£bn"
    | (?<![^\W\d])[Łúœś](?![^\W\d]|\.)                          # a letter by itself, which is "£" elsewhere
    | [A-Za-z][\u0370-\u0e7f] | [\u0370-\u0e7f][A-Za-z]         # two alphabets in one word
    """,
    re.VERBOSE,
)
# ISO-2022-JP is all ASCII bytes, and declares itself with this escape sequence.
_SHIFT_TO_KANJI = re.compile(rb"\x1b(?:\$[@B]|\(I)")
# The first byte of the rarer half of each standard's characters. One text in the other's encoding has many of those.
_RARE_FROM = {"euc_jis_2004": 0xD0, "gb18030": 0xD8}
_MIN_RARE, _RARE_SHARE = 4, 0.1
_WORD = re.compile(rb"[^\0-,;]+")


@dataclass(frozen=True)
class DetectedEncoding:
    """The likeliest encoding of a file, with a doubt if another is plausible."""

    encoding: str
    doubts: tuple[Doubt, ...] = ()


class DecodedText:
    """Iterates over a file as blocks of UTF-8. `detected` is final once the last block has been yielded.

    ASCII reads the same in every candidate, so detection waits for the first block that is not ASCII.
    """

    def __init__(self, file: IO[bytes], encoding: str | None) -> None:
        self._file = file
        self._given = encoding
        self.detected = DetectedEncoding(encoding or "utf-8")

    def __iter__(self) -> Iterator[bytes]:
        file, start = self._file, 0
        if not self._given:
            if not (sample := wide_or_binary_head(file)):
                for block in takewhile(bytes.isascii, read_blocks(file)):
                    if b"\x1b" in block and _SHIFT_TO_KANJI.search(block):
                        self.detected = DetectedEncoding("iso2022_jp_ext")
                        break
                    start += len(block)
                    yield block
                else:
                    sample = non_ascii_lines(file, start)
            if sample:
                self.detected = _detect(sample)
        yield from as_utf8(file, self.detected.encoding, start)


def _detect(sample: bytes) -> DetectedEncoding:
    import chardet

    ranking = chardet.detect_all(
        sample,
        ignore_threshold=True,
        include_encodings=_UNICODE + _LATIN + _OTHER_ALPHABETS + _EAST_ASIAN,
        compat_names=False,
        prefer_superset=False,
        max_bytes=MIB,
    )
    scores = {each["encoding"]: each["confidence"] for each in ranking if each["encoding"]}
    if not scores:
        kind = "" if ranking[0]["mime_type"] == "application/octet-stream" else f" ({ranking[0]['mime_type']})"
        raise Refused("binary", f"is not text{kind}. Send it as CSV, as a workbook, or as a .zip or .gz of those.")
    if (first := next(iter(scores))) in _UNICODE:
        return DetectedEncoding(first.removesuffix("-sig"))
    words = list(dict.fromkeys(word for word in _WORD.findall(sample) if not word.isascii()))
    candidates = _candidates(words, scores)[:_MAX_OPTIONS]
    return DetectedEncoding(candidates[0], (_doubt(words, candidates),) if len(candidates) > 1 else ())


def _candidates(words: list[bytes], scores: dict[str, float]) -> list[str]:
    """Return the plausible encodings of some words, best first. No two of them give the same text."""
    western = _decode(words, WESTERN)
    is_ordinary = bool(western and _ORDINARY_WESTERN.fullmatch(western)) and not _count_mojibake(western)
    # Other encodings read a lone "£" or "é" as a letter of their own, which chardet often prefers.
    if is_ordinary and not _AMBIGUOUS.search(western):
        return [WESTERN]

    best = next(iter(scores))
    few = len(words) < _FEW_WORDS
    lowest = scores[best] * (_CLOSE_IF_UNRELIABLE if few or best in _EAST_ASIAN else _CLOSE)
    close = [name for name, score in scores.items() if score >= lowest]
    if is_ordinary and (few or scores.get(WESTERN, 0) >= _CLOSE_IF_UNRELIABLE * scores[best]):
        close.append(WESTERN)
    by_text: dict[str, str] = {}
    for name in close:
        if text := _decode(words, name):
            by_text.setdefault(text, name)
    mojibake = {name: _count_mojibake(text) + _has_rare_ideographs(text, name) for text, name in by_text.items()}
    plausible = [name for name, count in mojibake.items() if count == min(mojibake.values())] or [best]

    if _is_partly_utf8(words, min(mojibake.values(), default=len(words))):
        return [MIXED, plausible[0]]
    near_ties = [name for name in plausible if scores.get(name, 0) >= _NEAR_TIE * scores.get(plausible[0], 0)]
    if is_ordinary and by_text.get(western) in near_ties:
        return [WESTERN]
    # A file may truly hold an unusual symbol. So if chardet clearly prefers what looks like mojibake, a person decides.
    if scores.get(plausible[0], 0) < _CLOSE * scores[best]:
        return [plausible[0], best, *plausible[1:]]
    return plausible


def _is_partly_utf8(words: list[bytes], mojibake_otherwise: int) -> bool:
    """Return whether the words look like two exports joined, one in UTF-8. chardet has no candidate for that."""
    mixed = _decode(words, MIXED)
    has_utf8 = any(word.decode(errors="ignore").encode() == word for word in words)
    return has_utf8 and bool(_ORDINARY_WESTERN.fullmatch(mixed) or _count_mojibake(mixed) <= mojibake_otherwise)


def _count_mojibake(text: str) -> int:
    """Count the signs of a wrong encoding: unusual or misplaced symbols, and capitals that follow a small letter."""
    unusual = sum(
        unicodedata.category(character)[0] not in "LM" and unicodedata.east_asian_width(character) not in "WF"
        for character in text
        if not character.isascii() and character not in _SYMBOLS
    )
    capitals = sum(one.islower() and other.isupper() and not (one + other).isascii() for one, other in pairwise(text))
    return unusual + capitals + len(_MISPLACED.findall(text))


def _has_rare_ideographs(text: str, encoding: str) -> bool:
    """Return whether more of a text's Chinese characters are rare than even a list of names would have."""
    if encoding not in _RARE_FROM:
        return False
    ideographs = {character for character in text if "一" <= character <= "鿿"}
    rare = sum(character.encode(encoding)[0] >= _RARE_FROM[encoding] for character in ideographs)
    return rare >= max(_MIN_RARE, _RARE_SHARE * len(ideographs))


def _decode(words: list[bytes], encoding: str) -> str:
    """Return the words as lines of text, or "" if the encoding cannot have their bytes."""
    with suppress(UnicodeDecodeError):
        return decoder_for(encoding).decode(b"\n".join([*words, b""]))
    return ""


def _doubt(words: list[bytes], encodings: list[str]) -> Doubt:
    readings = (_decode(words, name).split("\n") for name in encodings)
    examples = [forms for forms in zip(*readings, strict=False) if len(set(forms)) > 1][:_MAX_EXAMPLES]
    labels = {
        name: f"{name}: {', '.join(quote_cell(forms[i]) for forms in examples)}" for i, name in enumerate(encodings)
    }
    return Doubt(
        kind="encoding",
        message=f"The text can be read in more than one encoding. As {'. As '.join(labels.values())}.",
        options=tuple(Option(label, Hints(encoding=name)) for name, label in labels.items()),
    )
