"""Sets of positions in a text, with one bit for each byte, so that one operation handles 64 bytes."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from pytheas_core.arrays import Bytes, Integers

Bits = NDArray[np.uint64]

_WORD = np.dtype("<u8")
_ONE, _LAST = np.uint64(1), np.uint64(63)
# Small enough to stay in the processor's cache.
_CHUNK_BYTES = 1 << 18


def bits_of(text: Bytes, *values: int) -> Bits:
    """Return one bitset for each of the byte values, of the positions where the text has it."""
    packed = np.zeros((len(values), len(text) // 64 * 8 + 8), np.uint8)
    wanted = np.array(values, np.uint8)[:, None]
    for start in range(0, len(text), _CHUNK_BYTES):
        found = np.packbits(text[start : start + _CHUNK_BYTES] == wanted, axis=1, bitorder="little")
        packed[:, start // 8 :][:, : found.shape[1]] = found
    return packed.view(_WORD)


def bits_at(positions: Integers, length: int) -> Bits:
    """Return the bitset of these positions in a text of `length` bytes."""
    marked = np.zeros(length, np.uint8)
    marked[positions] = 1
    bits: Bits = bits_of(marked, 1)[0]
    return bits


def positions_of(bits: Bits) -> Integers:
    """Return the positions in a bitset, in ascending order."""
    return np.concatenate(list(positions_in_chunks(bits, 64 * len(bits)))) if bits.any() else np.empty(0, np.intp)


def positions_in_chunks(bits: Bits, limit: int) -> Iterator[Integers]:
    """Yield the positions before `limit` in chunks, since all at once could take eight times the size of the text."""
    for start in range(0, limit, _CHUNK_BYTES):
        found = np.unpackbits(
            bits.view(np.uint8)[start // 8 :], count=min(_CHUNK_BYTES, limit - start), bitorder="little"
        )
        (positions,) = found.view(bool).nonzero()
        positions += start
        yield positions


def count_of(bits: Bits) -> int:
    """Return how many positions a bitset holds."""
    return int(np.bitwise_count(bits).sum())


def last_of(bits: Bits, limit: int) -> int:
    """Return the last position before `limit`, or -1 if there is none."""
    whole, part = divmod(limit, 64)
    if word := int(bits[whole]) & (1 << part) - 1:
        return whole * 64 + word.bit_length() - 1
    words = np.flatnonzero(bits[:whole] != 0)
    return int(words[-1]) * 64 + int(bits[words[-1]]).bit_length() - 1 if len(words) else -1


def after(bits: Bits) -> Bits:
    """Return the bitset of the positions that directly follow those in `bits`."""
    moved = bits << _ONE
    moved[1:] |= bits[:-1] >> _LAST
    return moved


def before(bits: Bits) -> Bits:
    """Return the bitset of the positions that directly precede those in `bits`."""
    moved = bits >> _ONE
    moved[:-1] |= bits[1:] << _LAST
    return moved


def between_pairs(bits: Bits) -> Bits:
    """Return the bitset from the first position up to the second, from the third up to the fourth, and so on."""
    odd = bits.copy()
    for shift in (1, 2, 4, 8, 16, 32):
        odd ^= odd << np.uint64(shift)
    # Invert each 64-bit word that has an odd number of positions before it.
    odd[1:] ^= np.bitwise_xor.accumulate(odd[:-1].view("<i8") >> 63).view(_WORD)
    return odd
