"""Score the shipped answers models on their tests, through `rhema evaluate`.

python -m benchmarks.answers_accuracy CORPORA [TEST...]
"""

import argparse
import random
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from benchmarks.marking import sample_answers
from rhema.answer_model.prediction import predict_answers
from rhema.cli.app import app
from rhema.domain.labelled_answer import CORRECT
from rhema.formats.io.jsonl import to_json
from rhema.training.answers import corpora
from rhema.training.answers.augmentation import augment_examples
from rhema.training.answers.example import Example
from rhema.training.answers.splits import split_corpora

CONTRAST_PATH = Path(__file__).parent.parent / "tests" / "data" / "contrast.jsonl"
DATA_DIRECTORY = Path(__file__).parent.parent / "data" / "answers"
SCIENTSBANK = ("unseen-answers", "unseen-questions", "unseen-domains")
SUBJECTS = {"alice": corpora.read_alice, "mohler": corpora.read_mohler}
FOCUS = {"focus-en": "scientsbank", "focus-de": "saf-de", "qud-hesse": "qud-hesse"}


def run_evaluation(task: str, data: Path) -> None:
    app(["evaluate", task, str(data), *["--step", "0.5"] * (data.stem == "mohler")], standalone_mode=False)


def format_grading_fields(example: Example) -> dict[str, object]:
    """ALICE's levels from 0 to 2 are marks out of 2 points."""
    points = 2 if example.source == "alice" else example.answer.points
    return {
        "reference": example.answer.reference,
        "points": points,
        "mark": round((example.score or 0) * points, 4),
    }


def evaluate_examples(task: str, name: str, examples: Iterable[Example]) -> None:
    rows = (
        {"question": e.answer.question, "answer": e.answer.answer}
        | ({"focus": e.focus} if task == "focus" else format_grading_fields(e))
        for e in examples
    )
    with tempfile.TemporaryDirectory() as directory:
        table = Path(directory) / f"{name}.jsonl"
        table.write_text("".join(f"{to_json(row)}\n" for row in rows), encoding="utf-8")
        run_evaluation(task, table)


def measure_contrast(root: Path) -> None:
    """Judge right or not, by kind. A few stock questions also occur in training, and are counted apart."""
    examples = list(corpora.read_written_answers([CONTRAST_PATH], "contrast"))
    trained = {
        example.answer.question
        for example in corpora.read_written_answers((root / "answers/written").glob("*.jsonl"), "written")
    }
    verdicts = defaultdict(list)
    for example, prediction in zip(examples, predict_answers(e.answer for e in examples), strict=True):
        unseen = ["all, less questions seen"] * (example.answer.question not in trained)
        for kind in ("all", *unseen, example.answer.id):
            verdicts[kind].append((prediction.probabilities["correct"] > 0.5) == (example.labels == CORRECT))
    for kind, right in verdicts.items():
        print(f"{kind:26}{sum(right) / len(right):7.1%} of {len(right)}")


def measure_missing(root: Path) -> None:
    """Ask two held-out questions as one, so that it is known which half of the reference an answer lacks."""
    held_out = [
        example for example in split_corpora(root, DATA_DIRECTORY).dev if example.source in ("written", "own")
    ]
    augmented = (example for seed in range(3) for example in augment_examples(held_out, random.Random(seed)))
    examples = [example for example in augmented if example.source == "joined"]
    is_named = defaultdict(list)
    for example, prediction in zip(examples, predict_answers(e.answer for e in examples), strict=True):
        for half, covered in example.covered:
            is_named[covered].append(any(point in half.text for point in prediction.missing))
    for covered, kind in ((False, "left out or wrong"), (True, "answered")):
        outcomes = is_named[covered]
        print(f"halves {kind}: {sum(outcomes) / len(outcomes):.1%} of {len(outcomes)} named")


def main() -> None:
    tests = [*SCIENTSBANK, *SUBJECTS, *FOCUS, "contrast", "missing"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("tests", nargs="*", metavar="TEST", help=f"any of {', '.join(tests)}; all by default")
    parser.add_argument("--limit", type=int, help="answers to each question of alice and mohler")
    options = parser.parse_args()
    root = options.corpora
    for name in options.tests or tests:
        print(f"\n{name}", flush=True)
        if name in SCIENTSBANK:
            run_evaluation("grade", root / f"answers/semeval2013/test/3way/sciEntsBank/test-{name}")
        elif name in SUBJECTS:
            evaluate_examples("grade", name, sample_answers(SUBJECTS[name](root), options.limit))
        elif name in FOCUS:
            evaluate_examples(
                "focus", name, (e for e in split_corpora(root).focus_test if e.source == FOCUS[name])
            )
        elif name == "contrast":
            measure_contrast(root)
        elif name == "missing":
            measure_missing(root)
        else:
            parser.error(f"there is no test {name}")


if __name__ == "__main__":
    main()
