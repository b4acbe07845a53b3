"""Where a text has its quotes, delimiters and line ends. They are found once, to check it and to cut it into cells."""

import numpy as np

from pytheas_core.reading.text.bits import between_pairs, bits_of

LF, CR = b"\n\r"


class Signs:
    def __init__(self, lines: bytes, delimiter: int, quote: int) -> None:
        self.lines, self.delimiter, self.quote = lines, delimiter, quote
        self.text = np.frombuffer(lines, np.uint8)
        self.has_quotes, self.has_returns = quote in lines, CR in lines
        present = [delimiter, LF, *[quote] * self.has_quotes, *[CR] * self.has_returns]
        found = dict(zip(present, bits_of(self.text, *present), strict=True))
        nowhere = np.zeros_like(found[LF])
        self.delimiters, self.quotes, self.feeds, self.returns = (
            found.get(sign, nowhere) for sign in (delimiter, quote, LF, CR)
        )
        self.ends = self.feeds | self.returns if self.has_returns else self.feeds
        # From each opening quote up to its closing one, if the text is well formed.
        self.quoted = between_pairs(self.quotes) if self.has_quotes else nowhere
