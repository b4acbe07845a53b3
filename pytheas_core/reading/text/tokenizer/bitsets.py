"""Sets of places in a text, at a bit for each byte, so that one operation deals with 64 bytes."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from pytheas_core.arrays import Bytes, Integers

Bits = NDArray[np.uint64]

_WORD = np.dtype("<u8")
_ONE, _LAST = np.uint64(1), np.uint64(63)
# Small enough to stay in the processor's cache.
_CHUNK_BYTES = 1 << 18


def bits_of(text: Bytes, *signs: int) -> Bits:
    """A row for each of the signs."""
    packed = np.zeros((len(signs), len(text) // 64 * 8 + 8), np.uint8)
    wanted = np.array(signs, np.uint8)[:, None]
    for start in range(0, len(text), _CHUNK_BYTES):
        found = np.packbits(text[start : start + _CHUNK_BYTES] == wanted, axis=1, bitorder="little")
        packed[:, start // 8 :][:, : found.shape[1]] = found
    return packed.view(_WORD)


def bits_at(places: Integers, length: int) -> Bits:
    marked = np.zeros(length, np.uint8)
    marked[places] = 1
    bits: Bits = bits_of(marked, 1)[0]
    return bits


def positions_of(bits: Bits) -> Integers:
    return np.concatenate(list(positions_in_chunks(bits, 64 * len(bits)))) if bits.any() else np.empty(0, np.intp)


def positions_in_chunks(bits: Bits, limit: int) -> Iterator[Integers]:
    """Those before `limit`. Where most bytes are in a set, all its places at once would take eight times the text."""
    for start in range(0, limit, _CHUNK_BYTES):
        found = np.unpackbits(
            bits.view(np.uint8)[start // 8 :], count=min(_CHUNK_BYTES, limit - start), bitorder="little"
        )
        (places,) = found.view(bool).nonzero()
        places += start
        yield places


def count_of(bits: Bits) -> int:
    return int(np.bitwise_count(bits).sum())


def last_of(bits: Bits, limit: int) -> int:
    """The last place before `limit`, or -1."""
    whole, part = divmod(limit, 64)
    if word := int(bits[whole]) & (1 << part) - 1:
        return whole * 64 + word.bit_length() - 1
    words = np.flatnonzero(bits[:whole] != 0)
    return int(words[-1]) * 64 + int(bits[words[-1]]).bit_length() - 1 if len(words) else -1


def after(bits: Bits) -> Bits:
    moved = bits << _ONE
    moved[1:] |= bits[:-1] >> _LAST
    return moved


def before(bits: Bits) -> Bits:
    moved = bits >> _ONE
    moved[:-1] |= bits[1:] << _LAST
    return moved


def between_pairs(bits: Bits) -> Bits:
    """From the first place up to the second, from the third up to the fourth, and so on."""
    odd = bits.copy()
    for shift in (1, 2, 4, 8, 16, 32):
        odd ^= odd << np.uint64(shift)
    # A word is the other way round if those before it hold an odd number.
    odd[1:] ^= np.bitwise_xor.accumulate(odd[:-1].view("<i8") >> 63).view(_WORD)
    return odd
