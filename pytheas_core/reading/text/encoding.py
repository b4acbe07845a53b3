"""Which encoding a file has. One chardet call ranks them, on evidence drawn from the whole file."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from typing import IO

import numpy as np

from pytheas_core.doubts import Doubt, Option
from pytheas_core.errors import Refused
from pytheas_core.hints import Hints
from pytheas_core.reading.limits import MIB
from pytheas_core.reading.text.decoding import MIXED, WESTERN, WORD_BREAK, as_utf8, blocks_of, decoder_for, is_utf8
from pytheas_core.reading.text.garble import is_garbled
from pytheas_core.reading.wording import show

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
_LEGACY = (
    *(WESTERN, "mac-roman", "cp850", "cp1250", "iso8859-2", "cp1254", "cp1257", "cp1251", "koi8-r", "cp866"),
    *("cp1253", "cp1255", "cp1256", "cp874", "cp932", "euc_jis_2004", "gb18030", "big5hkscs", "cp949"),
)
# chardet's scores take no account of how common an encoding is.
_PRIOR = {WESTERN: 1.3, "mac-roman": 0.8, "cp850": 0.8, "iso8859-2": 0.9}
# A rival is plausible if it garbles no more words than the best, and has this share of its score.
_USUALLY_CLOSE = 0.8
# Less will do for the commonest encoding, and for Japanese names, which score as Chinese.
_CLOSE = {WESTERN: 0.5, "euc_jis_2004": 0.3}
# On so few words the scores are mostly chance, and a rival needs far less, unless the words are everyday Western ones.
_FEW_WORDS, _CLOSE_ON_FEW = 16, 0.25
_EVERYDAY = re.compile(r"(?i)[\0-\x7f\xa0ß-ïñ-öø-ü£¥€°ºª¿¡©®™²½±×–—‘’“”…]*")
_EVIDENCE_LINES = 200
_EVIDENCE_WORDS = 500
_CONTEXT_BYTES = 120
_LONG_LINE_BYTES = 10_000
_WORD = re.compile(rb"[^\0-,;]+")


@dataclass(frozen=True)
class Detected:
    encoding: str
    doubts: tuple[Doubt, ...] = ()


class Text:
    """A file as blocks of UTF-8. `detected` is final once they are all out.

    ASCII reads the same in every encoding that it could be, so the choice waits for the first block that is not ASCII.
    """

    def __init__(self, file: IO[bytes], encoding: str | None) -> None:
        self._file = file
        self._told = encoding
        self.detected = Detected(encoding or "utf-8")

    def __iter__(self) -> Iterator[bytes]:
        file, start = self._file, 0
        if not self._told:
            if not (evidence := _telling_head(file)):
                for block in takewhile(bytes.isascii, blocks_of(file)):
                    start += len(block)
                    yield block
                evidence = _evidence(file, start)
            if evidence:
                self.detected = _detect(evidence)
        yield from as_utf8(file, self.detected.encoding, start)


def _detect(evidence: bytes) -> Detected:
    import chardet

    ranking = chardet.detect_all(
        evidence,
        ignore_threshold=True,
        include_encodings=_UNICODE + _LEGACY,
        compat_names=False,
        prefer_superset=False,
        max_bytes=MIB,
    )
    scores = {each["encoding"]: each["confidence"] for each in ranking if each["encoding"]}
    if not scores:
        kind = "" if ranking[0]["mime_type"] == "application/octet-stream" else f" ({ranking[0]['mime_type']})"
        raise Refused("binary", f"is not text{kind}. Send it as CSV, as a workbook, or as a .zip or .gz of those.")
    if (first := next(iter(scores))) in _UNICODE:
        return Detected(first.removesuffix("-sig"))
    return _weigh_rivals(evidence, scores)


def _telling_head(file: IO[bytes]) -> bytes:
    """The opening of a file in which even ASCII would look different, as it does in UTF-16. Nothing, for any other."""
    file.seek(0)
    head = file.read(8192)
    marked = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return head if marked or _has_controls(head.rstrip(b"\x1a\0") or head) else b""


def _evidence(file: IO[bytes], start: int) -> bytes:
    """The lines that are not plain ASCII, spread over the file. Nothing, if there are none."""
    lines: list[bytes] = []
    strays: list[bytes] = []
    for block in blocks_of(file, start):
        if block.isascii():
            continue
        places = np.flatnonzero(np.frombuffer(block, np.uint8) > 127)
        wanted = max(_EVIDENCE_LINES - len(lines), 8)
        excerpts = _excerpts(block, places[:: len(places) // wanted + 1].tolist())
        lines += [line for line in excerpts if len(line) < _LONG_LINE_BYTES] or ([] if lines else excerpts[:1])
        # A byte that is not UTF-8 must be heard, even if it is the only one.
        if not strays and not is_utf8(block):
            try:
                block.decode()
            except UnicodeDecodeError as error:
                strays = _excerpts(error.object, [error.start])
    chosen = strays + lines[:: len(lines) // _EVIDENCE_LINES + 1]
    return b"\n".join([b"", *dict.fromkeys(chosen), b""]) if chosen else b""


def _has_controls(head: bytes) -> bool:
    """As UTF-16 and binary files have."""
    return 100 * (len(head) - len(head.translate(None, bytes([*range(2, 9), 0, *range(14, 27)])))) > len(head)


def _excerpts(block: bytes, places: list[int]) -> list[bytes]:
    """The line around each place, cut between words if it is long."""
    found, done = [], 0
    for place in places:
        if place >= done:
            low, high = max(done, place - _CONTEXT_BYTES), place + _CONTEXT_BYTES
            start = block.rfind(b"\n", low, place) + 1 or max(done, *(block.rfind(c, done, low) for c in b"\n\r\t ,"))
            stop = block.find(b"\n", place, high)
            done = stop if stop >= 0 else match.start() if (match := WORD_BREAK.search(block, high)) else len(block)
            found.append(block[start:done])
    return found


def _weigh_rivals(evidence: bytes, scores: dict[str, float]) -> Detected:
    words = list(dict.fromkeys(word for word in _WORD.findall(evidence) if not word.isascii()))[:_EVIDENCE_WORDS]
    weights = {name: (score + 0.002) * _PRIOR.get(name, 1) for name, score in ({WESTERN: 0} | scores).items()}
    # Text that is partly UTF-8 scores as nothing that chardet knows.
    weights[MIXED] = weights[WESTERN]
    readings = _readings(words, sorted(weights, key=lambda name: -weights[name]))
    garbled = {name: sum(map(is_garbled, reading)) for name, reading in readings.items()}
    best, *others = (name for name in readings if garbled[name] <= min(garbled.values()) * 1.1 + len(words) // 50)
    if best == MIXED:
        rivals = [name for name in readings if name != best][:1]
    elif len(words) < _FEW_WORDS and not _are_everyday(words, readings[best]):
        rivals = [name for name in others if name == WESTERN or weights[name] >= _CLOSE_ON_FEW * weights[best]]
    else:
        rivals = [name for name in others if weights[name] >= _CLOSE.get(name, _USUALLY_CLOSE) * weights[best]]
    return Detected(best, (_doubt({name: readings[name] for name in [best, *rivals[:2]]}),) if rivals else ())


def _readings(words: list[bytes], encodings: list[str]) -> dict[str, tuple[str, ...]]:
    """The words in each encoding that can have them, and that reads them as no earlier one does."""
    names: dict[tuple[str, ...], str] = {}
    for name in encodings:
        with suppress(UnicodeDecodeError):
            text = decoder_for(name).decode(b"\n".join([*words, b""]))
            names.setdefault(tuple(word[:_CONTEXT_BYTES] for word in text.split("\n")), name)
    return {name: reading for reading, name in names.items()}


def _are_everyday(words: list[bytes], reading: tuple[str, ...]) -> bool:
    return reading in _readings(words, [WESTERN]).values() and all(map(_EVERYDAY.fullmatch, reading))


def _doubt(readings: dict[str, tuple[str, ...]]) -> Doubt:
    disputed = [words for words in zip(*readings.values(), strict=True) if len(set(words)) > 1][:3]
    labels = {name: f"{name}: {', '.join(show(words[i]) for words in disputed)}" for i, name in enumerate(readings)}
    return Doubt(
        kind="encoding",
        message=f"The text can be read in more than one encoding. As {'. As '.join(labels.values())}.",
        options=tuple(Option(label, Hints(encoding=name)) for name, label in labels.items()),
    )
