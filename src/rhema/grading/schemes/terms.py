"""Finding a term in an answer, allowing for misspellings."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from rhema.grading.schemes.spelling import Similarity, compare_words, fold_word
from rhema.grading.schemes.vocabulary import ARTICLES, FILLER_WORDS, NEGATIONS, compile_pattern

# "C++", "C#", "Na+" and "Cl-" differ from "C", "Na" and "Cl".
_TOKEN = re.compile(r"(?:[^\W_]|[\u0300-\u036f])++(?:['’]t\b|[.,]\d++|[+#⁺⁻]{1,2}(?![\w+]))?")
_CLAUSE_BOUNDARY = compile_pattern(r"""
    [,;:.!?\n()/+&]| - |\b(?:and|or|but|because|und|oder|aber|sondern|weil|sowie)\b
""")
_POSTPOSED_NEGATION = frozenset(["not", "isnt", "arent", "wrong", "nicht", "falsch"])


@dataclass(frozen=True)
class Token:
    start: int
    end: int
    #: As `fold_word` returns it.
    word: str
    clause_index: int


@dataclass(frozen=True)
class TermMatch:
    #: The indexes of the answer's tokens.
    indexes: range
    similarity: Similarity
    term: str


@lru_cache(maxsize=4096)
def tokenize_text(text: str) -> tuple[Token, ...]:
    """Return the words of `text`. Articles are omitted, except a capital A and a last word."""
    tokens: list[Token] = []
    clause_index = previous_start = previous_end = 0
    matches = list(_TOKEN.finditer(text))
    for match in matches:
        is_conjunction = _CLAUSE_BOUNDARY.fullmatch(text, previous_start, previous_end)
        clause_index += bool(is_conjunction or _CLAUSE_BOUNDARY.search(text, previous_end, match.start()))
        previous_start, previous_end = match.span()
        word = fold_word(re.sub("['’]", "", match[0]))
        if word not in ARTICLES or match is matches[-1] or (match[0] == "A" and tokens):
            tokens.append(Token(*match.span(), word, clause_index))
    return tuple(tokens)


_FOLDED_FILLER_WORDS = frozenset(map(fold_word, FILLER_WORDS | {"or", "oder"}))
_FOLDED_NEGATIONS = frozenset(map(fold_word, NEGATIONS))


def is_filler(token: Token) -> bool:
    return token.word in _FOLDED_FILLER_WORDS


def _compare_sequences(words: Sequence[str], term_words: Sequence[str]) -> Similarity:
    if len(words) != len(term_words):
        # Only the spacing differs: "anti virus" and "antivirus".
        is_equal = "".join(words).removesuffix("s") == "".join(term_words).removesuffix("s")
        return Similarity.INFLECTED if is_equal else Similarity.DIFFERENT
    similarities = []
    for word, term_word in zip(words, term_words, strict=True):
        if not (similarity := compare_words(word, term_word)):
            return similarity
        similarities.append(similarity)
    lowest, *others = sorted(similarities)
    if lowest == Similarity.UNCERTAIN and others and others[0] >= Similarity.MISSPELT:
        return Similarity.MISSPELT  # The other words identify the term.
    return lowest


def find_term(tokens: Sequence[Token], term: str) -> Iterator[TermMatch]:
    """Yield each run of `tokens` that resembles `term`."""
    term_words = [token.word for token in tokenize_text(term)]
    while len(term_words) > 1 and term_words[0] in ("to", "by", "in", "im", "zu", "durch"):
        del term_words[0]
    if not term_words:
        return
    words = [token.word for token in tokens]
    length, joined = len(term_words), "".join(term_words)
    for start, word in enumerate(words):
        counts = [length]
        if word[:1] == joined[:1]:
            counts += [length - 1, length + 1, len(joined)] if joined.isdigit() else [length - 1, length + 1]
        for count in counts:
            if count and start + count <= len(words):
                similarity = _compare_sequences(words[start : start + count], term_words)
                if similarity:
                    yield TermMatch(range(start, start + count), similarity, term)
                    break


def is_negated(tokens: Sequence[Token], indexes: range) -> bool:
    """Return whether a negation in the same clause governs the tokens at `indexes`."""
    before = tokens[max(0, indexes.start - 4) : indexes.start]
    after = tokens[indexes.stop : indexes.stop + 3]
    first_clause, last_clause = tokens[indexes.start].clause_index, tokens[indexes.stop - 1].clause_index
    if any(token.clause_index == first_clause and token.word in _FOLDED_NEGATIONS for token in before):
        return True
    following = [token for token in after if token.clause_index == last_clause]
    # In "X not Y" the negation governs Y; in "X is not" and "X ist es nicht" it governs X.
    return any(
        token.word in _POSTPOSED_NEGATION and (index > 0 or len(following) == 1 or token.word.endswith("nt"))
        for index, token in enumerate(following)
    )
