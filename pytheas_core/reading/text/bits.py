"""Sets of places in a text, at a bit for each byte, so that one operation deals with 64 bytes."""

import numpy as np
from numpy.typing import NDArray

from pytheas_core.reading.arrays import Integers, Mask

Bits = NDArray[np.uint64]

_WORD = np.dtype("<u8")


def bits_of(places: Mask) -> Bits:
    packed = np.zeros(len(places) // 64 * 8 + 8, np.uint8)
    packed[: (len(places) + 7) // 8] = np.packbits(places, bitorder="little")
    return packed.view(_WORD)


def places_of(bits: Bits) -> Integers:
    words = np.flatnonzero(bits)
    within = np.flatnonzero(np.unpackbits(bits[words].view(np.uint8), bitorder="little").view(bool))
    return words[within >> 6] * 64 + (within & 63)


def last_of(bits: Bits, limit: int) -> int:
    """The last place before `limit`, or -1."""
    whole, part = divmod(limit, 64)
    if word := int(bits[whole]) & (1 << part) - 1:
        return whole * 64 + word.bit_length() - 1
    words = np.flatnonzero(bits[:whole] != 0)
    return int(words[-1]) * 64 + int(bits[words[-1]]).bit_length() - 1 if len(words) else -1


def after(bits: Bits) -> Bits:
    moved: Bits = bits << 1
    moved[1:] |= bits[:-1] >> 63
    return moved


def before(bits: Bits) -> Bits:
    moved: Bits = bits >> 1
    moved[:-1] |= bits[1:] << 63
    return moved


def between_pairs(bits: Bits) -> Bits:
    """From the first place up to the second, from the third up to the fourth, and so on."""
    odd: Bits = bits ^ bits << 1
    for shift in (2, 4, 8, 16, 32):
        odd ^= odd << shift
    # A word is the other way round if those before it hold an odd number.
    odd[1:] ^= np.bitwise_xor.accumulate(odd[:-1].view("<i8") >> 63).view(_WORD)
    return odd
