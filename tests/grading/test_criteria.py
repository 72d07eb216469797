"""Marking by criteria, with the real parser and rules, and a model whose verdicts the test specifies."""

import random
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from rhema import Answer, grade_answers, summarise
from rhema.answer_model import prediction, selection
from rhema.domain.answer import LABELS
from rhema.domain.mark_scheme import CriterionGroup, MarkScheme, TextCriterion
from rhema.domain.prediction import AnswerPrediction, CriterionPrediction
from rhema.domain.question import TeacherMark
from rhema.grading import mark_distribution
from rhema.grading.engine import load_engine
from rhema.grading.pipeline import predict_questions, revise_grader
from rhema.grading.question import QuestionGrader
from rhema.grading.review import ReviewPolicy, ThresholdTable
from rhema.text.spans import Span

QUESTION = "Explain why heart rate increases during exercise."
MUSCLES, OXYGEN, WASTE = (
    "muscles need more energy",
    "blood delivers more oxygen",
    "waste gas is removed faster",
)
SCHEME = f"1 mark each: {MUSCLES}; {OXYGEN}; {WASTE}"
LIST_SCHEME = f"Any two from: {MUSCLES}; {OXYGEN}; {WASTE}"
YEAST = "Name the two products of anaerobic respiration in yeast."
YEAST_SCHEME = "1 mark for ethanol (allow alcohol), 1 mark for carbon dioxide. Do not accept lactic acid."
TABLE = ThresholdTable([0], [0.5, 0.99], [[0.5, 0.9]])
POLICY = ReviewPolicy({"reference": TABLE, "statement": TABLE})


class ScriptedModel:
    """`verdicts` maps (evidence in the answer, statement) to (met, contradicted)."""

    def __init__(self):
        self.verdicts, self.calls = {}, []

    def predict_answer(self, item, model=None, language=None, statements=()):
        self.calls.append((item.reference, tuple(statements)))
        criteria = []
        for statement in statements:
            phrases = [
                phrase for phrase, text in self.verdicts if text == statement and phrase in item.answer
            ]
            evidence = tuple(
                Span.of(item.answer, (i := item.answer.index(p)), i + len(p)) for p in phrases[:1]
            )
            verdict = self.verdicts[phrases[0], statement] if phrases else (0.002, 0.0)
            criteria.append(CriterionPrediction(statement, *verdict, evidence))
        labels = dict(zip(LABELS, (0.002, 0, 0, 0.998, 0), strict=True)) if item.reference else {}
        return AnswerPrediction(labels, (), item.reference, np.ones(4, np.float32), criteria=tuple(criteria))


@pytest.fixture
def model(monkeypatch):
    scripted = ScriptedModel()
    scripted.verdicts = {("legs work", MUSCLES): (0.998, 0), ("O2 arrives", OXYGEN): (0.998, 0)}
    monkeypatch.setattr(prediction, "predict_answer", scripted.predict_answer)
    return scripted


def create_grader(texts, reference=SCHEME, points=3, question=QUESTION):
    references = (reference,) if isinstance(reference, str) else reference
    answers = [Answer(question, text, references, points=points) for text in texts]
    return QuestionGrader(answers, list(load_engine().predict(answers)), POLICY)


def list_awarded(grade):
    return [criterion.awarded for criterion in grade.criteria]


@pytest.mark.parametrize(
    ("answer", "scheme"),
    [
        ("legs work hard" + " and so on" * 9, SCHEME),
        (
            "legs work hard",
            SCHEME + "".join(f". Ignore remark number {n} about breathing" for n in range(16)),
        ),
    ],
)
def test_criteria_of_a_long_answer_or_scheme_are_not_settled_without_marks(model, answer, scheme):
    (grade,) = create_grader([answer], scheme).grades()
    assert (grade.mark, grade.reason) == (1, "few_marks")


def test_the_mark_is_the_sum_of_the_criteria_met(model):
    (grade,) = create_grader(["legs work hard and O2 arrives"]).grades()
    assert (grade.mark, grade.label, grade.needs_review, grade.missing) == (2, "partial", False, (WASTE,))
    assert list_awarded(grade) == [1, 1, 0]
    assert [[span.text for span in each.evidence] for each in grade.criteria] == [
        ["legs work"],
        ["O2 arrives"],
        [],
    ]
    assert [(each.text, each.met_count) for each in summarise([grade])[0].criteria] == [
        (MUSCLES, 1),
        (OXYGEN, 1),
        (WASTE, 0),
    ]


def test_evidence_offsets_follow_each_copy_of_an_answer(model):
    for grade in create_grader(["legs work", "  legs work."]).grades():
        (span,) = grade.criteria[0].evidence
        assert grade.answer[span.start : span.end] == "legs work"


def test_a_list_is_capped(model):
    model.verdicts["CO2 leaves", WASTE] = 0.99, 0
    grader = create_grader(["legs work, O2 arrives, CO2 leaves"], LIST_SCHEME, 2)
    (grade,) = grader.grades()
    assert (grade.mark, list_awarded(grade), grade.criteria[2].is_met) == (2, [1, 1, 0], True)
    assert [grader.compute_mark(ticks) for ticks in ([], ["3"], ["1", "2", "3"])] == [0, 1, 2]


def test_one_span_does_not_earn_two_points_of_a_list(model):
    model.verdicts["legs work", OXYGEN] = 0.8, 0
    assert create_grader(["legs work"], LIST_SCHEME, 2).grades()[0].mark == 1


def test_rules_settle_an_answer_without_the_model(model):
    grades = create_grader(
        ["alcohol and carbon dioxide", "no idea" + "!" * 29_000], YEAST_SCHEME, 2, YEAST
    ).grades()
    assert [(grade.mark, grade.label, grade.needs_review) for grade in grades] == [
        (2, "correct", False),
        (0, "no_answer", False),
    ]
    assert grades[1].missing == ("ethanol", "carbon dioxide")
    assert model.calls == []


def test_learning_does_not_override_a_rejected_term(model):
    texts = [f"lactic acid {word}" for word in ("forms", "appears", "results", "arises", "builds up")]
    grade = create_grader([*texts, "lactic acid"], YEAST_SCHEME, 2, YEAST).grades([1] * 5 + [None])[-1]
    assert grade.mark == 0


def test_a_mark_against_a_rule_sends_answers_with_the_same_verdict_to_review(model):
    grader = create_grader(["1919", "in 1919", "1914"], "1918", 1, "In which year did the war end?")
    assert not any(grade.needs_review for grade in grader.grades())
    assert [(grade.mark, grade.needs_review) for grade in grader.grades([1, None, None])[1:]] == [
        (0, True),
        (0, False),
    ]


def test_a_paraphrase_of_a_rejected_statement_is_not_settled(model):
    model.verdicts |= {("creates power", MUSCLES): (0.99, 0), ("creates power", "energy is made"): (0.995, 0)}
    (grade,) = create_grader(["it creates power"], f"{SCHEME}. Do not accept energy is made.").grades(
        agreement=0.6
    )
    assert grade.needs_review or grade.mark == 0


@pytest.mark.parametrize("ticks", [None, ("1", "3")])
def test_totals_and_ticks_teach_the_criterion_that_the_model_misses(model, ticks):
    model.verdicts["flushing fumes", WASTE] = 0.3, 0
    texts = [f"legs work, flushing fumes {word}" for word in ("out", "away", "off", "quickly", "too")]
    grader = create_grader([*texts, "flushing fumes"])
    assert grader.grades()[-1].mark == 0
    *marked, last = grader.grades([TeacherMark(2, ticks)] * 5 + [None])
    assert (list_awarded(marked[0]), list_awarded(last)) == ([1, 0, 1], [0, 0, 1])


def test_learning_does_not_award_a_contradicted_criterion(model):
    model.verdicts = {("never O2", OXYGEN): (0.3, 0.7), ("O2 gets there", OXYGEN): (0.6, 0)}
    texts = [f"O2 gets there {word}" for word in ("now", "soon", "fast", "too", "then", "also")]
    grades = create_grader([*texts, "never O2 gets there", "O2 gets there"]).grades([1] * 6 + [None] * 2, 0.8)
    assert (grades[-1].mark, grades[-1].needs_review) == (1, False)
    assert grades[-2].mark == 0 or grades[-2].needs_review


def test_the_teachers_ticks_replace_the_models(model):
    marked, copy = create_grader(["legs work"] * 2).grades([TeacherMark(1, ("2",)), None])
    for grade in (marked, copy):
        assert [criterion.is_met for criterion in grade.criteria] == [False, True, False]


def test_the_best_of_several_schemes_counts(model):
    other = f"1 mark each: {WASTE}; the body has to cool down"
    grader = create_grader(["legs work and O2 arrives"], (other, LIST_SCHEME), 2)
    (grade,) = grader.grades()
    assert (grade.mark, [criterion.id for criterion in grade.criteria]) == (2, ["2.1", "2.2", "2.3"])
    assert grader.compute_mark(["1", "2.1"]) == 1


def test_levels_of_response_go_to_review_with_their_evidence(model):
    levels = "Level 2 (3-4 marks): A clear explanation. Level 1 (1-2 marks): Simple statements."
    scheme = f"{levels} Indicative content: {MUSCLES}; {OXYGEN}; {WASTE}"
    grade, blank = create_grader(["legs work and O2 arrives", ""], scheme, 4).grades()
    assert (grade.reason, blank.needs_review) == ("levels", False)
    assert [each.text for each in grade.criteria if each.evidence] == [MUSCLES, OXYGEN]
    assert sum(list_awarded(grade)) == grade.mark > 0


def test_accepting_an_unlisted_answer_settles_equivalent_ones(model):
    texts = ["Wind power", "wind", "It is wind power!", "Coal power", "not wind power"]
    grader = create_grader(texts, "Solar power.", 1, "Name one renewable source of energy.")
    assert {grade.reason for grade in grader.grades()} == {"unlisted"}
    grades = grader.grades([1, None, None, None, None])
    assert [(grade.mark, grade.needs_review) for grade in grades[1:3]] == [(1, False)] * 2
    assert [grade.needs_review for grade in grades[3:]] == [True, True]


def test_a_model_of_format_1_judges_the_whole_reference(model, monkeypatch):
    monkeypatch.setattr(selection, "supports_criteria", lambda _: False)
    (grade,) = create_grader(["legs work"]).grades()
    assert (model.calls, grade.criteria, grade.missing) == ([((SCHEME,), ())], (), ())


def test_cached_predictions_and_unchanged_statements_are_not_predicted_again(model):
    answers, cache, engine = [Answer(QUESTION, "legs work", (SCHEME,), points=3)], {}, load_engine()
    first, second = (next(predict_questions([answers], engine, cache=cache)) for _ in range(2))
    assert (len(model.calls), first.grades()) == (1, second.grades())
    revised = revise_grader(
        first, engine, references=[SCHEME.replace(WASTE, "the body has to cool down")], points=3
    )
    assert (model.calls[1], revised.grades()[0].mark) == (((), ("the body has to cool down",)), 1)


def test_context_reaches_the_model(fake_engine):
    item = Answer("Why did she leave?", "for work", ("She found a new job in Leeds.",), context="A passage.")
    list(grade_answers([item, replace(item, answer="bored")]))
    assert [each.context for each in fake_engine.answers] == ["A passage."] * 2


@pytest.mark.parametrize("seed", range(25))
def test_the_mark_distribution_equals_brute_force_enumeration(seed):
    rng = random.Random(seed)
    ids = [str(number) for number in range(1, rng.randint(2, 7))]
    criteria = [
        TextCriterion(
            id=id,
            text=id,
            points=rng.choice([0.5, 1, 2]),
            required_ids=tuple(rng.sample(ids[:index], min(index, rng.randrange(3)))),
        )
        for index, id in enumerate(ids)
    ]
    split, max_points = rng.randrange(len(ids)), rng.choice([1, 2.5, 4])
    groups = tuple(
        CriterionGroup(tuple(part), rng.choice([1, 2, 9])) for part in (criteria[:split], criteria[split:])
    )
    scheme = MarkScheme(criterion_groups=groups, max_points=max_points)
    mark_values = mark_distribution.list_mark_values(max_points, rng.choice([0.5, 1]))
    probabilities, expected = np.array([rng.random() for _ in ids]), np.zeros(len(mark_values))
    for states in product((False, True), repeat=len(ids)):
        total = mark_distribution.compute_total(scheme, np.array(ids)[list(states)].tolist(), max_points)
        weight = np.where(states, probabilities, 1 - probabilities).prod()
        expected[mark_distribution.find_mark_index(mark_values, total)] += weight
    (actual,) = mark_distribution.compute_mark_distribution(scheme, probabilities[None], mark_values)
    assert actual == pytest.approx(expected)


def test_evidence_is_narrowed_to_the_clause_that_matches_the_criterion(model):
    text = "the muscle wants energy, and lungs expand"
    model.verdicts[text, MUSCLES] = 0.99, 0
    (grade,) = create_grader([text]).grades()
    assert grade.criteria[0].evidence == (Span(0, 23, "the muscle wants energy"),)


def test_an_answer_that_copies_the_context_is_not_settled(model):
    passage = "Runners say that their legs work hardest on the final hill before the village."
    answers = [
        Answer(QUESTION, text, (SCHEME,), points=3, context=passage) for text in (passage, "legs work")
    ]
    grades = QuestionGrader(answers, list(load_engine().predict(answers)), POLICY).grades()
    assert [(grade.mark, grade.needs_review) for grade in grades] == [(1, True), (1, False)]
