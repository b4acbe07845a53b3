"""Bytes to UTF-8. One chardet call ranks the encodings, on evidence drawn from the whole file."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import IO

import numpy as np
import pyarrow as pa

from pytheas_core.doubts import Doubt, Option
from pytheas_core.errors import BadHint, Refused
from pytheas_core.hints import Hints
from pytheas_core.reading.arrays import pieces
from pytheas_core.reading.limits import MIB
from pytheas_core.reading.text.garble import is_garbled
from pytheas_core.reading.wording import show

BLOCK_BYTES = 4 * MIB
# UTF-8 in which each byte that is not UTF-8 is Windows-1252, as when two exports are joined.
MIXED = "utf-8+cp1252"

_WESTERN = "cp1252"
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
_LEGACY = (
    *(_WESTERN, "mac-roman", "cp850", "cp1250", "iso8859-2", "cp1254", "cp1257", "cp1251", "koi8-r", "cp866"),
    *("cp1253", "cp1255", "cp1256", "cp874", "cp932", "euc_jis_2004", "gb18030", "big5hkscs", "cp949"),
)
# chardet's scores take no account of how common an encoding is.
_PRIOR = {_WESTERN: 1.3, "mac-roman": 0.8, "cp850": 0.8, "iso8859-2": 0.9}
# A rival is plausible if it garbles no more words than the best, and has this share of its score.
_USUALLY_CLOSE = 0.8
# Less will do for the commonest encoding, and for Japanese names, which score as Chinese.
_CLOSE = {_WESTERN: 0.5, "euc_jis_2004": 0.3}
# On so few words the scores are mostly chance, and a rival needs far less, unless the words are everyday Western ones.
_FEW_WORDS, _CLOSE_ON_FEW = 16, 0.25
_EVERYDAY = re.compile(r"(?i)[\0-\x7f\xa0ß-ïñ-öø-ü£¥€°ºª¿¡©®™²½±×–—‘’“”…]*")
_EVIDENCE_LINES = 200
_EVIDENCE_WORDS = 500
_CONTEXT_BYTES = 120
_LONG_LINE_BYTES = 10_000
# No encoding above has these bytes within a character.
_BREAK = re.compile(rb"[\0-,]")
_NO_CONTINUATION = re.compile(rb"[^\x80-\xbf]")
_WORD = re.compile(rb"[^\0-,;]+")


def _as_western(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode(_WESTERN, "replace"), error.end


codecs.register_error("pytheas-western", _as_western)


@dataclass(frozen=True)
class Detected:
    encoding: str
    doubts: tuple[Doubt, ...] = ()


def detect_encoding(file: IO[bytes]) -> Detected:
    evidence = _evidence(file)
    if not evidence:
        return Detected("utf-8")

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


def as_utf8(file: IO[bytes], encoding: str) -> Iterator[bytes]:
    """The text in blocks, without a byte order mark. A byte that the encoding cannot have is a refusal."""
    decoder = _decoder(encoding)
    is_utf8 = encoding != MIXED and codecs.lookup(encoding).name == "utf-8"
    start = True
    try:
        for block in _blocks(file):
            ready = is_utf8 and not decoder.getstate()[0] and _is_utf8(block)
            text = block if ready else decoder.decode(block).encode()
            yield text.removeprefix(codecs.BOM_UTF8) if start else text
            start = False
        yield decoder.decode(b"", final=True).encode()
    except UnicodeError as error:
        where = ""
        if isinstance(error, UnicodeDecodeError):
            where = f" at byte {file.tell() - len(error.object) + error.start + 1:,}"
        message = f"cannot be read as {encoding}{where}. Set its true encoding, or save it again as UTF-8."
        raise Refused("encoding", message) from error


def _decoder(encoding: str) -> codecs.IncrementalDecoder:
    if encoding == MIXED:
        return codecs.getincrementaldecoder("utf-8")("pytheas-western")
    try:
        "a".encode(encoding)
    except (LookupError, ValueError) as error:
        raise BadHint(f"There is no text encoding {encoding!r}. Give one such as 'utf-8' or 'cp1252'.") from error
    return codecs.getincrementaldecoder(encoding)()


def _blocks(file: IO[bytes]) -> Iterator[bytes]:
    """Blocks that end between lines or words, so that UTF-8 can be checked a block at a time."""
    start = 0
    while True:
        file.seek(start + BLOCK_BYTES)
        ahead = file.read(4096)
        file.seek(start)
        if not (block := file.read(BLOCK_BYTES + (ahead.find(b"\n") + 1 or _first_break(ahead)))):
            return
        start += len(block)
        yield block


def _first_break(data: bytes) -> int:
    """Where a word ends or, in a very long one, where a character of UTF-8 begins."""
    match = _BREAK.search(data) or _NO_CONTINUATION.search(data)
    return match.start() if match else len(data)


def _is_utf8(data: bytes) -> bool:
    try:
        pieces(data, [0, len(data)]).view(pa.string()).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True


def _evidence(file: IO[bytes]) -> bytes:
    """The lines that are not plain ASCII, spread over the file. Nothing, if there are none."""
    file.seek(0)
    head = file.read(8192)
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or _has_controls(head.rstrip(b"\x1a\0") or head):
        return head
    lines: list[bytes] = []
    strays: list[bytes] = []
    for block in _blocks(file):
        if block.isascii():
            continue
        places = np.flatnonzero(np.frombuffer(block, np.uint8) > 127)
        wanted = max(_EVIDENCE_LINES - len(lines), 8)
        excerpts = _excerpts(block, places[:: len(places) // wanted + 1].tolist())
        lines += [line for line in excerpts if len(line) < _LONG_LINE_BYTES] or ([] if lines else excerpts[:1])
        # A byte that is not UTF-8 must be heard, even if it is the only one.
        if not strays and not _is_utf8(block):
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
            done = stop if stop >= 0 else match.start() if (match := _BREAK.search(block, high)) else len(block)
            found.append(block[start:done])
    return found


def _weigh_rivals(evidence: bytes, scores: dict[str, float]) -> Detected:
    words = list(dict.fromkeys(word for word in _WORD.findall(evidence) if not word.isascii()))[:_EVIDENCE_WORDS]
    weights = {name: (score + 0.002) * _PRIOR.get(name, 1) for name, score in ({_WESTERN: 0} | scores).items()}
    # Text that is partly UTF-8 scores as nothing that chardet knows.
    weights[MIXED] = weights[_WESTERN]
    readings: dict[tuple[str, ...], str] = {}
    for name in sorted(weights, key=lambda name: -weights[name]):
        with suppress(UnicodeDecodeError):
            text = _decoder(name).decode(b"\n".join([*words, b""]))
            readings.setdefault(tuple(word[:_CONTEXT_BYTES] for word in text.split("\n")), name)
    western = tuple(word.decode(_WESTERN, "replace")[:_CONTEXT_BYTES] for word in [*words, b""])
    garbled = {reading: sum(map(is_garbled, reading)) for reading in readings}
    fewest = min(garbled.values())
    plausible = [reading for reading in readings if garbled[reading] <= fewest * 1.1 + len(words) // 50]
    best, *others = plausible
    everyday = all(map(_EVERYDAY.fullmatch, best)) and best == western
    close = dict.fromkeys(weights, _USUALLY_CLOSE) | _CLOSE
    if len(words) < _FEW_WORDS and not everyday:
        close = dict.fromkeys(weights, _CLOSE_ON_FEW) | {_WESTERN: 0}
    rivals = [each for each in others if weights[readings[each]] >= close[readings[each]] * weights[readings[best]]]
    if readings[best] == MIXED:
        rivals = [reading for reading in readings if reading != best][:1]
    if not rivals:
        return Detected(readings[best])
    return Detected(readings[best], (_doubt({readings[reading]: reading for reading in [best, *rivals[:2]]}),))


def _doubt(readings: dict[str, tuple[str, ...]]) -> Doubt:
    disputed = [words for words in zip(*readings.values(), strict=True) if len(set(words)) > 1][:3]
    labels = {name: f"{name}: {', '.join(show(words[i]) for words in disputed)}" for i, name in enumerate(readings)}
    return Doubt(
        kind="encoding",
        message=f"The text can be read in more than one encoding. As {'. As '.join(labels.values())}.",
        options=tuple(Option(label, Hints(encoding=name)) for name, label in labels.items()),
    )
