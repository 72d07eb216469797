"""Scoring the criteria that need no model: choices, numbers, units and terms."""

import re
from dataclasses import replace

from rhema.domain.mark_scheme import (
    ChoiceCriterion,
    Criterion,
    LevelCriterion,
    MarkScheme,
    NumericCriterion,
    TextCriterion,
)
from rhema.grading.schemes import vocabulary
from rhema.grading.schemes.criteria import is_formula
from rhema.grading.schemes.number_rules import score_formula, score_number, score_unit
from rhema.grading.schemes.options import BOOLEAN_OPTIONS, find_selection
from rhema.grading.schemes.quantities import find_quantities
from rhema.grading.schemes.spelling import Similarity, compare_words
from rhema.grading.schemes.term_rules import IGNORED, REJECTED, TermMatcher, get_variants, score_output
from rhema.grading.schemes.terms import is_filler, tokenize_text
from rhema.grading.schemes.variants import MAX_VARIANT_COUNT, expand_statements
from rhema.grading.schemes.verdict import (
    LIKELY,
    DoubtReason,
    RuleOutcome,
    RuleVerdict,
    create_doubtful_verdict,
    create_verdict,
)
from rhema.text.spans import Span

__all__ = ["RuleOutcome", "RuleVerdict", "apply_rules", "get_model_statements"]

_SEVERAL_ROOTS = re.compile(r"([a-z]) ?= ?[-−\d.,/]+(?: (?:or|oder) \1 ?= ?[-−\d.,/]+)+")
_CONCLUSION = re.compile(r"\b(?:so it|therefore it|also|deshalb|daher) (?:will )?(\w+)(?: e[rs]| sie)?\W*\Z")
_OPPOSITE_TABLE = """
    float sink, rise fall, rise sink, increas decreas, expand contract, attract repel, melt freez,
    schwimm sink, steig sink, steig fäll
"""
_OPPOSITES = [pair.split() for pair in _OPPOSITE_TABLE.split(",")]
_REPEATED_DISJUNCTION = re.compile(r", (?:or|oder) ", re.IGNORECASE)
#: The answer names options in order to exclude them.
_EXCLUSION = vocabulary.compile_pattern(r"""
    \b(?:except|apart from|other than|(?:all|anything|everything) but|außer|ausser|bis auf)\b
    |\b[a-h]\)? (?:(?:is|are|ist|sind) (?:wrong|incorrect|not|falsch|(?:es )?nicht)|isn['’]?t|stimmt nicht)\b
""")
#: "True" or "false" applies to the answer's own clause, which may differ from the question's statement.
_EMBEDDED_CLAUSE = vocabulary.compile_pattern(r"""
    \b(?:true|false|correct|incorrect) (?:that|to say)\b|\b(?:wahr|richtig|falsch|stimmt)(?: nicht)?,? dass\b
""")


def get_model_statements(criterion: Criterion, *, is_plain: bool = False) -> tuple[str, ...]:
    """Return the wordings to ask the model about. `criterion` is met if any of them is."""
    if isinstance(criterion, ChoiceCriterion):
        return ()
    if is_plain or isinstance(criterion, LevelCriterion):
        return (criterion.text,)
    texts = (criterion.text, *criterion.accepted_texts)
    statements = dict.fromkeys(statement for text in texts for statement in expand_statements(text))
    return tuple(statements)[:MAX_VARIANT_COUNT] or (criterion.text,)


def apply_rules(scheme: MarkScheme, question: str, answer: str) -> RuleOutcome:
    """Return the verdicts that rules can give on `answer`. Dependencies and caps are not applied."""
    criteria = [criterion for criterion in scheme.criteria if not isinstance(criterion, LevelCriterion)]
    matcher = TermMatcher(scheme, question, answer)
    is_copy = any(criterion.text.strip().lower() == answer.strip().lower() for criterion in criteria)
    is_blank = not answer.strip() or (
        not is_copy and len(answer) < 80 and vocabulary.NON_ANSWER.fullmatch(answer)
    )
    if is_blank:
        return RuleOutcome(
            {criterion.id: create_verdict(False) for criterion in scheme.criteria},
            doubt="unparsed" if scheme.unparsed_texts and answer.strip() else None,
        )
    verdicts = {
        criterion.id: verdict for criterion in criteria if (verdict := _score_criterion(criterion, matcher))
    }
    for criterion in criteria:
        sources = [verdicts[source] for source in criterion.implied_by_ids if source in verdicts]
        own = verdicts.get(criterion.id)
        if (source := next((s for s in sources if s.is_met), None)) and not (
            own and own.probability >= source.probability
        ):
            verdicts[criterion.id] = source
    rejected_spans = matcher.get_spans(REJECTED)
    outcome = RuleOutcome(verdicts, rejected_spans, matcher.get_spans(IGNORED))
    return replace(outcome, doubt=_find_doubt(outcome, matcher))


def _score_criterion(criterion: Criterion, matcher: TermMatcher) -> RuleVerdict | None:
    scheme, question, answer = matcher.scheme, matcher.question, matcher.answer
    match criterion:
        case ChoiceCriterion():
            return _score_choice(criterion, scheme, answer)
        case NumericCriterion(kind="unit"):
            return score_unit(criterion, scheme, question, answer)
        case NumericCriterion():
            if answer.strip().casefold() in {text.casefold() for text in criterion.accepted_texts}:
                return create_verdict(True)
            return score_number(criterion, scheme, question, answer)
        case TextCriterion():
            return _score_text(criterion, matcher)
    return None


def _score_text(criterion: TextCriterion, matcher: TermMatcher) -> RuleVerdict | None:
    if criterion.requires_exact_spelling and (
        "\n" in criterion.text or vocabulary.OUTPUT_QUESTION.search(matcher.question)
    ):
        return score_output(criterion, matcher.answer)
    if matcher.has_only_listed_texts:
        return create_verdict(False, is_contradicted=bool(matcher.get_spans(REJECTED)))
    if matcher.is_single and criterion.kind == "statement" and _is_self_defeating(criterion, matcher):
        return create_doubtful_verdict(0.2, "hedge")
    variants = get_variants(criterion, matcher.scheme.is_plain)
    if _SEVERAL_ROOTS.fullmatch(criterion.text):
        return _score_roots(criterion, matcher.answer)
    formulas = [_remove_label(variant) for variant in variants]
    if formulas := [
        formula
        for formula in formulas
        if is_formula(formula) or (re.fullmatch(r"\d+/\d+", formula) and not matcher.is_single)
    ]:
        verdict = score_formula(formulas, matcher.answer)
        if (
            verdict
            and verdict.is_met
            and matcher.is_single
            and (
                vocabulary.DISJUNCTION.search(matcher.answer) or vocabulary.RETRACTION.search(matcher.answer)
            )
            and not vocabulary.DISJUNCTION.search(criterion.text)
        ):
            return create_doubtful_verdict(0.3, "hedge", verdict.evidence)
        if verdict and verdict.is_met:
            return verdict
        if verdict and not any(owned.owner == criterion.id for owned in matcher.matches):
            # As the whole answer, a formula has too many equivalent forms to be called wrong.
            return None if matcher.is_single else verdict
    return matcher.score_term(criterion) if criterion.kind == "term" else matcher.score_statement(criterion)


def _score_roots(criterion: TextCriterion, answer: str) -> RuleVerdict:
    """Return the verdict on "x = 3 or x = -3", which needs every root and no other value."""
    expected = {quantity.values[0] for quantity in find_quantities(criterion.text)}
    quantities = find_quantities(answer)
    values = {quantity.values[0] for quantity in quantities}
    values |= {-quantity.values[0] for quantity in quantities if quantity.has_both_signs}
    evidence = tuple(Span.of(answer, quantity.start, quantity.end) for quantity in quantities)
    if values == expected:
        return create_verdict(True, evidence, LIKELY)
    if values & expected:
        return create_doubtful_verdict(0.6 if values > expected else 0.2, "several_values", evidence)
    return create_verdict(False, certainty=0.95)


def _remove_label(text: str) -> str:
    """Return "R = U/I" for "formula R = U/I"."""
    return re.sub(r"^(?:[^\W\d]{3,}+:? (?![=+*×·/-])){1,4}", "", text)


def _score_choice(criterion: ChoiceCriterion, scheme: MarkScheme, answer: str) -> RuleVerdict:
    selection = find_selection(answer, criterion.options)
    letters, evidence = selection.letters, selection.evidence
    inversion = (_EMBEDDED_CLAUSE if criterion.options == BOOLEAN_OPTIONS else _EXCLUSION).search(answer)
    if inversion and not any(inversion[0].lower() in text.lower() for _, text in criterion.options):
        return create_doubtful_verdict(0.4, "hedge", evidence)
    all_correct = {
        letter
        for other in scheme.criteria
        if isinstance(other, ChoiceCriterion)
        for letter in other.correct_letters
    }
    words = [token.word for token in tokenize_text(answer) if not is_filler(token)]
    is_partial = (
        selection.other_word_count
        and len(letters) < len(all_correct)
        and criterion.options != BOOLEAN_OPTIONS
    )
    if is_partial:
        # "mic" for "microphone", or "gemäßigt" for "gemäßigte Zone".
        abbreviated = {
            letter
            for word in words[:20]
            if len(candidates := _find_options_with_word(word, criterion)) == 1
            for letter in candidates
        } - letters
        if (
            abbreviated
            and len(letters | abbreviated) <= len(all_correct)
            and not set(words) & vocabulary.NEGATIONS
        ):
            is_met = set(criterion.correct_letters) <= letters | abbreviated
            return create_verdict(is_met, evidence, 0.9)
    if not letters:
        return create_doubtful_verdict(0.15, "unlisted")
    is_met = set(criterion.correct_letters) <= letters and len(letters) <= len(all_correct)
    if len(letters) > 1 and len(all_correct) > 1 and re.search(r"(?i)\b(?:or|oder)\b", answer) and is_met:
        return create_doubtful_verdict(0.3, "hedge", evidence)
    if not is_met and set(criterion.correct_letters) <= letters and selection.other_word_count > 3:
        return create_doubtful_verdict(0.4, "hedge", evidence)
    certainty = 0.95 if selection.other_word_count > 3 else LIKELY if selection.other_word_count else 0.998
    return create_verdict(
        is_met, evidence, certainty, is_contradicted=not is_met and bool(letters - all_correct)
    )


def _find_options_with_word(word: str, criterion: ChoiceCriterion) -> list[str]:
    return [
        letter
        for letter, text in criterion.options
        if len(word) >= 3
        and any(
            token.word.startswith(word) or compare_words(word, token.word) >= Similarity.MISSPELT
            for token in tokenize_text(text)
        )
    ]


def _is_self_defeating(criterion: TextCriterion, matcher: TermMatcher) -> bool:
    """Return whether the answer only guesses, or concludes the opposite of what the question states."""
    given = f"{matcher.question} {criterion.text}".lower()
    conclusions = [match[1].lower() for match in _CONCLUSION.finditer(matcher.answer)]
    is_opposite = any(
        word.startswith(opposite) and opposite not in given and re.search(rf"\b{stated}", matcher.question)
        for word in conclusions
        for pair in _OPPOSITES
        for stated, opposite in (pair, pair[::-1])
    )
    return is_opposite or (_is_guessing(matcher.answer) and not vocabulary.DISJUNCTION.search(given))


def _is_guessing(answer: str) -> bool:
    """Return whether `answer` offers three guesses, or states a relation both ways round."""
    clauses: dict[int, list[str]] = {}
    for token in tokenize_text(answer):
        if not is_filler(token):
            clauses.setdefault(token.clause_index, []).append(token.word)
    orders = {tuple(words) for words in clauses.values() if {"than", "als"} & set(words)}
    is_reversed = len({tuple(sorted(words)) for words in orders}) < len(orders)
    return is_reversed or len(_REPEATED_DISJUNCTION.findall(answer)) > 1


def _find_doubt(outcome: RuleOutcome, matcher: TermMatcher) -> DoubtReason | None:
    scheme, verdicts = matcher.scheme, outcome.verdicts
    if scheme.unparsed_texts:
        return "unparsed"
    if any(isinstance(criterion, LevelCriterion) for criterion in scheme.criteria):
        return "level"
    earned_points = (max if scheme.has_alternative_groups else sum)(
        group.compute_points(
            sum(
                c.points
                for c in group.criteria
                if c.id in verdicts and verdicts[c.id].is_met and not verdicts[c.id].doubt
            )
        )
        for group in scheme.criterion_groups
    )
    met = [
        criterion
        for criterion in scheme.criteria
        if criterion.id in verdicts and verdicts[criterion.id].is_met
    ]
    if any(getattr(criterion, "may_overlap", False) for criterion in met) and (
        len(met) > 1 or matcher.other_indexes
    ):
        return "overlap"
    has_full_marks = earned_points >= scheme.max_points
    if not has_full_marks and matcher.has_repeated_list_item:
        return "overlap"
    if not has_full_marks and (doubt := next((v.doubt for v in verdicts.values() if v.doubt), None)):
        return doubt
    is_decided = len(verdicts) == len(scheme.criteria)
    # A wrong item beside enough right ones cancels a mark in some schemes and not in others.
    item_count = len(outcome.rejected_spans) + sum(verdict.is_met for verdict in verdicts.values())
    if outcome.rejected_spans and (not is_decided or (earned_points and item_count > scheme.max_points)):
        return "rejected"
    if not is_decided and (_is_guessing(matcher.answer) or vocabulary.RETRACTION.search(matcher.answer)):
        return "hedge"
    is_open = scheme.accepts_unlisted or (
        vocabulary.OPEN_QUESTION.search(matcher.question)
        and not any(isinstance(criterion, ChoiceCriterion) for criterion in scheme.criteria)
        and sum(criterion.points for criterion in scheme.criteria) <= scheme.max_points
    )
    return "unlisted" if is_open and not has_full_marks and matcher.other_indexes else None
