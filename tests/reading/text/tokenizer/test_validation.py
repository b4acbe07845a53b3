import re
from unittest.mock import patch

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from pytheas_core.model import SPACES, Dialect
from pytheas_core.reading.text.tokenizer.parse import parse_block
from pytheas_core.reading.text.tokenizer.records import RecordStream
from pytheas_core.reading.text.tokenizer.structure import DialectBytes, StructuralIndex
from pytheas_core.reading.text.tokenizer.validation import RecordValidator

VALIDATOR = RecordValidator(escape="\\", width=3)
MARKS = DialectBytes(Dialect(encoding="utf-8", delimiter=","))
# The same rule as a grammar: a cell of several lines has only commas that a space follows, or at most one.
CELL = r'(?:"(?:[^"\r\n]|"")*"|"(?:[^",]|, |"")*"|"(?:[^",]|"")*,(?:[^",]|"")*"|[^",\r\n]*)'
RECORD = rf"{CELL}(?:,{CELL})*(?:\r\n|\n|\r)".encode()
TEXTS = st.lists(st.sampled_from([*'a,,"" \n\r', '"a"', ',"', '",', '"\n']), max_size=14).map(
    lambda parts: "".join(parts).encode() + b"\n"
)


def valid_lines(text):
    starts = np.cumsum([0, *map(len, text.splitlines(keepends=True))])
    return VALIDATOR.valid_lines(StructuralIndex(text, MARKS), starts).tolist()


@settings(max_examples=500)
@given(st.integers(0, 140), TEXTS)
def test_without_stray_quotes_the_sound_records_are_those_of_the_grammar(blank_lines, text):
    # The text is judged 64 bytes at a time, so it must cross those borders at every place.
    text = b"\n" * blank_lines + text
    structure, standard = StructuralIndex(text, MARKS), re.match(b"(?:%s)*" % RECORD, text).end()
    assert VALIDATOR.valid_prefix(structure) >= standard
    if not structure.literal_quotes.any():
        assert VALIDATOR.valid_prefix(structure) == standard
        assert valid_lines(text) == [bool(re.fullmatch(RECORD, line)) for line in text.splitlines(keepends=True)]


def test_only_a_quote_or_escape_that_may_mean_something_needs_care():
    plain = [b'1,12" nail,"a, b"', b'="007",8",="ab"', b'The "Best" hose,\\N,C:\\temp']
    doubtful = [b'1, "a, b"', b'Boots"Warm, dry",3', b'7,"a", b",3', b'"5\\" nail"', b'a""b']
    assert valid_lines(b"\n".join([*plain, *doubtful, b""])) == [True] * len(plain) + [False] * len(doubtful)


ODD_CELLS = ["a", "", "é", '"x"', '"x·y"', '""', '"a""b"', '5"', '5"n', '="01"', 's"n"t', '"l\nm"', '"o', "\\N", '\\"']


@settings(max_examples=500)
@given(
    rows=st.lists(st.lists(st.sampled_from(ODD_CELLS), min_size=1, max_size=3), min_size=1, max_size=4),
    delimiter=st.sampled_from([",", "||", "§", SPACES]),
    quote=st.sampled_from(['"', '"', ""]),
    escape=st.sampled_from(["", "\\"]),
    ending=st.sampled_from(["\n", "\r\n"]),
)
def test_a_sound_record_reads_as_it_does_when_split_with_care(rows, delimiter, quote, escape, ending):
    text = "".join("·".join(row) + ending for row in rows).replace("·", "  " if delimiter == SPACES else delimiter)

    def read():
        dialect = Dialect(encoding="utf-8", delimiter=delimiter, quote=quote, escape=escape)
        # Wide enough for any record here, since one with too many fields is only guessed at where it is invalid.
        (block,) = RecordStream(dialect, width=20, trust_quotes=True).blocks([text.encode()])
        batches = parse_block(block.structure, block.size, width=1)
        return [list(row.values()) for batch in batches for row in batch.to_pylist()], block.unclosed

    with (
        patch.object(RecordValidator, "valid_prefix", return_value=0),
        patch.object(RecordValidator, "valid_lines", side_effect=lambda _, starts: np.zeros(len(starts) - 1, bool)),
    ):
        careful = read()
    assert read() == careful
