"""The topological fields of German clauses (section 7.2), read off STTS tags and TIGER dependencies.

    KOORD  VF    LK    MF          RK        NF
    Und    Ole   hat   das Brot    gekauft,  weil er Hunger hat.
                 weil  er Hunger   hat

A stretch with no verb is a fragment, FRAG.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

OUTSIDE = "O"
_FINITE = ("VVFIN", "VAFIN", "VMFIN", "VVIMP", "VAIMP")
_COMPLEMENTISERS = ("KOUS", "KOUI")
_FRONTED = ("PRELS", "PRELAT", "PWS", "PWAT", "PWAV")


@dataclass(frozen=True)
class Field:
    name: str
    #: Indices into the parse. The end is exclusive, and neither edge is punctuation.
    start: int
    end: int


def fields(doc: Doc) -> list[Field]:
    """Return the fields of every clause. An embedded clause's lie within one of its parent's."""
    return [field for sentence in doc.sents for field in _of_sentence(sentence.root)]


def nearest_fields(doc: Doc) -> list[str]:
    """Return the innermost field of each token."""
    names = [OUTSIDE] * len(doc)
    for field in sorted(fields(doc), key=lambda field: field.start - field.end):
        names[field.start : field.end] = [field.name] * (field.end - field.start)
    return names


def _of_sentence(root: Token) -> Iterator[Field]:
    # For each clause, and for the root, the words that belong to it and the clauses that hang from it.
    own: dict[Token, list[Token]] = {root: []}
    below: dict[Token, list[Token]] = {root: []}
    waiting = [(root, root)]
    while waiting:
        token, clause = waiting.pop()
        if token != root and _heads_clause(token):
            below[clause].append(token)
            own[token], below[token], clause = [], [], token
        if _is_word(token):
            own[clause].append(token)
        waiting += [(child, clause) for child in token.children]
    # The first and the last word of each clause, with all that it embeds. Inner clauses come first.
    edges: dict[Token, list[Token]] = {}
    for head, words in reversed(own.items()):
        inside = words + [edge for clause in below[head] for edge in edges[clause]]
        edges[head] = [min(inside), max(inside)] if inside else []
        embedded = [edge for clause in below[head] if not _is_conjunct(clause) for edge in edges[clause]]
        joints = [word for word in words if _joins_clauses(word)]
        yield from (Field("KOORD", word.i, word.i + 1) for word in joints)
        words = sorted(set(words) - set(joints))
        if _heads_clause(head):
            yield from _of_clause(head, words, embedded)
        elif words:
            yield Field("FRAG", words[0].i, words[-1].i + 1)


def _is_word(token: Token) -> bool:
    return not (token.tag_.startswith("$") or token.is_space)


def _heads_clause(token: Token) -> bool:
    """A finite verb does, and so does an infinitive with "zu" that a comma or "um" sets apart."""
    if not token.tag_.startswith("V"):
        return False
    tags = {child.tag_ for child in token.children}
    # The tagger often confuses finite forms with the others. Where the parser disagrees, it is believed.
    if tags & {*_COMPLEMENTISERS} or token.dep_ in ("ROOT", "rc") or _has_subject(token):
        return True
    if token.tag_ in _FINITE:
        return token.dep_ != "oc" or token.head.pos_ != "AUX"
    edge = token.left_edge.i
    set_apart = any(each.text == "," for each in token.doc[max(0, edge - 1) : edge + 1])
    return (token.tag_ == "VVIZU" or "PTKZU" in tags) and set_apart


def _has_subject(verb: Token) -> bool:
    return any(child.dep_ == "sb" for child in verb.children)


def _is_conjunct(clause: Token) -> bool:
    return clause.dep_ in ("cj", "cd")


def _joins_clauses(token: Token) -> bool:
    return token.tag_ == "KON" and (token.dep_ == "ju" or any(map(_heads_clause, token.children)))


def _of_clause(head: Token, words: list[Token], embedded: list[Token]) -> Iterator[Field]:
    verbs = _verbs(head)
    everything = sorted({*words, *embedded})
    left = _left_bracket(head, words, verbs)
    after = left[-1].i if left else -1
    right = _last_run([verb for verb in verbs if verb.i > after])
    rest = [token for token in everything if token.i > after]
    if right:
        middle = [token for token in rest if token.i < right[0].i]
        final = [token for token in rest if token.i > right[-1].i]
    else:  # With no right bracket, the middle field ends with the clause's own words.
        middle = [token for token in rest if token.i <= words[-1].i] if words else []
        final = rest[len(middle) :]
    front = [token for token in everything if left and token.i < left[0].i]
    for name, tokens in {"VF": front, "LK": left, "MF": middle, "RK": right, "NF": final}.items():
        if tokens:
            yield Field(name, tokens[0].i, tokens[-1].i + 1)


def _verbs(head: Token) -> list[Token]:
    """Return a clause's verbs, with their particles."""
    verbs = [head]
    for verb in verbs:
        verbs += [
            child
            for child in verb.children
            if child.tag_ in ("PTKVZ", "PTKZU")
            or (child.tag_.startswith("V") and child.dep_ in ("oc", "pd") and not _heads_clause(child))
        ]
    return sorted(verbs)


def _left_bracket(head: Token, words: Sequence[Token], verbs: Sequence[Token]) -> list[Token]:
    """Return what opens a verb-last clause, or else the finite verb."""
    before = [word for word in words if word.i < head.i]
    openers = [word for word in before if word.tag_ in _COMPLEMENTISERS]
    if openers:
        return openers[:1]
    fronted = next((word for word in before[:2] if word.tag_ in _FRONTED), None)
    if fronted is not None and (fronted.tag_.startswith("PREL") or head.dep_ != "ROOT"):
        noun = fronted.head if fronted.tag_.endswith("AT") else fronted
        return [word for word in before if word.i <= max(noun.i, fronted.i)]
    if before and words[-1] == head and (verbs[0] != head or _follows_verb_last(head)):
        return []
    return [head] if head.tag_ in _FINITE or _has_subject(head) else []


def _follows_verb_last(head: Token) -> bool:
    """A second conjunct has no opener of its own, and follows the first one's word order."""
    first = head.head.head if head.head.tag_ == "KON" else head.head
    return _is_conjunct(head) and any(child.tag_ in _COMPLEMENTISERS + _FRONTED for child in first.children)


def _last_run(verbs: list[Token]) -> list[Token]:
    """Return the verbs that stand together at the end."""
    start = len(verbs) - 1
    while start > 0 and verbs[start - 1].i == verbs[start].i - 1:
        start -= 1
    return verbs[max(0, start) :]
