"""The features of a component candidate (section 4.1.2), which the paper takes from Stab & Gurevych 2014."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

from rhema.argument.classic import proposals
from rhema.argument.classic.candidates import SUBORDINATE, Acc
from rhema.argument.classic.lexicons import CONNECTIVES, FIRST_PERSON, phrases_at, phrases_in
from rhema.argument.classic.maxent import Features, hashed, levels, matrix
from rhema.argument.classic.reading import Reading, Sentence

LENGTHS, COUNTS = (1, 2, 3, 5, 7, 10, 14, 20, 28, 40), (1, 2, 3, 5)


def structural(reading: Reading, acc: Acc) -> Iterator[str]:
    """The lengths, punctuation and place of the candidate and its sentence."""
    sentence = acc.sentence
    size, marks = len(sentence.words), sentence.marks
    after = marks[acc.right :].count(False)
    yield from levels("tokens", len(acc.words), LENGTHS)
    yield from levels("sentence tokens", size, LENGTHS)
    yield from levels("tokens before", acc.left, LENGTHS)
    yield from levels("tokens after", after, LENGTHS)
    yield from levels("token ratio", len(acc.words) / size, (0.2, 0.35, 0.5, 0.65, 0.8, 0.9))
    yield from levels("marks", acc.marks, COUNTS)
    yield from levels("sentence marks", sum(marks), COUNTS)
    yield from levels("marks before", sum(marks[: acc.left]), COUNTS)
    yield from levels("marks after", sum(marks[acc.right :]), COUNTS)
    yield f"whole sentence={not acc.left and not after}"
    yield f"question={'?' in sentence.words[-2:]}"
    yield from place(reading, sentence)


def place(reading: Reading, sentence: Sentence) -> Iterator[str]:
    last = reading.paragraphs - 1
    part = "conclusion" if sentence.paragraph == last else "body" if sentence.paragraph else "introduction"
    opens, closes = (reading.around(sentence, step) is None for step in (-1, 1))
    yield from (part, f"first={opens}", f"last={closes}", f"{part} first={opens} last={closes}")
    yield from levels("position", sentence.number / len(reading.sentences), (0.1, 0.25, 0.5, 0.75, 0.9))


def lexical(reading: Reading, acc: Acc) -> Iterator[str]:
    """The 1- to 3-grams of the candidate and of its sentence; its verbs, adverbs and modals."""
    yield from _grams("candidate", acc.words)
    yield from _grams("sentence", acc.sentence.words)
    for word, tag in zip(acc.words, acc.tags, strict=True):
        if tag[:2] in ("VB", "RB"):
            yield f"{tag[:2]}={word}"
    yield f"modal={'MD' in acc.tags}"


def _grams(name: str, words: Sequence[str]) -> Iterator[str]:
    yield from (f"{name} {a}" for a in words)
    yield from (f"{name} {a} {b}" for a, b in pairwise(words))
    yield from (f"{name} {a} {b} {c}" for (a, b), c in zip(pairwise(words), words[2:], strict=False))


def syntactic(reading: Reading, acc: Acc) -> Iterator[str]:
    """The sentence's subclauses, depth and tense, and its production rules within the candidate."""
    sentence = acc.sentence
    yield from levels("subclauses", subclauses(sentence), COUNTS)
    yield from levels("depth", sentence.depth, (3, 5, 7, 9, 12))
    yield f"tense={sentence.tense}"
    yield from sentence.productions[acc.left : acc.right]


def subclauses(sentence: Sentence) -> int:
    return sum(label in SUBORDINATE for _, label in sentence.arcs)


def indicators(reading: Reading, acc: Acc) -> Iterator[str]:
    """The connectives before the candidate, and words of the first person in its sentence."""
    yield from connectives(acc)
    yield from (f"first person={word}" for word in acc.sentence.words if word in FIRST_PERSON)


def connectives(acc: Acc) -> Iterator[str]:
    yield from (f"connective={phrase}" for phrase in phrases_in(CONNECTIVES, acc.before))
    lead = acc.before[:-1] if acc.before[-1:] == [","] else acc.before
    if any(tuple(lead[-n:]) in CONNECTIVES for n in range(1, 5)):
        yield "after a connective"


def contextual(reading: Reading, acc: Acc) -> Iterator[str]:
    """The tokens, punctuation, subclauses and modals of the sentences on either side."""
    for name, step in ("previous", -1), ("next", 1):
        if near := reading.around(acc.sentence, step):
            yield from levels(f"{name} tokens", len(near.words), (10, 20, 30))
            yield from levels(f"{name} marks", sum(near.marks), (2, 4))
            yield from levels(f"{name} subclauses", subclauses(near), (1, 3))
            yield f"{name} modal={'MD' in near.tags}"


def boundaries(reading: Reading, acc: Acc) -> Iterator[str]:
    """Not in the paper: the words on each side of the candidate's ends, and the arcs that these cut."""
    sentence, inside = acc.sentence, range(acc.left, acc.right)
    yield from _grams("before", ["<", *acc.before, ">"])
    yield from _grams("after", ["<", *sentence.words[acc.right :], ">"][:4])
    yield from (f"opens with {' '.join(acc.words[:n])}" for n in (1, 2))
    yield f"opens with a connective={any(phrases_at(CONNECTIVES, acc.words, 0))}"
    yield f"closes with {acc.tags[-1]}"
    for i, (head, label) in enumerate(sentence.arcs):
        if i in inside and (head == i or head not in inside):
            yield f"top {label} {sentence.tags[i]}"
        elif i not in inside and head in inside:
            yield f"cut {label} {'left' if i < head else 'right'}"


GROUPS: Mapping[str, Callable[[Reading, Acc], Iterable[str]]] = {
    "structural": structural,
    "lexical": lexical,
    "syntactic": syntactic,
    "indicators": indicators,
    "contextual": contextual,
    "topic similarity": proposals.topic_similarity,
    "arguing lexicon": proposals.arguing_language,
    "boundaries": boundaries,
}
#: The groups of the paper's system.
PAPER = ("structural", "lexical", "syntactic", "indicators", "contextual")
BAGS = ("lexical", "syntactic", "boundaries")


def component_features(reading: Reading, accs: Sequence[Acc], groups: Iterable[str] = GROUPS) -> Features:
    return {
        group: matrix([hashed(GROUPS[group](reading, acc)) for acc in accs], bag=group in BAGS)
        for group in groups
    }
