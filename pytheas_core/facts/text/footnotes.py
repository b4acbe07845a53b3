"""Match footnote marks, such as "(1)" and "*", to the notes that they point to."""

import re
from collections.abc import Iterable

_FROM_SUPERSCRIPT = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹ᵃᵇᶜᵈᵉᵖʳ", "0123456789abcdepr")
_SYMBOL = r"\*+|[†‡§]|[⁰¹²³⁴⁵⁶⁷⁸⁹]+|[ᵃᵇᶜᵈᵉᵖʳ]"
_BRACKETED = r"[(\[](?:note )?(?:\d\d?|[a-z])(?:, ?(?:\d\d?|[a-z]))*[)\]]|\\\d\d?"
_MARK_OF_NOTE = re.compile(
    rf"(?i:{_BRACKETED}|note \d\d?)|{_SYMBOL}|\d\d?(?=[.)/]? ?[A-Z])|[a-zA-Z](?=[.):]? +[A-Z=]| ?=)"
)
# A bare digit is a mark only at the end of a word, or before a slash or bracket.
_MARK_IN_LABEL = re.compile(rf"(?i:{_BRACKETED})|{_SYMBOL}|(?<=[a-z)]{{2}})\d(?:,\d)*$|(?<= )\d\d?(?=[/)]$)")


class FootnoteIndex:
    """The lines that start with a footnote mark, by that mark. Of two lines with the same mark, the first is kept."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._notes: dict[str, str] = {}
        for line in lines:
            if mark := _MARK_OF_NOTE.match(line):
                self._notes.setdefault(_normalise(mark[0])[0], line)

    def cited_by(self, labels: Iterable[str], cell_mark: str = "") -> dict[str, str]:
        """Return the notes that some labels and a cell's own mark cite, keyed by mark."""
        if not self._notes:
            return {}
        marks = [mark for label in labels for mark in _MARK_IN_LABEL.findall(label)]
        keys = (key for mark in (*marks, cell_mark) for key in _normalise(mark))
        return {key: self._notes[key] for key in keys if key in self._notes}


def _normalise(marks: str) -> list[str]:
    """Return each mark in its plain form, so that "(1, a)" gives "1" and "a", and "¹" gives "1"."""
    return re.findall(r"\*+|[†‡§]|\d+|[a-z]", marks.translate(_FROM_SUPERSCRIPT).casefold().replace("note", ""))
