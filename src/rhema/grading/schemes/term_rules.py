"""Rules for terms: accepted, rejected and ignored ones."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from rhema.domain.mark_scheme import MarkScheme, NumericCriterion, TextCriterion
from rhema.grading.schemes import vocabulary
from rhema.grading.schemes.criteria import is_formula, parse_value_range
from rhema.grading.schemes.spelling import Similarity, is_other_word
from rhema.grading.schemes.terms import TermMatch, find_term, is_filler, is_negated, tokenize_text
from rhema.grading.schemes.variants import expand_variants
from rhema.grading.schemes.verdict import (
    CERTAIN,
    LIKELY,
    RuleVerdict,
    create_doubtful_verdict,
    create_verdict,
)
from rhema.text.spans import Span

#: The owners of a term besides the criteria. They cannot be ids, which are never empty or spaces.
REJECTED, IGNORED = "", " "
MAX_MATCHED_TOKEN_COUNT = 400
# A lower-case word with an accent is a form in a foreign language, where the accent is tested.
_ACCENTED_WORD = re.compile(r"\b[a-z]*[àáâçèéêíîñóôùúû]")
# In "next to X" and "X's brother", the answer refers to something other than X.
_RELATION_BEFORE = vocabulary.compile_pattern(r"""
    \b(?:(?:next|close|similar|opposite) to|near|beside|behind|above|below|under|before|after|like|unlike
    |outside|around|of|neben|hinter|über|unter|vor|nach|nahe|ähnlich wie|(?:gegenteil|teil|\w+lich) vo[nm])
    [ ](?:(?:the|an?|de[mnrs]|die|das|eine[mnr]?) )?\Z
""")
_POSSESSIVE_AFTER = re.compile(r"['’]s? \w")


@dataclass(frozen=True)
class OwnedMatch:
    #: A criterion's id, `REJECTED` or `IGNORED`.
    owner: str
    match: TermMatch
    #: For a text that only one criterion rejects, that criterion's id.
    scope: str | None


def get_variants(criterion: TextCriterion, is_plain: bool) -> tuple[str, ...]:
    texts = (criterion.text, *criterion.accepted_texts)
    return tuple(variant for text in texts for variant in expand_variants(text, is_plain))


@lru_cache(maxsize=1024)
def _list_terms(scheme: MarkScheme) -> tuple[tuple[str, str | None, str], ...]:
    """Return the owner, the scope and the text of every wording in `scheme`."""
    terms: list[tuple[str, str | None, str]] = []
    for criterion in scheme.criteria:
        if isinstance(criterion, TextCriterion):
            terms += [
                (criterion.id, None, variant)
                for variant in get_variants(criterion, scheme.is_plain)
                if not is_formula(variant)
            ]
            terms += [
                (REJECTED, criterion.id, v)
                for text in criterion.rejected_texts
                for v in expand_variants(text)
            ]
    has_number = any(isinstance(criterion, NumericCriterion) for criterion in scheme.criteria)
    for owner, texts in ((REJECTED, scheme.rejected_texts), (IGNORED, scheme.ignored_texts)):
        # A rejected value may be a step of the working, so the rules for numbers apply it.
        terms += [
            (owner, None, v)
            for text in texts
            if not (has_number and parse_value_range(text))
            for v in expand_variants(text)
        ]
    return tuple(terms)


def _is_case_significant(term: str) -> bool:
    """Return whether `term` is a symbol such as "Co", "Bb" or "NaCl"."""
    return bool(re.fullmatch(r"(?:[A-Z][a-z]?\d{0,2}){1,6}[+-]?|[a-z]{1,2}[A-Z]\w{0,2}|([a-z])\1", term))


class TermMatcher:
    """The terms of a scheme that one answer contains. A word belongs to one match at most."""

    def __init__(self, scheme: MarkScheme, question: str, answer: str) -> None:
        self.scheme, self.question, self.answer = scheme, question, answer
        self.tokens = tokenize_text(answer)
        self.question_words = {token.word for token in tokenize_text(question)}
        is_long = len(self.tokens) > MAX_MATCHED_TOKEN_COUNT
        candidates = [
            OwnedMatch(owner, match, scope)
            for owner, scope, term in _list_terms(scheme)
            if owner == REJECTED or not is_long
            for match in find_term(self.tokens, term)
        ]
        # The longer, then the closer match wins: "simple distillation" over "distillation".
        candidates.sort(
            key=lambda c: (
                c.match.similarity < Similarity.MISSPELT,
                -len(c.match.indexes),
                -c.match.similarity,
                self._get_span(c.match).text != c.match.term,
            )
        )
        self.matches: list[OwnedMatch] = []
        self.matched_indexes: set[int] = set()
        for candidate in candidates:
            is_usable = candidate.owner not in (REJECTED, IGNORED) or self._is_listed_text(candidate.match)
            if is_usable and self.matched_indexes.isdisjoint(candidate.match.indexes):
                self.matched_indexes.update(candidate.match.indexes)
                self.matches.append(candidate)
        self.matches.sort(key=lambda owned: owned.match.indexes.start)
        self.other_indexes = [
            index
            for index, token in enumerate(self.tokens)
            if index not in self.matched_indexes
            and not is_filler(token)
            and token.word not in self.question_words
        ]
        self.is_single = sum(criterion.kind != "level" for criterion in scheme.criteria) == 1

    def _is_listed_text(self, match: TermMatch) -> bool:
        is_other_symbol = (
            _is_case_significant(match.term)
            and len(match.term) <= 2
            and self._get_span(match).text != match.term
        )
        return match.similarity >= Similarity.MISSPELT and not is_other_symbol

    def _get_span(self, match: TermMatch) -> Span:
        return Span.of(
            self.answer, self.tokens[match.indexes.start].start, self.tokens[match.indexes.stop - 1].end
        )

    def _get_asserted(self, owner: str) -> list[OwnedMatch]:
        return [
            owned
            for owned in self.matches
            if owned.owner == owner and not is_negated(self.tokens, owned.match.indexes)
        ]

    def get_spans(self, owner: str) -> tuple[Span, ...]:
        return tuple(self._get_span(owned.match) for owned in self._get_asserted(owner))

    @property
    def has_only_listed_texts(self) -> bool:
        """Whether the answer has rejected or ignored texts, and no other content."""
        return (
            bool(self.matches)
            and not self.other_indexes
            and all(owned.owner in (REJECTED, IGNORED) for owned in self.matches)
        )

    @property
    def has_repeated_list_item(self) -> bool:
        """Whether the answer gives a list item and, in another clause, a text accepted for it."""
        return any(
            len({self.tokens[owned.match.indexes.start].clause_index for owned in matches}) > 1
            and len({owned.match.term in getattr(criterion, "accepted_texts", ()) for owned in matches}) > 1
            for group in self.scheme.criterion_groups
            if 1 < group.max_points < len(group.criteria)
            for criterion in group.criteria
            if (matches := self._get_asserted(criterion.id))
        )

    def score_statement(self, criterion: TextCriterion) -> RuleVerdict | None:
        """Return a verdict if the whole answer is one wording of `criterion`."""
        for owned in self.matches:
            is_whole = (
                len(owned.match.indexes) == len(self.tokens) and owned.match.similarity == Similarity.EQUAL
            )
            # One example from a bracket illustrates only a part of a statement.
            is_example = len(self.tokens) < 3 and "(" in criterion.text
            if owned.owner == criterion.id and is_whole and not is_example:
                symbols, expected_symbols = (
                    re.findall(r"[-+−<>=%/*^]", text) for text in (self.answer, owned.match.term)
                )
                is_same_case = all(
                    word in self.answer for word in owned.match.term.split()[1:] if _is_case_significant(word)
                )
                return (
                    create_verdict(True, (self._get_span(owned.match),))
                    if symbols == expected_symbols and is_same_case
                    else None
                )
        return None

    def score_term(self, criterion: TextCriterion) -> RuleVerdict | None:
        """Return the verdict on a term, or None if the answer may express it in other words."""
        matches = [owned.match for owned in self.matches if owned.owner == criterion.id]
        verdicts = [verdict for match in matches if (verdict := self._score_match(criterion, match))]
        rejected = [
            owned
            for owned in self._get_asserted(REJECTED)
            if owned.scope == criterion.id or (self.is_single and owned.scope is None)
        ]
        if rejected:
            is_aside = (verdicts and len(self.other_indexes) > 2) or (
                verdicts and vocabulary.RETRACTION.search(self.answer)
            )
            return (
                create_doubtful_verdict(0.3, "rejected")
                if is_aside
                else create_verdict(
                    False,
                    certainty=LIKELY if verdicts or self.other_indexes else CERTAIN,
                    is_contradicted=True,
                )
            )
        if verdicts:
            best = max(verdicts, key=lambda verdict: verdict.probability)
            return (
                best
                if best.probability > 0.25
                or (
                    len(verdicts) == len(matches)
                    and (self.is_single or best.doubt or len(self.other_indexes) <= 1)
                )
                else None
            )
        if matches:
            return None
        if self.is_single and self._is_wrong_variant(criterion):
            return create_verdict(False, certainty=0.97, is_contradicted=True)
        is_digits = all(
            re.fullmatch(r"[\d ]+", variant) for variant in get_variants(criterion, self.scheme.is_plain)
        )
        # Every word of the answer is accounted for by other terms.
        is_exhausted = (
            self.matches
            and not self.other_indexes
            and all(owned.match.similarity >= Similarity.MISSPELT for owned in self.matches)
        )
        is_symbol = (
            self.is_single
            and len(self.tokens) == 1
            and _is_case_significant(criterion.text)
            and vocabulary.SYMBOL_QUESTION.search(self.question)
        )
        return create_verdict(False, certainty=LIKELY) if is_digits or is_exhausted or is_symbol else None

    def _is_wrong_variant(self, criterion: TextCriterion) -> bool:
        """Return whether the answer is a term with another label ("vitamin D"), or misorders a sequence."""
        words = [token.word for token in self.tokens]
        for variant in get_variants(criterion, self.scheme.is_plain):
            term_words = [token.word for token in tokenize_text(variant)]
            if len(words) != len(term_words) or len(words) < 2:
                continue
            if sorted(words) == sorted(term_words):
                return bool(re.search(r"(?i)\border\b|reihenfolge|\bordne\b", self.question))
            differences = [pair for pair in zip(words, term_words, strict=True) if pair[0] != pair[1]]
            if (
                len(differences) == 1
                and not is_formula(variant)
                and all(len(word) == 1 for word in differences[0])
            ):
                return True
        return False

    def _score_match(self, criterion: TextCriterion, match: TermMatch) -> RuleVerdict | None:
        span = self._get_span(match)
        evidence = (span,)
        if match.similarity == Similarity.LOOK_ALIKE or is_negated(self.tokens, match.indexes):
            is_clear = match.similarity == Similarity.LOOK_ALIKE or len(self.tokens) <= len(match.indexes) + 4
            return create_verdict(False, certainty=0.97, is_contradicted=True) if is_clear else None
        if criterion.requires_exact_spelling and not _is_same_spelling(span.text, match.term):
            return create_verdict(False, certainty=LIKELY)
        is_near = match.similarity in (Similarity.UNCERTAIN, Similarity.MISSPELT) and len(match.indexes) == 1
        if is_near and is_other_word(
            span.text, match.term, vocabulary.is_german(self.question + self.answer)
        ):
            return (
                create_doubtful_verdict(0.3, "spelling", evidence) if len(self.other_indexes) <= 2 else None
            )
        if _ACCENTED_WORD.search(match.term) and not _is_same_spelling(span.text, match.term):
            return create_doubtful_verdict(0.4, "spelling", evidence)
        is_translation = vocabulary.TRANSLATION_QUESTION.search(self.question)
        if match.similarity == Similarity.UNCERTAIN or (
            is_translation and match.similarity < Similarity.EQUAL
        ):
            return (
                create_doubtful_verdict(0.55, "spelling", evidence) if len(self.other_indexes) <= 2 else None
            )
        if _is_case_significant(match.term) and unicodedata.normalize("NFKC", span.text) != match.term.rstrip(
            "-"
        ):
            if vocabulary.SYMBOL_QUESTION.search(self.question) and span.text.lower() == match.term.lower():
                is_deliberate = not span.text.islower() or len(set(span.text)) == 1 < len(span.text)
                return (
                    create_verdict(False, certainty=LIKELY, is_contradicted=True)
                    if is_deliberate
                    else create_doubtful_verdict(0.4, "letter_case", evidence)
                )
            if len(match.term) <= 2 and not (
                match.term.isupper() and span.text.islower() and len(set(match.term)) == 2
            ):
                return create_doubtful_verdict(0.4, "letter_case", evidence)
        if vocabulary.RETRACTION.search(self.answer, span.end):
            return create_doubtful_verdict(0.1, "hedge", evidence)
        if set(re.findall(r"[-−<>=%^]", match.term[:1] + match.term[-1:])) - set(self.answer):
            return None
        signs, expected_signs = (re.findall(r"(?<!\w)[-−]\d", text) for text in (self.answer, match.term))
        if re.search(r"\d", match.term) and len(signs) != len(expected_signs):
            return None
        return self._score_context(match, evidence)

    def _score_context(self, match: TermMatch, evidence: tuple[Span, ...]) -> RuleVerdict | None:
        """Return the verdict on a term that is present, given the other words of the answer."""
        certainty = CERTAIN if match.similarity >= Similarity.INFLECTED else LIKELY
        first, last = match.indexes.start, match.indexes.stop - 1
        clauses = range(self.tokens[first].clause_index, self.tokens[last].clause_index + 1)
        inside = [index for index in self.other_indexes if self.tokens[index].clause_index in clauses]
        outside = [index for index in self.other_indexes if self.tokens[index].clause_index not in clauses]
        if self.is_single and (
            outside := [
                index
                for index in outside
                if len(self.tokens[index].word) > 1 or self.tokens[index].start > self.tokens[first].start
            ]
        ):
            is_choice = vocabulary.DISJUNCTION.search(self.answer) or "/" in self.answer
            asserted = [
                index
                for index in outside
                if not is_negated(self.tokens, range(index, index + 1))
                and self.tokens[index].word not in vocabulary.NEGATIONS
            ]
            if is_choice and asserted:
                return create_doubtful_verdict(0.15, "hedge", evidence)
            starts_clause = [
                index
                for index in asserted
                if not index
                or self.tokens[index - 1].clause_index != self.tokens[index].clause_index
                or self.tokens[index - 1].word in ("and", "und")
            ]
            is_bracketed = re.search(r"\([^()]*\)", self.answer)
            if (
                starts_clause
                and len(outside) <= 2 * len(starts_clause)
                and not is_bracketed
                and not vocabulary.RETRACTION.search(self.answer)
            ):
                return create_doubtful_verdict(0.5, "hedge", evidence)
            certainty = min(certainty, 0.97)
        is_modified = (last + 1 in inside and self.tokens[last + 1].word not in vocabulary.NEGATIONS) or (
            self.is_single and first - 1 in inside and len(self.tokens[first - 1].word) > 1
        )
        if (
            len(inside) > 3
            or len(outside) > (6 if self.is_single else 30)
            or (is_modified and (len(match.indexes) == 1 or self.is_single))
        ):
            return None
        start, end = self.tokens[first].start, self.tokens[last].end
        relation = _RELATION_BEFORE.search(self.answer, max(0, start - 30), start)
        if self.is_single and inside and (relation or _POSSESSIVE_AFTER.match(self.answer, end)):
            return None
        if inside and all(self.tokens[index].word in self.question_words for index in match.indexes):
            return None
        return create_verdict(True, evidence, min(certainty, 0.97) if inside else certainty)


def _is_same_spelling(text: str, term: str) -> bool:
    text_words, term_words = (
        [
            word
            for word in re.findall(r"\w+", unicodedata.normalize("NFC", value).lower())
            if word not in vocabulary.ARTICLES
        ]
        for value in (text, term)
    )
    return text_words == term_words


def score_output(criterion: TextCriterion, answer: str) -> RuleVerdict:
    """Return the verdict on a program's output, in which letter case, punctuation and line breaks count."""
    evidence = (Span.of(answer, len(answer) - len(answer.lstrip()), len(answer.rstrip())),)
    texts = (criterion.text, *criterion.accepted_texts)
    if any(
        [line.split() for line in text.strip().splitlines()]
        == [line.split() for line in answer.strip().splitlines()]
        for text in texts
    ):
        return create_verdict(True, evidence)
    if any(
        text.lower().split() == answer.lower().split() and text.split() != answer.split() for text in texts
    ):
        return create_doubtful_verdict(0.4, "letter_case", evidence)
    words = " ".join(re.findall(r"-?\w+", answer.lower()))
    if any(f" {' '.join(re.findall(r'-?\w+', text.lower()))} " in f" {words} " for text in texts):
        return create_doubtful_verdict(0.4, "layout", evidence)
    return create_verdict(
        False, certainty=LIKELY if len(words.split()) <= len(criterion.text.split()) + 2 else 0.8
    )
