"""Word lists. The papers' own lists were not published with them, so these were written for rhema."""

from collections.abc import Iterator, Mapping, Sequence

Lexicon = Mapping[tuple[str, ...], str]


def _lexicon(**kinds: str) -> Lexicon:
    return {tuple(phrase.split()): kind for kind, phrases in kinds.items() for phrase in phrases.split(",")}


#: Explicit discourse connectives, each with its sense.
CONNECTIVES = _lexicon(
    result="therefore, thus, hence, consequently, so, accordingly, as a result, as a consequence, "
    "for this reason, thereby, then",
    reason="because, since, as, for, due to",
    contrast="but, however, yet, nevertheless, nonetheless, on the other hand, on the contrary, in contrast, "
    "by contrast, conversely, instead, whereas, while, otherwise, still, rather",
    concession="although, though, even though, even if, admittedly, despite, granted",
    addition="and, or, also, moreover, furthermore, in addition, additionally, besides, what is more, "
    "similarly, likewise, meanwhile, next, further",
    order="first, firstly, first of all, second, secondly, third, thirdly, finally, lastly, "
    "last but not least, to begin with, on the one hand, in the first place",
    instance="for example, for instance, in particular, specifically, in fact, indeed, in other words",
    summary="in conclusion, to conclude, to sum up, in summary, in short, all in all, overall",
    condition="if, unless, when, once",
)

FIRST_PERSON = frozenset({"i", "me", "my", "mine", "myself"})

#: Stance-taking language, for the proposal of section 6.4.
ARGUING = _lexicon(
    necessity="should, must, ought, need to, needs to, have to, has to, had better, necessary, essential, "
    "vital, crucial, indispensable",
    belief="believe, think, feel, convinced, contend, maintain, argue, claim, assert, conclude, suppose",
    opinion="opinion, my view, point of view, perspective, personally, as far as i, to me, for me",
    agreement="agree, disagree, support, oppose, favor, favour, prefer, advocate, against, object",
    emphasis="strongly, firmly, certainly, definitely, clearly, obviously, undoubtedly, no doubt, surely, "
    "of course, totally, completely, absolutely",
    comparison="better, best, worse, worst, more important, most important, outweigh, outweighs, superior, "
    "rather than",
    worth="important, beneficial, harmful, advantage, advantages, disadvantage, disadvantages, benefit, "
    "benefits, drawback, drawbacks, merits, positive, negative, good, bad, right, wrong",
    others="some people, many people, others, opponents, critics, it is said, it is believed",
)

_LONGEST_PHRASE = max(map(len, [*CONNECTIVES, *ARGUING]))


def phrases_at(lexicon: Lexicon, words: Sequence[str], start: int) -> Iterator[tuple[str, ...]]:
    """Yield the lexicon's phrases that begin at a word, shortest first."""
    for end in range(start + 1, min(start + _LONGEST_PHRASE, len(words)) + 1):
        if (phrase := tuple(words[start:end])) in lexicon:
            yield phrase


def phrases_in(lexicon: Lexicon, words: Sequence[str]) -> Iterator[str]:
    """Yield each phrase that the words hold, and its kind."""
    for start in range(len(words)):
        for phrase in phrases_at(lexicon, words, start):
            yield from (" ".join(phrase), lexicon[phrase].upper())
