"""What a question asks for, by its surface form (section 4.1, after Rudzewitz 2015)."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from rhema.text.sentences import split_sentences

if TYPE_CHECKING:
    from spacy.tokens import Doc

#: At one place in a sentence, the first pattern that fits wins. A task is read as the question it implies.
_FORMS = {
    "en": {
        "why": r"why|how come|(for )?what (reasons?|purpose)|how (do|did|can|could) you (know|tell)|justify"
        r"|explain(?! (how|what|which|why))",
        "how_many": r"how (many|much|long|far|old|often|big|high|fast)|^(calculate|solve)",
        "how": r"how|describe(?! (how|what))",
        "compare": r"^(compare|contrast|distinguish)",
        "who": r"who|whom|whose",
        "when": r"when(?= (is|are|was|were|do|does|did|will|can|should|has)\b)|what (year|time)",
        "where": r"where",
        "which": r"which",
        "what": r"what|^(name|list|state|give|define|identify)",
    },
    "de": {
        "why": r"warum|wieso|weshalb|weswegen|wozu|aus welche[mn] gr[uü]nde?n?|begründen?"
        r"|(erklären?|erläuter[en])(?!( sie)?,? (wie|was|warum|weshalb))",
        "how_many": r"wie ?viele?[nrs]?|wie (lange?|weit|alt|oft|groß|hoch|schnell)|berechnen?",
        "how": r"wie|inwiefern|wodurch|womit|beschreiben?(?!( sie)?,? (wie|was))",
        "compare": r"^(vergleichen?|unterscheiden?)",
        "who": r"wer|wen|wem|wessen",
        "when": r"wann",
        "where": r"wo|woher|wohin",
        "which": r"welche[mnrs]?|was für",
        "what": r"was|wor(an|auf|aus|in|über|um)|wo(von|für|gegen|nach|bei)"
        r"|^(nennen?|gib|geben|definieren?|bestimmen?)",
    },
}
_PATTERNS = {
    language: re.compile(
        "|".join(rf"\b(?P<{form}>{pattern})\b" for form, pattern in forms.items()), re.IGNORECASE
    )
    for language, forms in _FORMS.items()
}
_OR = re.compile(r"\b(or|oder)\b", re.IGNORECASE)
_VERB_FIRST = re.compile(
    r"(is|are|was|were|do|does|did|can|could|will|would|should|has|have|had|must)\b", re.IGNORECASE
)
NONE = "none"


@dataclass(frozen=True)
class Asked:
    #: One for each thing that is asked: "A or B? Why?" has "alternative" and "why".
    forms: tuple[str, ...]
    #: Of the first question word.
    tag: str = NONE
    relation: str = NONE


def asked(question: Doc) -> Asked:
    forms, words = [], []
    for sentence in split_sentences(question.text):
        is_question = sentence.text.rstrip("\"'”“»«) ").endswith("?")
        match = _PATTERNS[question.lang_].search(sentence.text)
        # In a statement, only a task's opening word counts. Any other is likely a relative pronoun.
        polar = question.lang_ == "en" and is_question and _VERB_FIRST.match(sentence.text)
        if match and not polar and (is_question or not match.start() or _is_task(question, sentence.start)):
            forms.append(str(match.lastgroup))
            words.append(sentence.start + match.start())
        elif is_question:
            forms.append("alternative" if _OR.search(sentence.text) else "yes_no")
    found = tuple(dict.fromkeys(forms)) or (NONE,)
    word = question.char_span(words[0], words[0] + 1, alignment_mode="expand") if words else None
    return Asked(found, word[0].tag_, word[0].dep_) if word else Asked(found)


def _is_task(question: Doc, start: int) -> bool:
    first = question.char_span(start, start + 1, alignment_mode="expand")
    return bool(first) and first is not None and first[0].pos_ == "VERB"
