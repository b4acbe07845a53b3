import re

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from pytheas_core.reading.origin import Dialect
from pytheas_core.reading.text.signs import Signs
from pytheas_core.reading.text.soundness import Soundness

SOUNDNESS = Soundness(Dialect(encoding="utf-8", delimiter=",", escape="\\"), ",", '"', width=3)
# The same rule as a grammar: a cell of several lines has only commas that a space follows, or at most one.
CELL = r'(?:"(?:[^"\\\r\n]|"")*"|"(?:[^"\\,]|, |"")*"|"(?:[^"\\,]|"")*,(?:[^"\\,]|"")*"|[^",\\\r\n]*)'
RECORD = rf"{CELL}(?:,{CELL})*(?:\r\n|\n|\r)".encode()
TEXTS = st.lists(st.sampled_from([*'a,,"" \n\r\\', '"a"', ',"', '",', '"\n']), max_size=14).map(
    lambda parts: "".join(parts).encode() + b"\n"
)


@settings(max_examples=500)
@given(st.integers(0, 140), TEXTS)
def test_the_sound_records_are_those_of_the_grammar(blank_lines, text):
    # The text is judged 64 bytes at a time, so it must cross those borders at every place.
    text = b"\n" * blank_lines + text
    signs = Signs(text, *b',"')
    assert SOUNDNESS.prefix(signs) == re.match(b"(?:%s)*" % RECORD, text).end()
    lines = text.splitlines(keepends=True)
    sound = SOUNDNESS.of_lines(signs, np.cumsum([0, *map(len, lines)]))
    assert sound.tolist() == [bool(re.fullmatch(RECORD, line)) for line in lines]
