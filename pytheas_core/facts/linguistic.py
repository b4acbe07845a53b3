"""Parts of speech, named entities and dependencies of the words that a vote quotes, from spaCy."""

from functools import cache, lru_cache
from typing import Any

from pytheas_core.errors import PytheasError
from pytheas_core.facts.votes import Tagger

LINGUISTIC = POS, NER, PARSE = "pos ", "ner ", "parse "
PIPELINE = "en_core_web_sm"


@cache
def spacy_tagger() -> Tagger:
    try:
        import spacy

        return tagger_of(spacy.load(PIPELINE, exclude=["lemmatizer"]))
    except (ImportError, OSError):
        raise PytheasError(
            "Linguistic features need spaCy and its English pipeline: "
            f'pip install "pytheas-dagster[facts]" && python -m spacy download {PIPELINE}'
        ) from None


def tagger_of(pipeline: Any) -> Tagger:
    parse = lru_cache(maxsize=256)(pipeline)

    @lru_cache(maxsize=1 << 12)
    def tags(line: str, words: str) -> tuple[str, ...]:
        if (place := line.find(words)) < 0:
            return ()
        # Only the sentence is parsed. The tags are closed sets, so that no source text reaches the weights.
        start = line.rfind(". ", 0, place) + 1
        sentence = line[start : line.find(". ", place + len(words)) + 1 or None]
        span = parse(sentence).char_span(place - start, place - start + len(words), alignment_mode="expand")
        root = span.root
        before = span.doc[span.start - 1].tag_ if span.start else "start"
        sort = "date" if words[-4:].isdecimal() else "amount" if any(map(str.isdecimal, words)) else "statement"
        return (
            f"{POS}{sort} {root.tag_}",
            f"{POS}{sort} after {before}",
            f"{NER}{sort} {root.ent_type_}",
            f"{PARSE}{sort} {root.dep_} {root.head.dep_}",
            f"{PARSE}{sort} under {root.head.head.pos_}",
        )

    return tags
