"""Footnote marks, and the notes that they point to."""

import re
from collections.abc import Iterable

from pytheas_core.facts.passage import Prose

_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹ᵃᵇᶜᵈᵉᵖʳ", "0123456789abcdepr")
_SIGNS = r"\*+|[†‡§]|[⁰¹²³⁴⁵⁶⁷⁸⁹]+|[ᵃᵇᶜᵈᵉᵖʳ]"
_BRACKETED = r"[(\[](?:note )?(?:\d\d?|[a-z])(?:, ?(?:\d\d?|[a-z]))*[)\]]|\\\d\d?"
_OPENS_NOTE = re.compile(
    rf"(?i:{_BRACKETED}|note \d\d?)|{_SIGNS}|\d\d?(?=[.)/]? ?[A-Z])|[a-zA-Z](?=[.):]? +[A-Z=]| ?=)"
)
# A bare digit is a mark only on the end of a word, or before a slash or bracket.
_IN_LABEL = re.compile(rf"(?i:{_BRACKETED})|{_SIGNS}|(?<=[a-z)]{{2}})\d(?:,\d)*$|(?<= )\d\d?(?=[/)]$)")


class Notes:
    def __init__(self, prose: Prose) -> None:
        self._notes: dict[str, str] = {}
        for line in (*prose.below, *prose.above):
            if opening := _OPENS_NOTE.match(line):
                self._notes.setdefault(_keys(opening[0])[0], line)

    def cited(self, labels: Iterable[str], mark: str = "") -> dict[str, str]:
        """The notes that some labels and a cell's own mark cite, by mark."""
        if not self._notes:
            return {}
        marks = [found for label in labels for found in _IN_LABEL.findall(label)]
        keys = (key for each in (*marks, mark) for key in _keys(each))
        return {key: self._notes[key] for key in keys if key in self._notes}


def _keys(marks: str) -> list[str]:
    return re.findall(r"\*+|[†‡§]|\d+|[a-z]", marks.translate(_RAISED).casefold().replace("note", ""))
