"""Measure marking by mark schemes: python -m benchmarks.marking CORPORA dev|test [BENCHMARK...]

class-tests  model-written class tests: through `rhema grade`, and after five marks
bank         a second class, with and without a question bank of the first
asap         real pupils' answers under real schemes, with no marks and after 20
veras        long essays, on each of their scheme's main ideas
fit          dev only: fit the scoring weights and review thresholds of both shipped models, and save them
"""

import argparse
import csv
import json
import random
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, astuple, replace
from pathlib import Path
from statistics import fmean

import numpy as np
from scipy.optimize import minimize

from rhema import Answer, Grade, grade_answers
from rhema.answer_model.selection import get_shipped_model_path
from rhema.cli.app import app
from rhema.domain.answer import normalize_answer_text
from rhema.domain.labelled_answer import LabelledAnswer, get_labels_for_score
from rhema.domain.question import get_question_key
from rhema.grading.criterion_scoring import has_levels, score_scheme
from rhema.grading.evaluation import metrics
from rhema.grading.evaluation.scores import compute_review_scores
from rhema.grading.evaluation.thresholds import fit_review_policy
from rhema.grading.evaluation.trials import Case, predict_cases
from rhema.grading.mark_distribution import compute_mark_distribution, find_mark_index, list_mark_values
from rhema.grading.review import DEFAULT_AGREEMENT, ReviewPolicy, ScoringWeights, save_review_policy
from rhema.grading.schemes.rules import apply_rules
from rhema.projects.question_bank import QuestionBank
from rhema.text.language import Language
from rhema.training.answers import splits

CLASS_TESTS_DIRECTORY = Path(__file__).parent.parent / "data" / "answers" / "class-tests"
LANGUAGE_PREFIXES: dict[Language, str] = {"en": "english", "de": "german"}
CLOSED_KINDS = ("choice", "term", "number")


#: Answers to each question of the corpora with plain references, on which thresholds are fitted.
FITTING_ANSWER_COUNT = 26


def sample_answers[Item: LabelledAnswer](items: Iterable[Item], limit: int | None) -> list[Item]:
    """Return a seeded random sample of at most `limit` answers to each question."""
    questions = defaultdict(list)
    for item in items:
        questions[get_question_key(item.answer)].append(item)
    return [
        item
        for members in questions.values()
        for item in random.Random(0).sample(members, len(members))[:limit]
    ]


def read_csv(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


def read_jsonl(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def label_answer(item: Answer, mark: float) -> LabelledAnswer:
    return LabelledAnswer(item, get_labels_for_score(mark / item.points), mark / item.points)


def get_key_path(table: Path) -> Path:
    return table.with_name(f"{table.stem.removesuffix('-class-2')}-key.csv")


def list_class_tests(split: str, language: Language) -> list[Path]:
    paths = sorted((CLASS_TESTS_DIRECTORY / split).glob(f"{LANGUAGE_PREFIXES[language]}-*.csv"))
    return [path for path in paths if not path.stem.endswith(("-key", "-class-2"))]


def read_class_test(table: Path) -> Iterator[LabelledAnswer]:
    key = {row["question"]: row for row in read_csv(get_key_path(table))}
    for row in read_csv(table):
        entry = key[row["question"]]
        item = Answer(row["question"], row["answer"], (entry["reference"],), points=float(entry["points"]))
        yield label_answer(replace(item, context=row.get("context", "")), float(row["gold"]))


def read_corpus_class_tests(root: Path, language: Language) -> Iterator[LabelledAnswer]:
    """Yield the answers of the corpora's own class tests, which are for development only."""
    directory = root / "answers/class-tests"
    table, key = ("biology-class-1", "biology-key") if language == "en" else ("natur", "natur-key")
    key_rows = (list(row.values()) for row in read_csv(directory / f"{key}.csv"))
    schemes = {question: (reference, float(points)) for question, reference, points in key_rows}
    for row in read_csv(directory / f"{table}.csv"):
        reference, points = schemes[row["question"]]
        yield label_answer(
            Answer(row["question"], row["answer"], (reference,), points=points), float(row["gold"])
        )
    for row in read_csv(directory / "lesen.csv") if language == "de" else ():
        item = Answer(row["question"], row["answer"], (row["reference"],), context=row["text"])
        yield label_answer(item, float(row["gold"]))


def read_asap(root: Path, split: str) -> Iterator[LabelledAnswer]:
    """Yield the answers with the first marker's score, under the scheme as it was published."""
    prompts = {row["prompt"]: row for row in read_jsonl(root / "answers/asap-sas/prompts.jsonl")}
    for row in read_jsonl(root / "answers/asap-sas/answers.jsonl"):
        if row["split"] == split:
            prompt = prompts[row["prompt"]]
            item = Answer(prompt["question"], row["answer"], (prompt["scheme"],), points=prompt["max_score"])
            yield label_answer(
                replace(item, id=prompt["title"], context=prompt["passage"] or ""), row["score1"]
            )


def run_grade_command(table: Path) -> list[dict]:
    with tempfile.TemporaryDirectory() as directory:
        output = Path(directory) / "grades.jsonl"
        app(
            ["grade", str(table), "--key", str(get_key_path(table)), "-o", str(output)], standalone_mode=False
        )
        return read_jsonl(output)


def print_outcomes(name: str, outcomes: Sequence[tuple[bool, bool]]) -> None:
    """Each of `outcomes` says whether a mark is exact, and whether it is settled."""
    if outcomes:
        settled = [is_exact for is_exact, is_settled in outcomes if is_settled]
        print(
            f"{name:34}{len(outcomes):5} answers  exact {fmean(each for each, _ in outcomes):.1%}"
            f"  settled {len(settled) / len(outcomes):.1%} at {fmean(settled or [0]):.1%}"
        )


def measure_class_tests(root: Path, split: str, limit: int | None) -> None:
    for language in LANGUAGE_PREFIXES:
        tables = list_class_tests(split, language)
        outcomes = defaultdict(list)
        for table in tables:
            kinds = {row["question"]: row["kind"] for row in read_csv(get_key_path(table))}
            for row, grade in zip(read_csv(table), run_grade_command(table), strict=True):
                kind = kinds[row["question"]]
                for name in ("all", kind, *["choice, term, number"] * (kind in CLOSED_KINDS)):
                    outcomes[name].append((grade["mark"] == float(row["gold"]), not grade["needs_review"]))
        for name in sorted(outcomes):
            print_outcomes(f"{language} {name}", outcomes[name])
        cases = predict_cases(item for table in tables for item in read_class_test(table))
        scores = compute_review_scores(cases, 5, DEFAULT_AGREEMENT)
        print(
            f"{language} after 5 marks: exact {scores.exact_mark:.1%},"
            f" settled {scores.graded_without_review:.1%}"
            f" of the others and {scores.settled_share_of_all:.1%} of all, at {scores.agreement:.1%}"
        )


def measure_banks(root: Path, split: str, limit: int | None) -> None:
    for table in sorted((CLASS_TESTS_DIRECTORY / split).glob("*-class-2.csv")):
        measure_bank(table.with_stem(table.stem.removesuffix("-class-2")), table)


def measure_bank(first_table: Path, second_table: Path) -> None:
    """Mark all of the first class, and count the second class's answers that are no copies of the first's."""
    marked = [replace(each.answer, mark=get_mark(each)) for each in read_class_test(first_table)]
    known = {(item.question, normalize_answer_text(item.answer)) for item in marked}
    bank = QuestionBank()
    bank.add_answers(marked)
    gold = list(read_class_test(second_table))
    for name, source in (("without the bank", None), ("with the bank", bank)):
        grades = require_grades(grade_answers((item.answer for item in gold), bank=source))
        outcomes = [
            (grade.mark == get_mark(item), not grade.needs_review)
            for item, grade in zip(gold, grades, strict=True)
            if (grade.question, normalize_answer_text(grade.answer)) not in known
        ]
        print_outcomes(f"second class, {name}", outcomes)


def get_mark(item: LabelledAnswer) -> float:
    return round((item.score or 0) * item.answer.points, 6)


def require_grades(results: Iterable[object]) -> Iterator[Grade]:
    for result in results:
        assert isinstance(result, Grade), result
        yield result


def measure_asap(root: Path, split: str, limit: int | None) -> None:
    cases = predict_cases(sample_answers(read_asap(root, split), limit))
    for mark_count in (0, 20):
        scores = [compute_review_scores([case], mark_count, DEFAULT_AGREEMENT) for case in cases]
        kappas = [each.quadratic_kappa or 0.0 for each in scores]
        by_prompt = ", ".join(f"{c.gold[0].answer.id} {k:.2f}" for c, k in zip(cases, kappas, strict=True))
        total = compute_review_scores(cases, mark_count, DEFAULT_AGREEMENT)
        print(
            f"asap-sas after {mark_count} marks: mean kappa {fmean(kappas):.3f} ({by_prompt});"
            f" exact {total.exact_mark:.1%};"
            f" settled {total.graded_without_review:.1%} at {total.agreement or 0:.1%}"
        )


def measure_veras(root: Path, split: str, limit: int | None) -> None:
    """Grade the corpus's test split, or its other essays for `dev`."""
    ideas = {row["essay"]: row["ideas"] for row in read_jsonl(root / "essays/veras/schemes.jsonl")}
    rows = [
        r
        for r in read_jsonl(root / "essays/veras/essays.jsonl")
        if (r["split"] == "test") == (split == "test")
    ]
    rows = random.Random(0).sample(rows, len(rows))[:limit]
    question = "Explain the physics of your roller coaster design."
    schemes = {
        id: "\n".join(["1 mark each:", *(f"- {idea}" for idea in texts)]) for id, texts in ideas.items()
    }
    items = (Answer(question, r["text"], (schemes[r["essay"]],), points=len(r["ideas"])) for r in rows)
    grades = list(require_grades(grade_answers(items)))
    expected = [bool(idea) for row in rows for idea in row["ideas"]]
    predicted = [criterion.is_met for grade in grades for criterion in grade.criteria]
    accuracy = fmean(first == second for first, second in zip(expected, predicted, strict=True))
    correlation = metrics.compute_correlation(
        [sum(row["ideas"]) for row in rows], [grade.mark for grade in grades]
    )
    print(
        f"veras, {len(rows)} essays: accuracy by idea {accuracy:.1%} (always met: {fmean(expected):.1%}),"
        f" macro-F1 {metrics.macro_f1(expected, predicted):.1%}, correlation of totals {correlation or 0:.2f}"
    )


def predict_fitting_cases(root: Path, language: Language) -> list[Case]:
    """Predict the development answers on which a language's thresholds are fitted."""
    items = [item for table in list_class_tests("dev", language) for item in read_class_test(table)]
    items += read_corpus_class_tests(root, language)
    examples = sample_answers(splits.load_calibration_examples(root, language), FITTING_ANSWER_COUNT)
    items += [example for example in examples if language == "en" or example.source == "scientsbank"]
    return predict_cases(items, model=get_shipped_model_path(language))


def fit_scoring_weights(cases: Sequence[Case]) -> ScoringWeights:
    """Maximise the likelihood of the true marks, with a standard normal prior around the default weights."""
    questions = []
    for case in cases:
        scheme, points = case.question.mark_schemes[0], case.question.points
        mark_values = list_mark_values(points, case.question.get_step())
        rows = [
            (
                item,
                apply_rules(scheme, item.question, item.answer),
                prediction,
                find_mark_index(mark_values, mark),
            )
            for item, prediction, mark in zip(
                case.question.answers, case.question.predictions, case.true_marks, strict=True
            )
            if prediction.criteria
        ]
        if rows and not has_levels(scheme):
            questions.append((scheme, mark_values, rows))
    defaults = np.array(astuple(ScoringWeights()))

    def compute_loss(values: np.ndarray) -> float:
        weights, loss = ScoringWeights(*values.tolist()), ((values - defaults) ** 2).sum() / 2
        for scheme, mark_values, rows in questions:
            scores = [score_scheme(item, scheme, outcome, each, weights) for item, outcome, each, _ in rows]
            probabilities = np.array(
                [[each.probability for each in score.criteria] for score in scores if score]
            )
            distribution = compute_mark_distribution(scheme, probabilities, mark_values)
            loss -= np.log(distribution[np.arange(len(rows)), [row[-1] for row in rows]] + 0.01).sum()
        return float(loss)

    bounds = [(0 if name.endswith("penalty") else None, None) for name in asdict(ScoringWeights())]
    result = minimize(compute_loss, defaults, method="L-BFGS-B", bounds=bounds, options={"maxiter": 12})
    return ScoringWeights(*result.x.round(2).tolist())


def fit_thresholds(root: Path, split: str, limit: int | None) -> None:
    if split != "dev":
        raise SystemExit(f"thresholds are fitted on the dev split; got split={split}")
    for language in LANGUAGE_PREFIXES:
        cases = predict_fitting_cases(root, language)
        weighted = ReviewPolicy({}, scoring=fit_scoring_weights(cases))
        policy = fit_review_policy([case.with_policy(weighted) for case in cases])
        save_review_policy(policy, get_shipped_model_path(language))
        print(language, policy)


def main() -> None:
    benchmarks = {
        "class-tests": measure_class_tests,
        "bank": measure_banks,
        "asap": measure_asap,
        "veras": measure_veras,
        "fit": fit_thresholds,
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("split", choices=["dev", "test"])
    parser.add_argument("benchmarks", nargs="*", choices=list(benchmarks))
    parser.add_argument("--limit", type=int, help="answers to each asap prompt, and veras essays")
    options = parser.parse_args()
    for name in options.benchmarks or ("class-tests", "bank", "asap", "veras"):
        benchmarks[name](options.corpora, options.split, options.limit)


if __name__ == "__main__":
    main()
