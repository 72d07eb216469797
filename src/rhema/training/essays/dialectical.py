"""Compose German dialectical essays from a topic's arguments, with the thesis last and on either side.

The same argument is a claim in one essay and a counterclaim in the next, so only the thesis tells its side.
A clause is stored as "subject|verb|rest".
"""

import random
import re
from collections.abc import Iterator
from typing import Any

from rhema.argument.parts import create_part
from rhema.domain.essay import Essay, PartType

_TRANSITIONS = (
    "Im Folgenden werde ich die Vor- und Nachteile abwägen.",
    "Dazu gibt es verschiedene Meinungen.",
    "Darüber wird viel diskutiert.",
    "Diese Frage möchte ich nun erörtern.",
)
_SIDE_OPENINGS = {
    "for": (
        "Für {subject} spricht{however}, dass {subordinate}",
        "Für {subject} spricht{however}, dass {subordinate}",
        "Dafür spricht{however}, dass {subordinate}",
        "Ein Argument für {subject} ist{however}, dass {subordinate}",
        "Die Befürworter sagen{however}, dass {subordinate}",
        "Ein Vorteil ist{however}, dass {subordinate}",
    ),
    "against": (
        "Gegen {subject} spricht{however}, dass {subordinate}",
        "Gegen {subject} spricht{however}, dass {subordinate}",
        "Dagegen spricht{however}, dass {subordinate}",
        "Ein Argument gegen {subject} ist{however}, dass {subordinate}",
        "Die Gegner sagen{however}, dass {subordinate}",
        "Ein Nachteil ist{however}, dass {subordinate}",
    ),
}
_NEUTRAL_OPENINGS = (
    ("Einerseits {inverted}", "Zunächst {inverted}", "Auf der einen Seite {inverted}", "{main}"),
    ("Andererseits {inverted}", "Allerdings {inverted}", "Auf der anderen Seite {inverted}", "Doch {main}"),
)
_CONTINUATIONS = (
    "Außerdem {inverted}",
    "Zudem {inverted}",
    "Des Weiteren {inverted}",
    "Hinzu kommt, dass {subordinate}",
    "Ein weiteres Argument ist, dass {subordinate}",
    "Noch wichtiger ist, dass {subordinate}",
    "Am wichtigsten ist aber, dass {subordinate}",
    "Man darf auch nicht vergessen, dass {subordinate}",
)
_THESES = (
    "Ich bin der Meinung, dass {subordinate}",
    "Ich finde, dass {subordinate}",
    "Meiner Meinung nach {inverted}",
    "Zusammenfassend kann man sagen, dass {subordinate}",
    "Ich komme zu dem Schluss, dass {subordinate}",
    "Alles in allem {inverted}",
    "Ich denke, {main}",
    "Nach Abwägung aller Argumente bin ich {preposition} {subject}",
)
_QUALIFICATIONS = ("", "", "", ", auch wenn ich die andere Seite verstehe", ", aber man muss darüber reden")
_SUMMARIES = ("Beide Seiten haben gute Gründe.", "Die Entscheidung fällt mir nicht leicht.")
_OUTLOOKS = ("Ich bin gespannt, wie es weitergeht.", "Vielleicht findet sich ja auch ein Kompromiss.")
#: The share of essays that put the writer's own side last, as schools teach.
OWN_SIDE_LAST_RATE = 0.65
MISSPELLING_RATE = 0.3

type Passage = tuple[PartType | None, str]


def compose_essay(id: str, topic: dict[str, Any], rng: random.Random) -> Essay:
    is_misspelt = rng.random() < MISSPELLING_RATE
    text, parts = "", []
    for paragraph in _compose_paragraphs(topic, rng):
        for part_type, passage in paragraph:
            start = len(text)
            text += (
                re.sub(", dass", rng.choice([" das", ", das"]), passage) if is_misspelt else passage
            ) + " "
            if part_type:
                parts.append(create_part(text, part_type, start, len(text)))
        text = text[:-1] + "\n"
    return Essay(id, "de", text, parts=tuple(parts))


def _compose_paragraphs(topic: dict[str, Any], rng: random.Random) -> Iterator[list[Passage]]:
    own_side, other_side = rng.sample(["for", "against"], 2)

    def format_sentence(template: str, clause: str, however: str = "") -> str:
        subject, verb, rest = clause.split("|")
        sentence = template.format(
            main=f"{subject} {verb} {rest}",
            inverted=f"{verb} {subject} {rest}",
            subordinate=f"{subject} {rest} {verb}",
            subject=topic["subject"],
            preposition="für" if own_side == "for" else "gegen",
            however=however,
        )
        return f"{sentence[0].upper()}{sentence[1:]}."

    has_title = rng.random() < 0.5
    if has_title:
        yield [(None, topic["question"])]
    lead = [
        topic["lead"],
        *[topic["question"]] * (not has_title),
        *rng.sample(_TRANSITIONS, rng.randint(0, 1)),
    ]
    yield [("lead", " ".join(lead))]
    sides = (other_side, own_side) if rng.random() < OWN_SIDE_LAST_RATE else (own_side, other_side)
    for index, side in enumerate(sides):
        paragraph: list[Passage] = []
        for argument in rng.sample(topic["arguments"][side], rng.choice([1, 2, 2, 3])):
            templates = _CONTINUATIONS if paragraph else (*_SIDE_OPENINGS[side], *_NEUTRAL_OPENINGS[index])
            however = rng.choice(["", " aber", " jedoch"]) if index else ""
            claim = format_sentence(rng.choice(templates), argument["claim"], however)
            paragraph.append(("claim" if side == own_side else "counterclaim", claim))
            if rng.random() < 0.85:
                paragraph.append(("evidence", argument["evidence"]))
        yield paragraph
    thesis = format_sentence(
        rng.choice(_THESES) + rng.choice(_QUALIFICATIONS), rng.choice(topic["theses"][own_side])
    )
    ending: list[Passage] = [("position", thesis)]
    if rng.random() < 0.3:
        ending.insert(0, ("conclusion", rng.choice(_SUMMARIES)))
    if rng.random() < 0.4:
        ending.append(("conclusion", rng.choice(_OUTLOOKS)))
    yield ending
