"""Build labelled essays from marked-up paragraphs."""

import re

from rhema import Component, Essay, Relation
from rhema.argument.parts import create_part
from rhema.argument.stance import derive_stance_edges

_MARKUP = re.compile(r"([^\[]*)(?:\[(\w+) (.*?)\]|$)")


def parse_markup(paragraphs):
    """Return the text, and each marked span's label, start and end."""
    text, spans = "", []
    for plain, label, words in _MARKUP.findall("\n".join(paragraphs)):
        text += plain + words
        if label:
            spans.append((label, len(text) - len(words), len(text)))
    return text, spans


def build_graph(*paragraphs, language="en"):
    """M is a thesis, C and A claims for and against, P a reason for the last claim and R a rebuttal of it."""
    text, spans = parse_markup(paragraphs)
    components, relations, claim_id = [], [], None
    for number, (label, start, end) in enumerate(spans, 1):
        component_type = {"M": "major_claim", "C": "claim", "A": "claim"}.get(label, "premise")
        stance = {"C": "support", "A": "attack"}.get(label)
        components.append(Component(f"c{number}", component_type, start, end, text[start:end], 1, stance))
        if component_type == "premise":
            relations.append(Relation(f"c{number}", claim_id, "attack" if label == "R" else "support"))
        else:
            claim_id = f"c{number}"
    return Essay("1", language, text, tuple(components), (*relations, *derive_stance_edges(components)))


def build_parts(*paragraphs, language="en"):
    """The labels are part types."""
    text, spans = parse_markup(paragraphs)
    return Essay("1", language, text, parts=tuple(create_part(text, *span) for span in spans))
