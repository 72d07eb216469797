"""The options of a multiple-choice question, and which of them a text selects."""

import re
from dataclasses import dataclass
from functools import lru_cache

from rhema.grading.schemes.spelling import Similarity
from rhema.grading.schemes.terms import find_term, is_filler, is_negated, tokenize_text
from rhema.grading.schemes.vocabulary import RETRACTION, compile_pattern, create_word_set
from rhema.text.spans import Span

#: The letter and the text of each option.
type Options = tuple[tuple[str, str], ...]

BOOLEAN_OPTIONS: Options = (("T", "true"), ("F", "false"))
#: For a reference that is a letter, when the question's text lists no options.
UNKNOWN_OPTIONS: Options = tuple((letter, "") for letter in "ABCDEFGH")
BOOLEAN_LETTERS = dict.fromkeys(create_word_set("true yes correct wahr richtig ja stimmt"), "T")
BOOLEAN_LETTERS |= dict.fromkeys(create_word_set("false no incorrect falsch nein"), "F")
_BOOLEAN_INITIALS = dict.fromkeys("tywrj", "T") | dict.fromkeys("fn", "F")
_MARKER = re.compile(r"(?<![^\s?:;,])(?:[(\[]([A-Ha-h])[)\]]|([A-Ha-h])(?:\)|[.:](?=\s))|([A-H])(?=\s))")
_LETTER = re.compile(r"(?<![\w'’°/-])(?<!\bz\. )(?<!\bz\.)[A-Ha-h](?![\w'’-])|(?<=\b[A-Ha-h]/)[A-Ha-h]\b")
_NEGATION_BEFORE_LETTER = re.compile(
    r"\b(?:not|nicht|isn'?t|neither|weder) (?:[a-h] (?:n?or|oder|noch) )*\(?\Z", re.IGNORECASE
)
_AFTER_LETTER = compile_pattern(r"""
    [ ]?(?:[^\w\s]|\n|\Z)| (?:and|or|is|because|since|but|maybe|i|as|not|[a-h]
    |und|oder|sowie|bzw|ist|weil|denn|da|aber|nicht|vielleicht|stimmt)\b
""")


@dataclass(frozen=True)
class Selection:
    letters: frozenset[str]
    evidence: tuple[Span, ...]
    #: The number of content words that select nothing.
    other_word_count: int


@lru_cache(maxsize=1024)
def parse_options(question: str) -> Options:
    """Return the options that `question` lists as "A ...", "a) ..." or "(a) ...". There may be none."""
    runs: dict[tuple[int | None, bool], list[re.Match[str]]] = {}
    best: list[re.Match[str]] = []
    for match in _MARKER.finditer(question):
        letter = match[match.lastindex or 0]
        run = runs.setdefault((match.lastindex, letter.isupper()), [])
        index = ord(letter.upper()) - ord("A")
        before = question[max(0, match.start() - 2) : match.start()]
        if index == 0 and (match.lastindex != 3 or re.search(r"[?.:!)…_]\s?\Z|\n|\s\s", before)):
            run[:] = [match]
        elif index == len(run) > 0 and question[run[-1].end() : match.start()].strip():
            run.append(match)
            best = run.copy() if len(run) >= len(best) else best
    ends = [match.start() for match in best[1:]] + [len(question)]
    texts = [
        question[match.end() : end].strip().split("\n")[0] for match, end in zip(best, ends, strict=False)
    ]
    return tuple((chr(ord("A") + index), text.strip(" ,;.")) for index, text in enumerate(texts))


def _find_boolean_selection(text: str) -> Selection:
    tokens = tokenize_text(text)
    content = [index for index, token in enumerate(tokens) if not is_filler(token)]
    vocabulary = BOOLEAN_LETTERS | (_BOOLEAN_INITIALS if len(content) == 1 else {})
    letters, evidence = set(), []
    for index in content:
        token = tokens[index]
        if token.word in vocabulary:
            letter = vocabulary[token.word]
            is_inverted = is_negated(tokens, range(index, index + 1))
            letters.add({"T": "F", "F": "T"}[letter] if is_inverted else letter)
            evidence.append(Span.of(text, token.start, token.end))
        elif token.word not in ("not", "nicht"):
            break  # A justification follows.
    return Selection(frozenset(letters), tuple(evidence), len(content) - len(evidence))


def find_selection(text: str, options: Options) -> Selection:
    """Return the options that `text` names by letter or by wording, without negated or retracted ones."""
    offset = max((match.end() for match in RETRACTION.finditer(text)), default=0)
    visible = " " * offset + text[offset:]
    if options == BOOLEAN_OPTIONS:
        return _find_boolean_selection(visible)
    tokens = tokenize_text(visible)
    matches = [
        (match, letter)
        for letter, option in options
        for match in find_term(tokens, option)
        if match.similarity >= Similarity.MISSPELT
        and (option[:1] in "-−") == (visible[: tokens[match.indexes.start].start][-1:] in ("-", "−"))
    ]
    used_indexes: set[int] = set()
    selected: list[tuple[str, range]] = []
    for match, letter in sorted(matches, key=lambda item: (-len(item[0].indexes), -item[0].similarity)):
        if used_indexes.isdisjoint(match.indexes):
            used_indexes.update(match.indexes)
            selected.append((letter, match.indexes))
    # An article is no token, so letters are located in the text itself.
    token_indexes = {token.start: index for index, token in enumerate(tokens)}
    option_starts = {tokens[indexes.start].start: letter for letter, indexes in selected}
    named: list[tuple[str, Span]] = []
    for letter_match in _LETTER.finditer(visible):
        letter, (start, end) = letter_match[0].upper(), letter_match.span()
        index = token_indexes.get(start)
        is_article = (
            letter == "A" and not _AFTER_LETTER.match(visible, end) and option_starts.get(end + 1) != "A"
        )
        if letter in dict(options) and not is_article and index not in used_indexes:
            if index is not None:
                used_indexes.add(index)
            if not _NEGATION_BEFORE_LETTER.search(visible[max(0, start - 30) : start]):
                named.append((letter, Span.of(text, start, end)))
    others = [
        token for index, token in enumerate(tokens) if index not in used_indexes and not is_filler(token)
    ]
    # After a letter, "because ..." may mention other options without selecting them.
    reason = re.search(r"\b(?:because|since|weil|denn|da)\b", visible, re.IGNORECASE)
    for letter, indexes in selected:
        start, end = tokens[indexes.start].start, tokens[indexes.stop - 1].end
        if not is_negated(tokens, indexes) and not (named and reason and start > reason.start()):
            named.append((letter, Span.of(text, start, end)))
    letters = frozenset(letter for letter, _ in named)
    return Selection(letters, tuple(sorted(span for _, span in named)), len(others))
